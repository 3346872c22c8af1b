"""Slack, by an incoming webhook or as an app. Only an app is told its message's id, and so can reply in its thread.

Paths, branches and titles are teammates' text. They go into `plain_text` objects, in which Slack parses no markup,
mention or link, with its three control characters escaped.
"""

import html
import re
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from connectors.outbound.http import GiveUp, StopSending, TryLater, call
from schemas.codec import decode, encode
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import KINDS
from schemas.domain.updates import Update
from schemas.errors import Undecodable
from schemas.text import printable

API = "https://slack.com/api"

SECONDS_BETWEEN = 1.0
"""Slack allows a channel one message a second."""

MAX_TEXT = 3_000
MAX_NOTIFICATION = 300
_MARKS = {"critical": "\N{LARGE RED CIRCLE}", "warn": "\N{LARGE YELLOW CIRCLE}", "info": "\N{LARGE BLUE CIRCLE}"}
_PASSING = ("ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout")
_LASTING = ("invalid_auth", "token_revoked", "account_inactive", "channel_not_found", "not_in_channel", "is_archived")


class Channel(NamedTuple):
    """With a `token`, `url` is the Web API's. Otherwise it is an incoming webhook's, which implies the channel."""

    url: str
    token: str = ""
    name: str = ""


class _Posted(Struct, frozen=True):
    ok: bool = False
    ts: str | None = None
    error: str = ""


def is_for_a_channel(card: Intervention | Update) -> bool:
    """A conflict with the main branch is one member's alone, and what interrupts no one only adds to a card."""
    return not KINDS[card.kind].is_private and card.to != ()


async def post_card(channel: Channel, card: Intervention) -> str | None:
    title = f"{_MARKS[card.severity]} {card.severity.upper()}  {card.repo or card.kind}: {card.path}"
    answer = f"podmate accept {card.id}{' --all' if card.parts else ''}"
    lines = [title, card.message, f"Why: {card.why}", f"Next: {card.next_step}"]
    teaches = f" Accepting teaches that {card.implied_owner} owns the file." * bool(card.implied_owner)
    return await post(channel, card.message, lines, f"Pod {card.pod}. To answer: {answer}, or dismiss.{teaches}")


async def post_update(channel: Channel, update: Update, thread: str | None) -> None:
    step = [f"Next, for {update.to[0]}: {update.command}"] if update.command else []
    await post(channel, update.message, [update.message, *step], f"Pod {update.pod}, card {update.id}.", thread)


async def post(
    channel: Channel, notification: str, lines: list[str], footer: str, thread: str | None = None
) -> str | None:
    """Returns the message's id, if Slack tells it. Raises `TryLater`, `GiveUp` or `StopSending`."""
    # This field is no text object, and servers that only imitate Slack find mentions and links in it regardless.
    inert = re.sub(r"(@|:(?=//))", "\\1\N{ZERO WIDTH SPACE}", notification)
    message = {
        "text": _escaped(inert, MAX_NOTIFICATION),
        "blocks": [
            *({"type": "section", "text": _plain(line)} for line in lines),
            {"type": "context", "elements": [_plain(footer)]},
        ],
        "parse": "none",
    } | dict.fromkeys(("mrkdwn", "link_names", "unfurl_links", "unfurl_media"), False)
    if channel.token:
        return await _post_as_app(
            channel, message | {"channel": channel.name} | ({"thread_ts": thread} if thread else {})
        )
    reply = await call("POST", channel.url, {}, encode(message), keep=100)
    if reply.ok:
        return None
    code = _code(reply.body.decode(errors="replace"))
    said = f"Slack answered {reply.in_words}{f' ({code})' if code else ''}."
    if reply.is_passing_trouble:
        raise TryLater(said, reply.retry_after)
    raise (StopSending if code and reply.status in (404, 410) else GiveUp)(said)


async def _post_as_app(channel: Channel, message: object) -> str | None:
    """The Web API answers most failures with 200, and names them in its body."""
    headers = {"Authorization": f"Bearer {channel.token}"}
    reply = await call("POST", f"{channel.url}/chat.postMessage", headers, encode(message), keep=2**17)
    posted = _Posted()
    with suppress(Undecodable):
        posted = decode(reply.body, _Posted)
    if reply.ok and posted.ok:
        return posted.ts
    code = _code(posted.error)
    said = f"Slack answered {code or reply.in_words}."
    if reply.is_passing_trouble or code in _PASSING:
        raise TryLater(said, reply.retry_after)
    raise (StopSending if code in _LASTING else GiveUp)(said)


def _code(text: str) -> str | None:
    """Slack's errors are one word. Anything else comes from something in between, and may quote the address."""
    return text.strip() if re.fullmatch(r"[a-z]+(_[a-z]+)+|ratelimited", text.strip()) else None


def _plain(text: str) -> dict[str, object]:
    return {"type": "plain_text", "text": _escaped(text, MAX_TEXT), "emoji": False}


def _escaped(text: str, most: int) -> str:
    text = html.escape(printable(text), quote=False)
    return text if len(text) <= most else re.sub(r"&\w*$", "", text[: most - 1]) + "\N{HORIZONTAL ELLIPSIS}"
