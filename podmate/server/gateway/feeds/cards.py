"""Fans cards and their updates out to members as server-sent events, and hands the log to those who follow it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from datetime import UTC, datetime
from weakref import WeakSet

from pymongo.errors import PyMongoError

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.gateway.feeds.answers import Answers
from podmate.server.gateway.feeds.changes import Changes
from podmate.server.gateway.feeds.diffs import Diffs
from podmate.server.gateway.feeds.lag import Lag
from podmate.server.gateway.feeds.log_reader import Followed, LogReader
from podmate.server.gateway.feeds.neighbourhoods import Neighbourhoods
from podmate.server.gateway.feeds.sse import KEEP_ALIVE, server_sent
from projections.queries import neighbours, pods
from projections.views import updates
from projections.views.open_cards import is_for, is_muted
from schemas.codec import decode
from schemas.domain.collisions import Intervention
from schemas.domain.updates import Update
from schemas.errors import Undecodable
from schemas.events import DeviceRevoked, Record
from schemas.http.diffs import HELD_SECONDS, DiffRequested
from schemas.topics import EVENTS

KEEP_ALIVE_SECONDS = 10.0
RECHECK_SECONDS = 60
"""For what the log does not announce: a rebuild, or a revocation while no decide worker runs."""
MAX_BACKLOG = 5_000
RECALLED_RECORDS = 2_000

News = Intervention | Update | DiffRequested


class Feed:
    def __init__(self, backend: Backend, on_latency: Callable[[float], None] = lambda _: None) -> None:
        self.on_latency = on_latency
        self.backend = backend
        self.closed = False
        self.answers = Answers()
        self.changes = Changes()
        self.diffs = Diffs()
        self.log = LogReader(backend, self._take)
        self.lag = Lag(backend, self.log)
        self._recalled = WeakSet[Followed]()
        self.neighbourhoods = Neighbourhoods(backend, self.changes, self.lag)
        self.listeners: defaultdict[str, dict[asyncio.Queue[News | None], str]] = defaultdict(dict)

    def _take(self, offset: int, record: Record, is_new: bool) -> None:
        self.changes.note(offset, record)
        self.lag.logged[record.pod].note(offset, record.at)
        if record.is_only_a_save:
            return
        self.answers.note(record)
        self._cut_off(record)
        # An older card may have ended since, and an older update been overtaken. MongoDB will have those that hold.
        for raised in record.interventions() if is_new else ():
            self.on_latency((datetime.now(UTC) - raised.at).total_seconds())
            self._offer(record.pod, raised)
        logged: list[News] = [*(record.updates() if is_new else ()), *self.diffs.note(record)]
        for news in logged:
            self._offer(record.pod, news)

    async def recall_requests(self, pod: str) -> None:
        """Finds the requests for a change that were logged shortly before the pod's partition was taken up."""
        followed = await self.log.serve(pod)
        if time.monotonic() - followed.since < HELD_SECONDS and followed not in self._recalled:
            self._recalled.add(followed)
            kafka = self.backend.kafka
            start = max(followed.start - RECALLED_RECORDS, 0)
            async for _, value in kafka.read(EVENTS, kafka.partition_of(pod), start, followed.start):
                with suppress(Undecodable):
                    self.diffs.note(decode(value, Record))

    def close(self) -> None:
        self.closed = True
        self.changes.close()
        self.neighbourhoods.close()
        for queues in self.listeners.values():
            for queue in queues:
                queue.put_nowait(None)

    def _cut_off(self, record: Record) -> None:
        """A stream checks its token before it sends anything. This ends it even if it has nothing to send."""
        for event in record.events:
            if isinstance(event, DeviceRevoked) and not record.replay:
                for queue, device in self.listeners.get(record.pod, {}).items():
                    if device == event.device:
                        queue.put_nowait(None)

    def _offer(self, pod: str, news: News) -> None:
        for queue in self.listeners.get(pod, ()):
            # A listener this far behind finds the open ones in Mongo instead.
            if queue.qsize() < MAX_BACKLOG:
                queue.put_nowait(news)

    async def _is_muted(self, raised: Intervention, device: Device) -> bool:
        """The decide stage answers for those whom it concerns. A bystander's mutes are in Mongo."""
        if raised.is_meant_for(device.member):
            return device.member in raised.muted
        return is_muted(raised, device.member, await pods.mutes(self.backend.db, device.pod, device.member))

    async def stream(self, device: Device, token: str, with_updates: bool = False) -> AsyncGenerator[bytes, None]:
        """The open interventions, then new ones. Ends when the token is revoked, before anything more is sent."""
        queue: asyncio.Queue[News | None] = asyncio.Queue()
        self.listeners[device.pod][queue] = device.id
        sent: set[str] = set()
        live: News | None = None
        patience = 0.25
        looked = -1
        looked_at = 0.0
        db = self.backend.db
        try:
            while True:
                found: list[News] = [live] if live else []
                is_due = patience < KEEP_ALIVE_SECONDS or time.monotonic() - looked_at >= RECHECK_SECONDS
                # What was published just before this stream began may not have been stored yet, and a card that comes
                # out again is not published at all.
                if not live and (is_due or self.changes.cards.get(device.pod, -1) > looked):
                    looked = await neighbours.position(db, device.pod) or -1
                    looked_at = time.monotonic()
                    found += await pods.open_interventions(db, device.pod, device.member)
                    found += await pods.updates(db, device.pod, device.member) if with_updates else []
                if (found or is_due) and not await self.backend.access.authenticate(token):
                    return
                for news in found:
                    name, id_, is_theirs = _addressed(news, device.member)
                    if isinstance(live, Intervention) and await self._is_muted(live, device):
                        continue
                    if id_ not in sent and is_theirs and (with_updates or isinstance(news, Intervention)):
                        sent.add(id_)
                        yield server_sent(name, news, id_)
                try:
                    if (live := await asyncio.wait_for(queue.get(), patience)) is None:
                        return
                except TimeoutError:
                    live = None
                    patience = min(2 * patience, KEEP_ALIVE_SECONDS)
                    yield KEEP_ALIVE
        except PyMongoError:
            # The status line has gone out already. The client reconnects, and is told then.
            return
        finally:
            del self.listeners[device.pod][queue]


def _addressed(news: News, member: str) -> tuple[str, str, bool]:
    """The event's name and id, and whether this member may see it."""
    match news:
        case Intervention():
            return "intervention", news.id, is_for(news, member)
        case Update():
            return "update", news.key, updates.is_for(news, member)
        case DiffRequested():
            return "diff_request", news.request, news.author == member
