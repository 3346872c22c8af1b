"""Inviting, joining and signing out."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import (
    backend_of,
    body_of,
    caller,
    count_stranger,
    json_response,
    refuse_replay,
    writer,
)
from podmate.server.membership import cancel_invites, known_as, pending
from projections.queries import pods
from schemas import signals
from schemas.fields import MemberId
from schemas.http.joining import (
    Invitation,
    InvitationRequest,
    Invite,
    InviteCancelled,
    InviteRequest,
    JoinRequest,
    Membership,
    PendingInvite,
    SignOutRequest,
)
from schemas.names import spelled

_SPENT = (
    "This invite is unknown, used or expired, and each works once. Where you are signed in, `podmate add-device`, "
    "`podmate page` or Invite on the page makes you another. Otherwise ask for a new one."
)

routes = Routes()


@routes(
    "POST /v1/invites", "Invite a newcomer, or another device of mine", Invite, statuses=(201,), takes=InviteRequest
)
async def invite(request: Request) -> Response:
    """For a newcomer, or for another device of one's own. An invite in a teammate's name would be their identity."""
    backend = backend_of(request)
    device = await caller(request)
    member = await known_as(backend, device.pod, (await body_of(request, InviteRequest)).member)
    if member != device.member:
        refuse_replay(await pods.pod(backend.db, device.pod))
        if not await backend.access.invites.claim_name(device.pod, member, device.member):
            raise HTTPException(
                403, "That name is a teammate's. They can invite their own devices, as can the operator."
            )
        await backend.kafka.signal(device.pod, signals.Invited(member))
    url = await backend.access.invite(device.pod, member, device)
    # A device that was revoked meanwhile must not learn of an invite that the revocation missed.
    await caller(request)
    return json_response(Invite(url), 201)


@routes("GET /v1/invites", "My invites that no one has used", list[PendingInvite])
async def unused_invites(request: Request) -> Response:
    device = await caller(request)
    return json_response(await pending(backend_of(request), device.pod, device.member))


@routes("DELETE /v1/invites/{member}", "Cancel my invites in this name", InviteCancelled, path=MemberId)
async def cancel_invite(request: Request) -> Response:
    backend = backend_of(request)
    device = await writer(request)
    mine = [one.member for one in await pending(backend, device.pod, device.member)]
    if (member := spelled(request.path_params["member"], mine)) not in mine:
        raise HTTPException(404, "You have no unused invite in that name. Its maker or the operator can cancel one.")
    _, removed = await cancel_invites(backend, device.pod, member, device.member)
    return json_response(InviteCancelled(member, removed))


@routes(
    "POST /v1/invitation",
    "Whom an invite is for, without spending it",
    Invitation,
    takes=InvitationRequest,
    public=True,
)
async def invitation(request: Request) -> Response:
    count_stranger(request)
    if found := await backend_of(request).access.invitation(await body_of(request, InvitationRequest)):
        return json_response(found)
    raise HTTPException(403, _SPENT)


@routes("POST /v1/join", "Trade an invite for a token", Membership, statuses=(201,), takes=JoinRequest, public=True)
async def join(request: Request) -> Response:
    count_stranger(request)
    if membership := await backend_of(request).access.redeem(await body_of(request, JoinRequest)):
        return json_response(membership, 201)
    raise HTTPException(403, _SPENT)


@routes("DELETE /v1/device", "Revoke this device's tokens", statuses=(204,))
async def sign_out(request: Request) -> Response:
    await _end(backend_of(request), await caller(request))
    return Response(status_code=204)


@routes("POST /v1/sign-out", "Revoke a browser's tokens", statuses=(204,), takes=SignOutRequest, public=True)
async def sign_browser_out(request: Request) -> Response:
    """Needs no token, so a browser can forget its tokens at once and say so when the server is back."""
    count_stranger(request)
    backend = backend_of(request)
    body = await body_of(request, SignOutRequest)
    for device in await backend.access.signed_in(body.browser):
        await _end(backend, device)
    return Response(status_code=204)


async def _end(backend: Backend, device: Device) -> None:
    """Its invites in the member's own name are as good as tokens. Those for newcomers stand."""
    await backend.kafka.signal(device.pod, signals.Revoked(device.id))
    await backend.access.revoke(device.pod, device.id)
    await backend.access.invites.cancel_of_device(device.pod, device.member, device.id, only_own=True)
