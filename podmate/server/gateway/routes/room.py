"""The routes of a pod's LiveKit rooms, and of the lines that a page speaks when no bridge does."""

import asyncio
import logging
from typing import NamedTuple

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from connectors.livekit.settings import LiveKit, configured
from podmate.server.accounts.access import Device
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, caller, json_response, refuse_replay
from podmate.server.rooms import spoken_lines
from podmate.server.rooms.lease import bridge_of
from projections.queries import pods
from schemas.errors import PodmateError

NO_ROOM = "This server has no LiveKit: share your screen with `podmate screen` instead."

routes = Routes()


class Rooms(NamedTuple):
    livekit: LiveKit | None
    problem: str | None = None


class RoomStatus(Struct, frozen=True):
    """`room`: LiveKit is set up, or else `problem` may say why not. `bridge`: one is in it. `voice`: it can speak."""

    room: bool
    bridge: bool
    voice: bool
    problem: str | None


class RoomTokens(Struct, frozen=True):
    """`token` is for cards, answers and speech. `screen_token` is for sharing a screen."""

    url: str
    identity: str
    token: str
    screen_token: str


def find_rooms() -> Rooms:
    """Wrong settings do not stop the gateway: they may be in the environment for another program."""
    try:
        return Rooms(configured())
    except PodmateError as error:
        logging.getLogger("podmate").warning("There are no rooms. %s", error)
        return Rooms(None, str(error))


def rooms_of(request: Request) -> Rooms:
    rooms: Rooms = request.app.state.rooms
    return rooms


@routes("GET /v1/room", "Whether the pod has a LiveKit room", RoomStatus)
async def status(request: Request) -> Response:
    device = await caller(request)
    rooms = rooms_of(request)
    bridge = await bridge_of(backend_of(request).access.db, device.pod) if rooms.livekit else None
    voice = bool(bridge and bridge["voice"])
    return json_response(RoomStatus(rooms.livekit is not None, bridge is not None, voice, rooms.problem))


@routes("POST /v1/room/token", "Tokens for the pod's rooms", RoomTokens, statuses=(201,))
async def token(request: Request) -> Response:
    device = await caller(request)
    rooms = rooms_of(request)
    refuse_replay(await pods.pod(backend_of(request).db, device.pod))
    if rooms.livekit is None:
        raise HTTPException(503, rooms.problem) if rooms.problem else HTTPException(404, NO_ROOM)
    return json_response(await asyncio.to_thread(_tokens, rooms.livekit, device), 201)


def _tokens(livekit: LiveKit, device: Device) -> RoomTokens:
    # LiveKit's API package is slow to import, and most gateways never need it.
    from connectors.livekit.tokens import identity_of, member_token

    identity = identity_of(device.member, device.id)
    cards = member_token(livekit, device.pod, "nudges", identity)
    return RoomTokens(livekit.public_url, identity, cards, member_token(livekit, device.pod, "screens", identity))


@routes("POST /v1/room/line", "Claim the `text` that is due to be spoken to me", dict[str, str | None])
async def line(request: Request) -> Response:
    """Hands over what is due to be spoken to the caller, after which no one else speaks it."""
    backend = backend_of(request)
    device = await caller(request)
    while due := await spoken_lines.due(backend, device.pod, device.member):
        if await spoken_lines.claim(backend, due):
            return json_response({"text": due.text})
    return json_response({"text": None})
