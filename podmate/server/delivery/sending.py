"""One attempt at a delivery, for each kind of target."""

import secrets
from typing import NamedTuple

from connectors.outbound import github, slack, webhooks
from connectors.outbound.sync_pull import Branch, sync
from podmate.server.delivery.targets import Target, TargetKind, now
from projections.folds.records import Document
from schemas.codec import convert, decode
from schemas.domain.collisions import Intervention
from schemas.domain.updates import Update

ATTEMPT_SECONDS = 30
SECONDS_BETWEEN: dict[TargetKind, float] = {
    "slack": slack.SECONDS_BETWEEN,
    "github": github.SECONDS_BETWEEN,
    "webhook": 0,
}


class Sent(NamedTuple):
    detail: str = ""
    url: str | None = None
    thread: str | None = None


async def send(target: Target, content: Document, thread: str | None = None) -> Sent:
    """`thread` is Slack's id for the message that an update follows. Raises `TryLater`, `GiveUp` or `StopSending`."""
    if "update" in content:
        update = decode(content["update"], Update)
        if target.kind == "slack":
            await slack.post_update(_channel(target), update, thread)
        else:
            await webhooks.post(
                target.url, target.secret, update.key, f"intervention.{update.update}", update.at, update
            )
        return Sent()
    card = decode(content["card"], Intervention)
    if target.kind == "github":
        first, second = convert(content["branches"], list[Branch])
        return Sent(*await sync(_github(target), card, content["by"], first, second))
    if target.kind == "slack":
        return Sent(thread=await slack.post_card(_channel(target), card))
    await webhooks.post(target.url, target.secret, card.id, "intervention.raised", card.at, card)
    return Sent()


async def try_out(target: Target) -> str:
    """Sends a test, or for GitHub only reads. Returns what that shows."""
    if target.kind == "github":
        client = _github(target)
        default = (await client.repository()).default_branch
        await client.tip(default)
        await client.pulls(default, default)
        return f"The token can read the branches and pull requests of {target.repository}. Writing was not tried."
    if target.kind == "slack":
        line = f"Podmate will post the collisions of {target.pod} here."
        await slack.post(_channel(target), line, [line], "This is a test.")
    else:
        await webhooks.post(target.url, target.secret, secrets.token_hex(8), "test", now(), {"pod": target.pod})
    return f"{target.where} took a test message."


def _channel(target: Target) -> slack.Channel:
    return slack.Channel(target.url, target.secret if target.channel else "", target.channel)


def _github(target: Target) -> github.GitHub:
    return github.GitHub(target.url, target.repository, target.secret)
