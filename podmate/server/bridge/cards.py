"""A pod's room for cards: cards and speech go out to each member there, and answers come back."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import aclosing, suppress
from functools import partial

from livekit import rtc
from starlette.exceptions import HTTPException

from connectors.livekit import packets
from connectors.livekit.packets import AnswerPacket, Reply
from connectors.livekit.session import Session, promptly
from connectors.livekit.speech import Speaker
from connectors.livekit.voices import Voices
from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.gateway.feeds.page import POLL_SECONDS
from podmate.server.gateway.routes.memory import record_answer
from podmate.server.rooms import spoken_lines
from podmate.server.rooms.roster import admitted
from projections.queries import pods
from schemas.codec import decode, encode
from schemas.domain.collisions import as_cards
from schemas.errors import Undecodable
from schemas.http.answers import OutcomeRequest
from streams.kafka.client import KafkaUnavailable

MAX_WAITING_ANSWERS = 100

Jobs = Mapping[tuple[str, str], Callable[[], Coroutine[None, None, None]]]


class CardRoom:
    """Each connection and each member has tasks of their own, so that no one waits on a teammate."""

    def __init__(self, backend: Backend, pod: str, session: Session, speaker: Speaker) -> None:
        self._backend = backend
        self._pod = pod
        self._session = session
        self._speaker = speaker
        self._voices = Voices(session)
        self._answers: dict[str, asyncio.Queue[bytes]] = {}
        self._tasks: dict[tuple[str, str], asyncio.Task[None]] = {}
        session.room.on("data_received", self._on_data)

    async def run(self) -> None:
        async with aclosing(self._voices), asyncio.TaskGroup() as group:
            while True:
                present = self._session.present()
                devices = await admitted(self._backend, self._pod, present)
                await self._voices.serve({(name, present[name].sid): one.member for name, one in devices.items()})
                jobs = {("voice", one.member): partial(self._speak, one.member) for one in devices.values()}
                jobs |= {("cards", present[name].sid): partial(self._cards, name, one) for name, one in devices.items()}
                jobs |= {("answers", name): partial(self._answer_all, name) for name in present}
                self._run_only(group, jobs)
                here = self._session.room.remote_participants
                self._answers = {
                    name: queue for name, queue in self._answers.items() if name in here or name in present
                }
                await asyncio.sleep(POLL_SECONDS)

    def _run_only(self, group: asyncio.TaskGroup, jobs: Jobs) -> None:
        for name in self._tasks.keys() - jobs.keys():
            self._tasks.pop(name).cancel()
        for name in jobs.keys() - self._tasks.keys():
            self._tasks[name] = group.create_task(jobs[name]())

    async def _changes(self) -> AsyncIterator[None]:
        """At once, and then whenever the pod has changed."""
        seen: int | None = -1
        while True:
            if (version := await pods.version(self._backend.db, self._pod)) != seen:
                seen = version
                yield
            await asyncio.sleep(POLL_SECONDS)

    async def _send(self, identity: str, topic: str, packet: bytes) -> None:
        async with promptly():
            await self._session.room.local_participant.publish_data(
                packet, destination_identities=[identity], topic=topic
            )

    async def _cards(self, identity: str, device: Device) -> None:
        sent: set[str] = set()
        async for _ in self._changes():
            parts = await pods.open_interventions(self._backend.db, self._pod, device.member)
            cards = {first.card_of(device.member): first for first, *_ in as_cards(parts, device.member)}
            if new := [raised for card, raised in cards.items() if card not in sent and not raised.replay]:
                for raised in new if await admitted(self._backend, self._pod, [identity]) else ():
                    await self._send(identity, packets.CARD, packets.card_packet(raised))
            sent |= cards.keys()

    async def _speak(self, member: str) -> None:
        # A client that takes only data leaves its member's lines for one that listens.
        await self._voices.wait_for_listener(member)
        async for _ in self._changes():
            while line := await spoken_lines.due(self._backend, self._pod, member):
                if (speech := await self._speaker.say(line.text)) is None:
                    # The line stays unclaimed: for a page to speak, or for a voice that is still loading.
                    await asyncio.sleep(1)
                    continue
                await self._voices.wait_for_listener(member)
                if await spoken_lines.claim(self._backend, line):
                    await self._voices.say(member, speech)

    def _waiting(self, identity: str) -> asyncio.Queue[bytes]:
        return self._answers.setdefault(identity, asyncio.Queue(MAX_WAITING_ANSWERS))

    def _on_data(self, packet: rtc.DataPacket) -> None:
        # LiveKit sets the sender from their token. Nothing in the packet says who answers.
        if packet.topic == packets.ANSWER and packet.participant:
            with suppress(asyncio.QueueFull):
                self._waiting(packet.participant.identity).put_nowait(packet.data)

    async def _answer_all(self, identity: str) -> None:
        waiting = self._waiting(identity)
        while True:
            reply = await self._answer(identity, await waiting.get())
            await self._send(identity, packets.REPLY, encode(reply))

    async def _answer(self, identity: str, data: bytes) -> Reply:
        try:
            given = decode(data, AnswerPacket)
        except Undecodable as error:
            return Reply(None, 400, f"Bad request: {error}.")
        device = (await admitted(self._backend, self._pod, [identity])).get(identity)
        if device is None:
            return Reply(given.id, 401, "This device is unknown or revoked: ask for a new invite.")
        body = OutcomeRequest(given.answer, given.real, given.owner, given.action, given.whole)
        try:
            _, status = await record_answer(self._backend, device, given.id, body)
        except HTTPException as error:
            return Reply(given.id, error.status_code, error.detail)
        except KafkaUnavailable:
            return Reply(given.id, 503, "The server is not ready. Kafka did not answer, so try again shortly.")
        return Reply(given.id, status)
