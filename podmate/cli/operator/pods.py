"""Commands for pods and their members, for whoever runs the server. They talk to Kafka and Mongo directly."""

from typing import Any

import click
from msgspec.structs import asdict

from podmate.cli.arguments.names import a_number, member_argument, pod_argument
from podmate.server.accounts.invites import INVITE_LASTS
from podmate.server.backend import Backend, eventually, run
from podmate.server.membership import cancel_invites, ever_joined, known_as, pending, remove_unless_expected
from podmate.terminal import ago, json_option, print_json, print_table, say, warn
from projections.folds.records import Document
from projections.queries import pods
from schemas import signals
from schemas.errors import PodmateError
from schemas.text import counted, listed

PROJECTION_SECONDS = 15
_LATE = "Kafka has the change, but the workers have not applied it yet: check that they are running."


async def existing_pod(backend: Backend, pod: str) -> Document:
    if found := await pods.pod(backend.db, pod):
        return found
    raise PodmateError(f"There is no pod called {pod}: check the name, or create it with `podmate invite`.")


async def invite_url(backend: Backend, pod: str, member: str) -> str:
    url = await backend.access.invite(pod, member)
    await backend.access.invites.reserve_name(pod, member)
    await backend.kafka.signal(pod, signals.Invited(member))
    if not await eventually(lambda: backend.db.pods.find_one({"_id": pod, "members": member}), PROJECTION_SECONDS):
        warn(_LATE)
    return url


async def _existing_member(backend: Backend, pod: str, typed: str) -> str:
    members = (await existing_pod(backend, pod))["members"]
    name = await known_as(backend, pod, typed)
    if name in members or name in await ever_joined(backend, pod) or await backend.access.invites.any_for(pod, name):
        return name
    raise PodmateError(f"{pod} has no member called {name}: it has {listed(members, 10) or 'none'}.")


async def _cancel(backend: Backend, pod: str, typed: str) -> str:
    member = await _existing_member(backend, pod, typed)
    count, removed = await cancel_invites(backend, pod, member, None)
    if not count and not removed:
        raise PodmateError(f"{member} has joined, and has no unused invite: `podmate revoke` cuts a member off.")
    return f"Cancelled {counted(count, 'unused invite')} for {member}{', who is no longer in the pod' * removed}."


@click.command()
@pod_argument
@member_argument
@click.option("--cancel", is_flag=True, help="Cancel MEMBER's unused invites instead. If they never joined, they go.")
def invite(pod: str, member: str, cancel: bool) -> None:
    """Invite MEMBER to POD, creating both if they are new. Prints the URL to give to `podmate join`."""
    if cancel:
        say(run(lambda backend: _cancel(backend, pod, member)))
        return

    async def job(backend: Backend) -> tuple[bool, str]:
        is_new = await pods.pod(backend.db, pod) is None
        return is_new, await invite_url(backend, pod, await known_as(backend, pod, member))

    is_new, url = run(job)
    if is_new:
        warn(f"Created the pod {pod}.")
    warn(f"For {member}, once, within {INVITE_LASTS.days} days: `podmate join URL` in a checkout, then `podmate page`.")
    say(url)


@click.command()
@pod_argument
@json_option
def devices(pod: str, as_json: bool) -> None:
    """List the devices that have joined POD."""

    async def job(backend: Backend) -> list[Document]:
        await existing_pod(backend, pod)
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
@pod_argument
@member_argument
@click.option("--device", help="Only this device and the invites that it made, by its id in `podmate devices`.")
def revoke(pod: str, member: str, device: str | None) -> None:
    """Revoke MEMBER's tokens and unused invites, withdraw their work, and take them out of POD."""

    async def job(backend: Backend) -> str:
        name = await _existing_member(backend, pod, member)
        access = backend.access
        guests = [one.member for one in await pending(backend, pod, name) if one.member != name]
        invites = 0 if device else await access.invites.cancel_of_member(pod, name)
        theirs = [one["id"] for one in await access.devices(pod) if one["member"] == name]
        if device and device not in theirs:
            raise PodmateError(f"{name} has no device {device}: `podmate devices {pod}` lists them.")
        chosen = [device] if device else theirs
        if not device:
            await access.cut_off(pod, name)
        for one in chosen:
            await access.revoke(pod, one)
            invites += await access.invites.cancel_of_device(pod, name, one)
            await backend.kafka.signal(pod, signals.Revoked(one))
        for gone in guests if device else [name, *guests]:
            await remove_unless_expected(backend, pod, gone)
        return f"Revoked {counted(len(chosen), 'device')} and {counted(invites, 'unused invite')} of {name}."

    say(run(job))


@click.command()
@pod_argument
@click.option(
    "--interrupt-at", type=click.Choice(["info", "warn", "critical"]), help="The least severity that gets a card."
)
@click.option(
    "--settle",
    type=click.FloatRange(0, 86_400),
    callback=a_number,
    help="Seconds that a collision must stay gone before it closes.",
)
@click.option(
    "--together",
    "together_seconds",
    type=click.FloatRange(0, 86_400),
    callback=a_number,
    help="Seconds within which one member's new collisions are one card.",
)
@click.option("--quiet-days", type=click.FloatRange(0, 365), callback=a_number, help="How long a dismissal lasts.")
@click.option(
    "--screen-settle",
    type=click.FloatRange(0, 86_400),
    callback=a_number,
    help="The same, for a collision that was seen on a screen.",
)
@click.option(
    "--research-at",
    type=click.FloatRange(0, 1),
    callback=a_number,
    help="How well a topic must match a teammate's file to raise a card.",
)
@click.option(
    "--escalate-at",
    type=click.FloatRange(0, 1),
    callback=a_number,
    help="How alike two tasks must be for the second to be held.",
)
@json_option
def settings(pod: str, settle: float | None, screen_settle: float | None, as_json: bool, **others: Any) -> None:
    """Show POD's settings, after changing those that are given."""

    async def job(backend: Backend) -> Document:
        found = await existing_pod(backend, pod)
        change = signals.Configured(settle_seconds=settle, screen_settle_seconds=screen_settle, **others)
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
        print_table([_setting(name, value) for name, value in current.items()])


def _setting(name: str, value: str | float) -> tuple[str, str]:
    text = value if isinstance(value, str) else f"{value:g}{' s' if name.endswith('_seconds') else ''}"
    return name.removesuffix("_seconds").replace("_", "-"), text
