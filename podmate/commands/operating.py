"""Commands for whoever runs the server. They talk to Kafka and Mongo directly."""

import asyncio
import math
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import IO, Any, cast

import click
from msgspec.structs import asdict

from connectors.desktop import open_page
from podmate import recording
from podmate import replay as replaying
from podmate.access import INVITE_LASTS
from podmate.backend import Backend, eventually, run
from podmate.terminal import ago, json_option, print_card, print_json, print_table, say, warn
from projections import queries
from projections import rebuild as rebuilding
from projections.records import Document
from schemas import signals
from schemas.codec import convert
from schemas.collisions import Intervention, Severity
from schemas.errors import PodmateError, Undecodable
from schemas.fields import MemberId, PodId
from schemas.text import counted

PROJECTION_SECONDS = 15
BROWSER_SECONDS = 3
VIEWER = "viewer"
_LATE = "Kafka has the change, but the workers have not applied it yet: check that they are running."


def _name(kind: Any, rule: str) -> Any:
    def check(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
        try:
            return value if value is None else cast(str, convert(value, kind))
        except Undecodable:
            raise PodmateError(
                f"{value[:80] if value else value!r} cannot be a {parameter.name}: use {rule}."
            ) from None

    return check


def _number(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("that is not a number.")
    return value


_pod_name = _name(PodId, "up to 64 ASCII letters, digits, dots and dashes, starting with a letter or digit")
_pod = click.argument("pod", callback=_pod_name)
_member = click.argument("member", callback=_name(MemberId, "up to 64 letters, digits, spaces and . @ + ' -"))


async def _existing(backend: Backend, pod: str) -> Document:
    if found := await queries.pod(backend.db, pod):
        return found
    raise PodmateError(f"There is no pod called {pod}: check the name, or create it with `podmate invite`.")


@click.command()
@_pod
@_member
def invite(pod: str, member: str) -> None:
    """Invite MEMBER to POD, creating both if they are new. Prints the URL to give to `podmate join`."""

    async def job(backend: Backend) -> str:
        url = await backend.access.invite(pod, member)
        await backend.access.reserve_name(pod, member)
        await backend.kafka.signal(pod, signals.Invited(member))
        if not await eventually(lambda: backend.db.pods.find_one({"_id": pod, "members": member}), PROJECTION_SECONDS):
            warn(_LATE)
        return url

    url = run(job)
    warn(
        f"For {member}, within {INVITE_LASTS.days} days: run `podmate join URL` in a checkout, and open it to sign in."
    )
    say(url)


@click.command()
@_pod
@json_option
def devices(pod: str, as_json: bool) -> None:
    """List the devices that have joined POD."""

    async def job(backend: Backend) -> list[Document]:
        await _existing(backend, pod)
        return await backend.access.devices(pod)

    found = run(job)
    if as_json:
        for device in found:
            print_json(device)
        return
    rows = [
        (one["member"], one["id"], one["name"], ago(one["joined_at"]), "revoked" if one.get("revoked_at") else "")
        for one in found
    ]
    print_table([("MEMBER", "DEVICE", "NAME", "JOINED", ""), *rows])


@click.command()
@_pod
@_member
@click.option("--device", help="Only this device, by the id that `podmate devices` shows.")
def revoke(pod: str, member: str, device: str | None) -> None:
    """Revoke MEMBER's tokens and unused invites, and withdraw their work."""

    async def job(backend: Backend) -> str:
        if member not in (await _existing(backend, pod))["members"]:
            raise PodmateError(f"{pod} has no member called {member}: `podmate devices {pod}` lists who has joined.")
        invites = 0 if device else await backend.access.cancel_invites(pod, member)
        theirs = [one["id"] for one in await backend.access.devices(pod) if one["member"] == member]
        if device and device not in theirs:
            raise PodmateError(f"{member} has no device {device}: `podmate devices {pod}` lists them.")
        chosen = [device] if device else theirs
        for one in chosen:
            await backend.access.revoke(pod, one)
            await backend.kafka.signal(pod, signals.Revoked(one))
        return f"Revoked {counted(len(chosen), 'device')} and {counted(invites, 'unused invite')} of {member}."

    say(run(job))


@click.command()
@_pod
@click.option(
    "--interrupt-at", type=click.Choice(["info", "warn", "critical"]), help="The least severity that gets a card."
)
@click.option(
    "--settle", type=click.FloatRange(0, 86_400), callback=_number, help="Seconds clear before a collision re-arms."
)
@click.option("--quiet-days", type=click.FloatRange(0, 365), callback=_number, help="How long a dismissal lasts.")
@json_option
def settings(
    pod: str, interrupt_at: Severity | None, settle: float | None, quiet_days: float | None, as_json: bool
) -> None:
    """Show POD's settings, after changing those that are given."""

    async def job(backend: Backend) -> Document:
        found = await _existing(backend, pod)
        change = signals.Configured(interrupt_at, settle, quiet_days)
        applied = {f"settings.{name}": value for name, value in asdict(change).items() if value is not None}
        if not applied:
            return found
        if found["replay"]:
            raise PodmateError(f"{pod} is a replay, and its settings are those of the recording.")
        await backend.kafka.signal(pod, change)
        if changed := await eventually(lambda: backend.db.pods.find_one({"_id": pod} | applied), PROJECTION_SECONDS):
            return changed
        raise PodmateError(_LATE)

    current = run(job)["settings"]
    if as_json:
        print_json(current)
    else:
        settle_time, quiet = f"{current['settle_seconds']:g} s", f"{current['quiet_days']:g}"
        print_table([("interrupt-at", current["interrupt_at"]), ("settle", settle_time), ("quiet-days", quiet)])


@click.command()
@_pod
def export(pod: str) -> None:
    """Print POD's recording, for `podmate replay`. It holds names, paths and line numbers, but no source or tokens."""

    async def job(backend: Backend) -> None:
        async for line in recording.export(backend.kafka, pod):
            click.echo(line)

    run(job)


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--pod", callback=_pod_name, help="The new pod's name. By default, one is made from the recording's.")
@click.option("--speed", default=1.0, type=click.FloatRange(0), callback=_number, help="Times faster; 0 is no waiting.")
@click.option(
    "--max-gap", default=10.0, type=click.FloatRange(0), callback=_number, help="The longest wait, in seconds."
)
@click.option("--open", "in_browser", is_flag=True, help="Open the pod's page first, to watch it play.")
@json_option
def replay(file: IO[bytes], pod: str | None, speed: float, max_gap: float, in_browser: bool, as_json: bool) -> None:
    """Play a recording into a new pod, and print its interventions as they come out of Kafka. FILE may be -."""

    def show(intervention: Intervention) -> None:
        if as_json:
            print_json(intervention)
        else:
            print_card(intervention, answerable=False)

    # It is read twice, first to check it, and may be a pipe.
    with tempfile.NamedTemporaryFile(prefix="podmate-") as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        recorded = recording.Recording(Path(copy.name), str(file.name))
        name = pod or f"{recorded.pod[:48]}-replay-{secrets.token_hex(2)}"

        async def job(backend: Backend) -> int:
            if await queries.pod(backend.db, name):
                raise replaying.taken(name)

            async def created() -> None:
                warn(f"Playing {counted(recorded.records, 'record')} into the pod {name}")
                if await backend.access.gateway_url():
                    warn(f"Watch it at {(url := await backend.access.invite(name, VIEWER))}")
                    if in_browser and open_page(url):
                        await asyncio.sleep(BROWSER_SECONDS)

            return await replaying.replay(backend, recorded, name, replaying.Pace(speed, max_gap), created, show)

        count = run(job)
    warn(f"Done: {counted(count, 'intervention')} in {name}.")


@click.command()
def rebuild() -> None:
    """Make MongoDB's projections equal to a fresh fold of the log. The server can keep running."""
    done = run(lambda backend: rebuilding.rebuild(backend.db, backend.kafka))
    documents, records = counted(done.documents, "document"), counted(done.records, "record")
    say(f"Rebuilt {documents} from {records}; {done.repaired:,} differed.")
