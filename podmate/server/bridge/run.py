"""`podmate room`: keeps a bridge in each pod's rooms, through whatever goes away and comes back."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

from pymongo.errors import PyMongoError

from connectors.livekit.session import KeyRefused, RoomLost, joined
from connectors.livekit.settings import LiveKit
from connectors.livekit.speech import Speaker
from podmate.server.backend import MONGO_DOWN, Backend
from podmate.server.bridge.cards import CardRoom
from podmate.server.bridge.frames import Sampler
from podmate.server.rooms.lease import RENEW_SECONDS, Lease

RETRY_SECONDS = 2.0
FAREWELL_SECONDS = 2.0
_TAKEN = "Another `podmate room` serves this pod."

log = logging.getLogger("podmate")


class Bridge:
    def __init__(self, backend: Backend, livekit: LiveKit, pod: str, speaker: Speaker) -> None:
        self._backend = backend
        self._livekit = livekit
        self._pod = pod
        self._speaker = speaker
        self._lease = Lease(backend.access.db, pod)
        self._sampler = Sampler(backend, pod)
        self._last_said = ""

    async def run(self, on_ready: Callable[[], None]) -> None:
        try:
            while True:
                try:
                    await self._session(on_ready)
                except* RoomLost as lost:
                    self._say(logging.WARNING, f"{_first(lost)} Trying again.")
                except* PyMongoError:
                    self._say(logging.WARNING, f"{MONGO_DOWN} Trying again.")
                await self._sampler.send({})
                with suppress(PyMongoError):
                    await self._lease.hold()
                await asyncio.sleep(RETRY_SECONDS)
        finally:
            with suppress(TimeoutError, PyMongoError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await self._sampler.send({})
                    await self._lease.release()

    async def _session(self, on_ready: Callable[[], None]) -> None:
        if not await self._lease.hold():
            raise RoomLost(_TAKEN)
        async with (
            joined(self._livekit, self._pod, "nudges") as cards,
            joined(self._livekit, self._pod, "screens") as screens,
            asyncio.TaskGroup() as group,
        ):
            group.create_task(cards.watch())
            group.create_task(screens.watch())
            group.create_task(CardRoom(self._backend, self._pod, cards, self._speaker).run())
            group.create_task(self._sampler.run(screens))
            while await self._lease.hold(joined=True, voice=self._speaker.able):
                self._say(logging.INFO, "joined its rooms")
                on_ready()
                await asyncio.sleep(RENEW_SECONDS)
            raise RoomLost(_TAKEN)

    def _say(self, level: int, text: str) -> None:
        if text != self._last_said:
            log.log(level, "%s: %s", self._pod, text)
        self._last_said = text


async def bridge(backend: Backend, livekit: LiveKit, pods: Sequence[str], on_ready: Callable[[], None]) -> None:
    """Runs until cancelled, or raises `KeyRefused`. With no `pods`, it serves all that there are and will be."""
    # Its failures reach us as exceptions, and its own lines can quote a token.
    logging.getLogger("livekit").setLevel(logging.CRITICAL)
    speaker = Speaker()
    admitted = asyncio.Event()
    try:
        async with asyncio.TaskGroup() as group:

            def serve(pod: str) -> None:
                group.create_task(Bridge(backend, livekit, pod, speaker).run(admitted.set))

            for pod in pods:
                serve(pod)
            if not pods:
                group.create_task(_for_every_pod(backend, serve))
                on_ready()
            # A voice can take minutes to download, and that must not hold up the news of a wrong key.
            await admitted.wait()
            on_ready()
            await speaker.load()
    except ExceptionGroup as failures:
        if refusals := failures.subgroup(KeyRefused):
            raise _first(refusals) from None
        raise


async def _for_every_pod(backend: Backend, serve: Callable[[str], None]) -> None:
    served: set[str] = set()
    while True:
        with suppress(PyMongoError):
            for pod in sorted({*await backend.db.pods.distinct("pod", {"replay": None})} - served):
                served.add(pod)
                serve(pod)
        await asyncio.sleep(RETRY_SECONDS)


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
