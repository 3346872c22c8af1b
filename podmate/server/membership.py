"""Who is in a pod, where that takes both the log and the accounts: names, pending invites and leaving."""

from podmate.server.backend import Backend, eventually
from projections.queries import pods
from schemas import signals
from schemas.http.joining import PendingInvite
from schemas.names import checked, name_key, spelled

PROJECTION_SECONDS = 3


async def members_of(backend: Backend, pod: str) -> list[str]:
    return list((await pods.pod(backend.db, pod) or {}).get("members", ()))


async def ever_joined(backend: Backend, pod: str) -> set[str]:
    return {device["member"] for device in await backend.access.devices(pod)}


async def known_as(backend: Backend, pod: str, typed: str) -> str:
    """The name as the pod has spelled it so far. Raises `BadName`."""
    checked(typed)
    return spelled(typed, [*await members_of(backend, pod), *sorted(await ever_joined(backend, pod))])


async def pending(backend: Backend, pod: str, by: str) -> list[PendingInvite]:
    """A newcomer whose invite has expired is listed too, since they are a member until someone cancels it."""
    invites = backend.access.invites
    unused = await invites.unused_by(pod, by)
    awaited = {*await invites.claimed_by(pod, by)} - await ever_joined(backend, pod)
    return [PendingInvite(member, unused.get(member)) for member in sorted(awaited | unused.keys())]


async def cancel_invites(backend: Backend, pod: str, member: str, by: str | None) -> tuple[int, bool]:
    """Returns how many could still have been used, and whether the member has left the pod with them."""
    count = await backend.access.invites.cancel_unused(pod, member, by)
    return count, await remove_unless_expected(backend, pod, member)


async def remove_unless_expected(backend: Backend, pod: str, member: str) -> bool:
    """Removes a member who has no invite left, and who never joined or was revoked since."""
    access = backend.access
    if await access.invites.any_for(pod, member):
        return False
    joined = await ever_joined(backend, pod)
    if member in joined and member not in (await access.heard(pod)).cut_off:
        return False
    # A replay's members are those of its recording.
    if (await pods.pod(backend.db, pod) or {}).get("replay"):
        return False
    await backend.kafka.signal(pod, signals.Removed(member))
    # A name stays taken while it has a history or a namesake, or whoever invited it next could act as its owner.
    others = {*await members_of(backend, pod)} - {member}
    if name_key(member) not in map(name_key, joined | others):
        await access.invites.release_name(pod, member)

    async def is_gone() -> bool:
        return member not in await members_of(backend, pod)

    await eventually(is_gone, PROJECTION_SECONDS)
    return True
