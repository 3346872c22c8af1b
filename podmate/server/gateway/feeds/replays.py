"""Each replay's timeline, and its snapshot at any step. Viewers share the work, and each keeps their own place."""

import asyncio

from podmate.server.backend import Backend
from podmate.server.gateway.feeds.replay_log import ReplayLog
from podmate.server.replay_runs import run_of
from projections.folds.fold import POSITION
from projections.folds.records import Document
from projections.past import Past
from schemas.http.replays import Timeline
from schemas.log import Cursor

LOGS_KEPT = 4
SNAPSHOT_BYTES_KEPT = 32 * 2**20


class Replays:
    """Does one thing at a time, so that any number of viewers leave the gateway and Mongo to the live pods."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._past = Past(backend.access.db)
        self._turn = asyncio.Lock()
        self._logs = dict[str, ReplayLog]()
        self._snapshots = dict[tuple[str, int, str], bytes]()

    async def timeline(self, pod: Document) -> Timeline:
        # The state comes first, so that "ended" is never said of fewer than all the steps.
        run = await run_of(self._backend.access.db, pod["_id"], pod["replay"])
        now = await self._backend.db.pods.find_one({"_id": pod["_id"]}) or pod
        async with self._turn:
            log = await self._log(now)
            return Timeline(run.state, log.seconds(), log.is_cut)

    async def snapshot(self, pod: Document, step: int, member: str) -> bytes | None:
        """As JSON, or None if there is no such step."""
        async with self._turn:
            log = await self._log(pod)
            if step >= len(log):
                return None
            count, offset = log.end_of(step)
            key = pod["replay"], count, member
            if (found := self._snapshots.pop(key, None)) is None:
                documents = await asyncio.to_thread(log.documents, count)
                found = await self._past.snapshot(documents, pod["_id"], offset, member)
            self._snapshots[key] = found
            while sum(map(len, self._snapshots.values())) > SNAPSHOT_BYTES_KEPT:
                del self._snapshots[next(iter(self._snapshots))]
            return found

    async def _log(self, pod: Document) -> ReplayLog:
        log = self._logs.pop(pod["replay"], None)
        if log is None:
            log = await self._opened(pod)
        self._logs[pod["replay"]] = log
        if len(self._logs) > LOGS_KEPT:
            del self._logs[next(iter(self._logs))]
        await log.read(self._backend.kafka, pod[POSITION])
        return log

    async def _opened(self, pod: Document) -> ReplayLog:
        run = await run_of(self._backend.access.db, pod["_id"], pod["replay"])
        log = ReplayLog(pod["_id"], run.start)
        await log.read(self._backend.kafka, pod[POSITION])
        # After an erasure, no record follows from the noted head.
        return log if len(log) else ReplayLog(pod["_id"], Cursor())
