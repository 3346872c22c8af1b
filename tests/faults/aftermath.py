"""After healing: waits for the lag to drain, and gathers the evidence."""

import time
from collections import Counter
from contextlib import suppress

from podmate.server.health import read_health
from podmate.settings import SELF
from streams.kafka.client import KafkaUnavailable
from tests.faults import probes, strikes
from tests.faults.checks import EVENTS, TOPICS
from tests.faults.cluster import PARTITIONS, Stuck, until

STILL_SECONDS = 90
DRAIN_SECONDS = 900


class Aftermath:
    def __init__(self, cluster, load, evidence):
        self.cluster, self.load, self.evidence = cluster, load, evidence
        self.kafka, self.db, self.read = load.kafka, load.backend.db, Counter()

    async def drain(self):
        """Every timer has fired, and a conflict sent after that has come out of each partition, and reached Mongo."""
        evidence = self.evidence
        await self._until(lambda: evidence.model.is_at_rest, "the timers to close every settled episode")
        last = set(await probes.conflicts(self.load))
        await self._until(
            lambda: last <= {card["pod"] for card in evidence.published().values()},
            "the last interventions to be published",
        )
        await self._until(
            lambda: self.cursors == {str(n): self.read[EVENTS, n] for n in range(PARTITIONS)},
            "the projections to reach the end of the log",
        )
        for stage in self.cluster.stages:
            await until(lambda stage=stage: self._has_caught_up(stage), f"{stage} to have no lag", STILL_SECONDS)

    async def gather(self):
        evidence, access = self.evidence, self.load.backend.access
        # Whatever is still not shown or delivered then is for the checks to name.
        with suppress(Stuck):
            await self._until(lambda: not evidence.unshown(), "the open interventions to be shown")
        with suppress(Stuck):
            await self._until(lambda: not evidence.undelivered(), "the webhooks to be delivered")
        evidence.lost_tokens = sum([not await access.authenticate(token) for token in self.load.tokens])
        # They would fill the empty database too, and the rebuild has to stand alone.
        for worker in self.cluster.named("project"):
            await strikes.retire(self.cluster, worker)
        evidence.live = await self._dump()
        await self.db.client.drop_database(self.db)
        await strikes.run_command(self.cluster, *SELF, "rebuild")
        evidence.rebuilt = await self._dump()

    async def _has_caught_up(self, stage):
        """The only word on the stages that leave nothing for the model to check."""
        with suppress(KafkaUnavailable):
            return not (await read_health(self.load.backend)).lag[stage]

    async def _until(self, is_done, what):
        """A slow machine gets its time, for as long as something moves."""
        before, moved_at = None, time.monotonic()

        async def look():
            nonlocal before, moved_at
            with suppress(KafkaUnavailable):
                await self._read_on()
                if is_done():
                    return True
                if (now := (self.read.total(), self.cursors, len(self.evidence.delivered))) != before:
                    before, moved_at = now, time.monotonic()
            if time.monotonic() - moved_at > STILL_SECONDS:
                raise Stuck(f"nothing moved for {STILL_SECONDS} s, while waiting for {what}")
            return False

        await until(look, what, DRAIN_SECONDS)

    async def _read_on(self):
        self.cursors = {cursor["_id"]: cursor["log_offset"] async for cursor in self.db.cursors.find()}
        for topic in TOPICS:
            for partition in range(PARTITIONS):
                async for offset, value in self.kafka.read(topic, partition, self.read[topic, partition]):
                    self.evidence.add(topic, partition, offset, value)
                    self.read[topic, partition] = offset + 1

    async def _dump(self):
        names = await self.db.list_collection_names()
        return {name: {document["_id"]: document async for document in self.db[name].find()} for name in names}
