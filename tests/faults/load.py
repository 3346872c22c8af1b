"""Laptops that keep editing a few shared files, and the receipts for all that was sent."""

import asyncio
from collections import Counter, deque
from contextlib import suppress
from datetime import UTC, datetime
from random import Random

import httpx
from msgspec.structs import replace

from schemas import signals
from schemas.codec import encode
from schemas.topics import SIGNALS
from streams.kafka.client import KafkaUnavailable
from tests.faults.checks import gist
from tests.faults.cluster import Stuck
from tests.support.given import edit, hashed, report

PODS = 50
MEMBERS = ("ann", "ben", "cy")
SETTLE_SECONDS = 2
PATHS = tuple(f"src/{name}.py" for name in ("api", "cart", "login", "search", "store", "tax"))
LINES = (10, 20, 30, 40)


def value_of(pod, body):
    return encode(signals.Signal(pod=pod, at=datetime.now(UTC), body=body))


class Laptop:
    """With a token it reports through the gateway, and otherwise straight to Kafka."""

    def __init__(self, seed, pod, member):
        self.random, self.pod, self.member = Random(f"{seed}/{pod}/{member}"), pod, member
        self.device, self.token, self.seq, self.files = hashed(member), None, 0, {}

    def next_report(self):
        self.seq += 1
        path, line, roll = self.random.choice(PATHS), self.random.choice(LINES), self.random.random()
        if roll < 0.02:
            self.files = {}
        elif roll < 0.6:
            self.files.pop(path, None)
        else:
            # Two lines to a function and few texts, so that every severity comes about, and equal edits too.
            self.files[path] = edit(line, self.random.randrange(4), path, f"function_{line > 20:d}")
        body = report(self.seq, *self.files.values())
        return signals.Reported(self.member, self.device, replace(body, work=None) if roll < 0.02 else body)


class Load:
    def __init__(self, seed, backend, http):
        self.random, self.backend, self.kafka, self.http = Random(seed), backend, backend.kafka, http
        self.pods = [f"pod-{number}" for number in range(PODS)]
        self.laptops = [Laptop(seed, pod, member) for pod in self.pods for member in MEMBERS]
        self.tried, self.unusable, self.acknowledged, self.tokens = set(), set(), [], []
        self.recent, self.held_back, self.counts = deque(maxlen=500), deque(maxlen=500), Counter()
        self.rate, self.silent, self.busy, self.fed_to_log, self.is_over = 0, set(), set(), set(), False

    async def set_up(self):
        async def create(pod):
            for body in (*map(signals.Invited, MEMBERS), signals.Configured(settle_seconds=SETTLE_SECONDS)):
                await self.send(pod, value_of(pod, body))

        await asyncio.gather(*map(create, self.pods))
        for laptop in self.laptops[len(MEMBERS) - 1 :: len(MEMBERS)]:
            laptop.device, laptop.token = await self.join(laptop.pod, laptop.member)

    async def join(self, pod, member):
        joined = None
        # An attempt whose answer was lost may have used its invite up.
        while not joined:
            code = (await self.backend.access.invite(pod, member)).partition("#")[2]
            joined = await self._post("/v1/join", encode({"invite": code, "device_name": "laptop"}))
        self.tokens.append(joined["token"])
        return joined["device"], joined["token"]

    async def run(self):
        """Like a sidecar, a laptop has one report under way, and sends it until it is acknowledged."""
        clock, due = asyncio.get_running_loop().time, 0.0
        async with asyncio.TaskGroup() as sending:
            while not self.is_over:
                before = clock()
                await asyncio.sleep(0.05)
                idle = [one for one in self.laptops if one not in self.busy and one.pod not in self.silent]
                due = min(due + self.rate * (clock() - before), len(idle))
                for laptop in self.random.sample(idle, int(due)):
                    self.busy.add(laptop)
                    sending.create_task(self._report(laptop))
                due %= 1

    async def send(self, pod, value, partition=None):
        partition = self.kafka.partition_of(pod) if partition is None else partition
        self.tried.add(summary := gist(value))
        self.acknowledged.append((partition, await self.append(SIGNALS, partition, pod, value), summary))

    async def append(self, topic, partition, pod, value):
        while True:
            try:
                return await self.kafka.send(topic, partition, pod, value)
            except KafkaUnavailable:
                self.counts["sends repeated"] += 1
                await asyncio.sleep(0.5)

    async def _report(self, laptop):
        if laptop.random.random() < 0.03:
            self.held_back.append((laptop.pod, value_of(laptop.pod, laptop.next_report())))
        body = laptop.next_report()
        value = value_of(laptop.pod, body)
        if laptop.token:
            self.tried.add(summary := gist(value))
            answer = None
            while not answer:
                answer = await self._post("/v1/reports", encode(body.report), Authorization=f"Bearer {laptop.token}")
            self.acknowledged.append((self.kafka.partition_of(laptop.pod), answer["position"], summary))
            self.counts["signals through the gateway"] += 1
        else:
            await self.send(laptop.pod, value)
        self.recent.append((laptop.pod, value))
        self.busy.remove(laptop)

    async def _post(self, path, content, **headers):
        """The answer, or None once it is time to try again."""
        wait = 1.0
        with suppress(httpx.TransportError):
            response = await self.http.post(path, content=content, headers=headers)
            if response.is_success:
                return response.json()
            if response.status_code not in (429, 503):
                raise Stuck(f"the gateway answered {path} with {response.status_code}: {response.text[:200]}")
            wait = float(response.headers.get("Retry-After", wait))
        self.counts["sends repeated"] += 1
        await asyncio.sleep(wait)
        return None
