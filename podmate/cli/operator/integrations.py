"""The operator's commands for a pod's Slack channels, webhooks and GitHub repositories."""

import asyncio
import re
from typing import get_args

import click

from connectors.outbound import github as github_api
from connectors.outbound import slack as slack_api
from connectors.outbound.http import host_of
from connectors.outbound.webhooks import key_bytes
from podmate.cli.arguments.names import pod_argument, pod_name
from podmate.cli.arguments.secrets import read_secrets, secret_option
from podmate.cli.operator.pods import existing_pod
from podmate.server.backend import Backend, run
from podmate.server.delivery.records import Deliveries
from podmate.server.delivery.sending import ATTEMPT_SECONDS, try_out
from podmate.server.delivery.targets import Target, Targets
from podmate.server.delivery.worker import REMOVED
from podmate.terminal import ago, json_option, print_json, print_table, say
from projections.folds.records import Document
from schemas.domain.collisions import Severity
from schemas.errors import PodmateError

_STATES = ("done", "waiting", "failed")

_name = click.option("--name", callback=pod_name, help="What to call it. By default, its kind or repository.")
_replace = click.option("--replace", is_flag=True, help="Update this integration, and keep its waiting deliveries.")
_severity = click.option(
    "--severity",
    type=click.Choice(get_args(Severity)),
    default="info",
    help="Send only cards of this severity or worse.",
)


@click.group()
def integrations() -> None:
    """Send a pod's cards to Slack or a webhook, and let its members open sync pull requests on GitHub."""


@integrations.group()
def add() -> None:
    """Add an integration. It gets what happens from now on. Secrets are asked for, or read from stdin."""


@add.command()
@pod_argument
@secret_option("url", "the incoming webhook's URL")
@click.option("--channel", help="Post here as a Slack app, with updates in each card's thread. It takes a bot token.")
@secret_option("token", "the bot token")
@click.option("--api", default=slack_api.API, help="Slack's Web API, for --channel.")
@_severity
@_name
@_replace
def slack(
    pod: str,
    url_from: str,
    channel: str | None,
    token_from: str,
    api: str,
    severity: Severity,
    name: str | None,
    replace: bool,
) -> None:
    """Post one message for each cause to a Slack channel, and the updates on it."""
    token = ""
    if channel is None:
        [url] = read_secrets(("The URL", url_from))
        where = host_of(url, "The URL")
    elif not re.fullmatch(r"#?[\w.-]{1,80}", channel):
        raise PodmateError("Write --channel as its id, such as C0123456789, or its name.")
    else:
        url = api.rstrip("/")
        where = f"{_api_host(api)}/{channel}"
        [token] = read_secrets(("The token", token_from))
    name = name or "slack"
    channel = channel or ""
    _add(
        Target(
            pod=pod, name=name, kind="slack", where=where, url=url, secret=token, channel=channel, severity=severity
        ),
        replace,
    )


@add.command()
@pod_argument
@secret_option("url", "the URL")
@secret_option("key", "the signing key")
@_severity
@_name
@_replace
def webhook(pod: str, url_from: str, key_from: str, severity: Severity, name: str | None, replace: bool) -> None:
    """Post every intervention and update as signed JSON. On stdin, give the URL and then the key, a line each."""
    url, key = read_secrets(("The URL", url_from), ("The signing key", key_from))
    where = host_of(url, "The URL")
    name = name or "webhook"
    key_bytes(key)
    _add(Target(pod=pod, name=name, kind="webhook", where=where, url=url, secret=key, severity=severity), replace)


@add.command()
@pod_argument
@click.argument("repository", metavar="OWNER/NAME")
@secret_option("token", "the token")
@click.option("--api", default=github_api.API, help="For GitHub Enterprise Server, https://HOST/api/v3.")
@click.option("--repo", help="What cards call this repository, if not NAME.")
@_name
@_replace
def github(
    pod: str, repository: str, token_from: str, api: str, repo: str | None, name: str | None, replace: bool
) -> None:
    """Open a draft pull request in this repository when a member accepts a card with open_sync_pr."""
    if not (parts := re.fullmatch(r"([\w-]{1,100}/(?!\.+$)([\w.-]{1,100}))", repository.removesuffix(".git"), re.A)):
        raise PodmateError("Write the repository as OWNER/NAME, as in its address on GitHub.")
    where = f"{_api_host(api)}/{parts[1]}"
    repo = (repo or parts[2]).lower()
    [token] = read_secrets(("The token", token_from))
    name = name or parts[2]
    target = Target(
        pod=pod, name=name, kind="github", where=where, url=api, secret=token, repository=parts[1], repo=repo
    )
    _add(target, replace)


def _api_host(api: str) -> str:
    host = host_of(api, "--api")
    if re.search("[@?#]", api):
        raise PodmateError("--api takes no user name or query: write it as https://HOST/PATH.")
    return host


def _add(target: Target, replace: bool) -> None:
    async def job(backend: Backend) -> None:
        if (await existing_pod(backend, target.pod))["replay"]:
            raise PodmateError(f"{target.pod} is a replay, and nothing of a replay is sent outside.")
        await Targets(backend.access.db).add(target, replace)

    run(job)
    say(f"Added {target.name} ({target.where}). To try it: podmate integrations test {target.pod} {target.name}")


@integrations.command("list")
@pod_argument
@json_option
def list_(pod: str, as_json: bool) -> None:
    """List POD's integrations, with how their deliveries stand."""

    async def job(backend: Backend) -> list[Document]:
        await existing_pod(backend, pod)
        deliveries = Deliveries(backend.access.db)
        shown = ("name", "kind", "where", "severity", "failures", "stopped")
        return [
            {name: getattr(target, name) for name in shown}
            | {state: await deliveries.count(target.id, state) for state in _STATES}
            for target in await Targets(backend.access.db).of(pod)
        ]

    found = run(job)
    columns = ("name", "kind", "where", *_STATES)
    rows = [(*(str(one[name]) for name in columns), _trouble(one)) for one in found]
    _show(found, as_json, [(*map(str.upper, columns), ""), *rows], f"{pod} has no integrations.")


def _trouble(target: Document) -> str:
    return f"stopped: {target['stopped']}" if target["stopped"] else "failing" if target["failures"] else ""


@integrations.command()
@pod_argument
@click.option("--limit", type=click.IntRange(1, 10_000), default=50, help="How many to show.")
@json_option
def log(pod: str, limit: int, as_json: bool) -> None:
    """List POD's deliveries, newest first, with the cause of each failure."""

    async def job(backend: Backend) -> list[Document]:
        await existing_pod(backend, pod)
        names = {target.id: target.name for target in await Targets(backend.access.db).of(pod)}
        shown = ("at", "kind", "intervention", "state", "attempts", "detail", "url")
        return [
            {"name": names.get(record["target"])} | {name: record[name] for name in shown}
            for record in await Deliveries(backend.access.db).newest(pod, limit)
        ]

    found = run(job)
    rows = [
        (ago(one["at"]), one["name"] or "-", one["intervention"], one["state"], str(one["attempts"]), one["detail"])
        for one in found
    ]
    _show(found, as_json, [("WHEN", "TO", "INTERVENTION", "STATE", "TRIES", ""), *rows], "No deliveries yet.")


def _show(found: list[Document], as_json: bool, table: list[tuple[str, ...]], if_none: str) -> None:
    if as_json:
        for one in found:
            print_json(one)
    else:
        print_table(table if found else [(if_none,)])


@integrations.command()
@pod_argument
@click.argument("name")
def test(pod: str, name: str) -> None:
    """Send a test message from this machine, or read from GitHub. If that works, a stopped integration resumes."""

    async def job(backend: Backend) -> str:
        targets = Targets(backend.access.db)
        target = await targets.named(pod, name)
        try:
            shown = await asyncio.wait_for(try_out(target), ATTEMPT_SECONDS)
        except TimeoutError:
            raise PodmateError(f"No answer from {target.where} in {ATTEMPT_SECONDS} seconds.") from None
        await targets.revive(target)
        return shown

    say(run(job))


@integrations.command()
@pod_argument
@click.argument("name")
def remove(pod: str, name: str) -> None:
    """Forget an integration and its secrets. What still waits for it is not sent."""

    async def job(backend: Backend) -> None:
        targets = Targets(backend.access.db)
        await targets.remove(target := await targets.named(pod, name))
        await Deliveries(backend.access.db).fail_waiting(target.id, REMOVED)

    run(job)
    say(f"Removed {name}.")
