"""Tells when what Mongo shows of a pod is behind what the gateway has accepted, so that it is not taken for clear."""

import asyncio
from collections import defaultdict, deque
from datetime import UTC, datetime, timedelta

from podmate.server.backend import Backend
from podmate.server.gateway.feeds.log_reader import LogReader
from projections.folds.fold import POSITION
from projections.mongo import failures
from schemas.http.presence import Behind
from schemas.topics import SIGNALS
from streams.kafka.client import KafkaUnavailable

LATE_AFTER = timedelta(seconds=10)
PROBE_SECONDS = 3


class _Trail:
    """Rising offsets with their times, about one a second."""

    def __init__(self) -> None:
        self._marks = deque[tuple[int, datetime]]()

    def note(self, offset: int, at: datetime) -> None:
        if len(self._marks) > 1 and at - self._marks[-2][1] < LATE_AFTER / 10:
            self._marks.pop()
        self._marks.append((offset, at))
        while len(self._marks) > 1 and at - self._marks[1][1] > LATE_AFTER:
            self._marks.popleft()

    def overdue(self) -> int:
        since = datetime.now(UTC) - LATE_AFTER
        return max((offset for offset, at in self._marks if at < since), default=-1)


class Lag:
    """`accepted` has the positions of each pod's reports, and `logged` the offsets of its records."""

    def __init__(self, backend: Backend, log: LogReader) -> None:
        self._backend = backend
        self._log = log
        self.accepted = defaultdict[str, _Trail](_Trail)
        self.logged = defaultdict[str, _Trail](_Trail)
        self._kafka_answers = True

    async def watch_kafka(self) -> None:
        """While Kafka hangs nothing is accepted, so nothing would ever be overdue."""
        while True:
            await asyncio.sleep(PROBE_SECONDS)
            try:
                if self._log.followed or not self._kafka_answers:
                    await self._backend.kafka.ends(SIGNALS)
                self._kafka_answers = True
            except KafkaUnavailable:
                self._kafka_answers = False

    async def of(self, pod_id: str) -> Behind | None:
        backend = self._backend
        if await failures.has_failed(backend.db, pod_id):
            return "failed"
        if not self._kafka_answers:
            return "late"
        await self._log.catch_up(pod_id)
        shown = await backend.db.pods.find_one({"_id": pod_id}, {POSITION: 1, "position": 1}) or {}
        if shown.get(POSITION, -1) < self.logged[pod_id].overdue():
            return "late"
        if shown.get("position", -1) >= (accepted := self.accepted[pod_id].overdue()):
            return None
        # A heartbeat leaves no record, so only the decide stage knows that it has had that one.
        stage = await backend.access.db.stages.find_one({"_id": "decide"}) or {}
        reached = stage.get("positions", {}).get(str(backend.kafka.partition_of(pod_id)), 0)
        return None if reached > accepted else "late"
