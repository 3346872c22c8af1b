"""Who in a room is still a member's device. A room's token outlives the revoking of the device that asked for it."""

from collections.abc import Collection

from connectors.livekit.tokens import identity_of
from podmate.server.accounts.access import Device
from podmate.server.backend import Backend


async def admitted(backend: Backend, pod: str, identities: Collection[str]) -> dict[str, Device]:
    found = await backend.access.devices(pod) if identities else []
    devices = (Device(one["id"], pod, one["member"]) for one in found if not one.get("revoked_at"))
    return {identity: device for device in devices if (identity := identity_of(device.member, device.id)) in identities}
