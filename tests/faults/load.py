"""Laptops that keep editing a few shared files, and the receipts for all that was sent."""

import asyncio
import secrets
from collections import Counter, deque
from datetime import UTC, datetime
from random import Random

from msgspec.structs import replace
from pymongo.errors import PyMongoError

from schemas import signals
from schemas.codec import encode
from schemas.topics import SIGNALS, Message
from streams.kafka.client import KafkaUnavailable
from tests.faults.checks import cause_of, gist
from tests.faults.teammates import Teammate
from tests.support.given import edit, hashed, report

PODS = 50
TEAMS = 8
MEMBERS = ("ann", "ben", "cy")
SETTINGS = signals.Configured(settle_seconds=2, screen_settle_seconds=2)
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

    def next_save(self):
        """Of a file that no one else changes, which the log stores in its short form."""
        self.seq += 1
        self.files[path] = edit(10, (self.member, self.seq), path := f"src/{self.member}.py")
        return signals.Reported(self.member, self.device, report(self.seq, *self.files.values()))


class Load:
    """`shown` has the cards that a listener in each of some pods has had. `meant` is for the model.

    `saves` follow each report that goes straight to Kafka, in one batch.
    """

    def __init__(self, seed, backend, gateways, has_vision, saves):
        self.random, self.backend, self.kafka, self.gateways = Random(seed), backend, backend.kafka, gateways
        self.pods = [f"pod-{number}" for number in range(PODS)]
        self.shown = {f"team-{number}": [] for number in range(TEAMS)}
        self.teammates = [Teammate(seed, pod, member, self.shown[pod]) for pod in self.shown for member in MEMBERS]
        self.laptops = [Laptop(seed, pod, member) for pod in self.pods for member in MEMBERS]
        self.tried, self.unusable, self.acknowledged, self.tokens, self.meant = set(), set(), [], [], {}
        self.recent, self.held_back, self.counts = deque(maxlen=500), deque(maxlen=500), Counter()
        self.rate, self.silent, self.busy, self.fed_to_log, self.is_over = 0, set(), set(), set(), False
        self.has_vision, self.has_plans, self.saves = has_vision, True, saves

    async def set_up(self):
        async def create(pod):
            for body in (*map(signals.Invited, MEMBERS), SETTINGS):
                await self.send(pod, value_of(pod, body))

        async def admit(laptop):
            laptop.device, laptop.token = await self.join(laptop.pod, laptop.member)

        await asyncio.gather(*map(create, [*self.pods, *self.shown]))
        await asyncio.gather(*map(admit, self.laptops[len(MEMBERS) - 1 :: len(MEMBERS)] + self.teammates))

    async def join(self, pod, member):
        while True:
            try:
                code = (await self.backend.access.invite(pod, member)).partition("#")[2]
                break
            except PyMongoError:
                await asyncio.sleep(0.5)
        request = {"invite": code, "device_name": "laptop", "secret": secrets.token_hex(32)}
        joined = await self.gateways.ask("POST", "/v1/join", encode(request))
        self.tokens.append(joined["token"])
        return joined["device"], joined["token"]

    async def run(self):
        """Like a sidecar, a laptop has one report under way, and sends it until it is acknowledged."""
        clock, due, everyone = asyncio.get_running_loop().time, 0.0, self.laptops + self.teammates
        async with asyncio.TaskGroup() as sending:
            while not self.is_over:
                before = clock()
                await asyncio.sleep(0.05)
                idle = [one for one in everyone if one not in self.busy and one.pod not in self.silent]
                due = min(due + self.rate * (clock() - before), len(idle))
                for laptop in self.random.sample(idle, int(due)):
                    self.busy.add(laptop)
                    sending.create_task(self._report(laptop) if isinstance(laptop, Laptop) else self._act(laptop))
                due %= 1
        await asyncio.gather(*(self._act(one, one.stop_sharing()) for one in self.teammates))

    async def send(self, pod, value, partition=None):
        partition = self.kafka.partition_of(pod) if partition is None else partition
        self.tried.add(summary := gist(value))
        self.acknowledged.append((partition, await self.append(SIGNALS, partition, pod, value), summary))

    async def append(self, topic, partition, pod, value):
        return (await self._append_all(topic, partition, pod, [value]))[0]

    async def _send_saves(self, laptop):
        pod, partition = laptop.pod, self.kafka.partition_of(laptop.pod)
        values = [value_of(pod, laptop.next_save()) for _ in range(self.saves)]
        self.tried.update(summaries := [*map(gist, values)])
        offsets = await self._append_all(SIGNALS, partition, pod, values)
        self.acknowledged += [(partition, *receipt) for receipt in zip(offsets, summaries, strict=True)]
        self.counts["saves that no one else meets"] += len(values)

    async def _append_all(self, topic, partition, pod, values):
        while True:
            try:
                return await self.kafka.send_all(topic, partition, [Message(pod.encode(), one) for one in values])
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
            answer = await self.gateways.ask("POST", "/v1/reports", encode(body.report), laptop.token)
            self.acknowledged.append((self.kafka.partition_of(laptop.pod), answer["position"], summary))
            self.counts["signals through the gateway"] += 1
        else:
            await self.send(laptop.pod, value)
            if self.saves:
                await self._send_saves(laptop)
        self.recent.append((laptop.pod, value))
        self.busy.remove(laptop)

    async def _act(self, mate, step=None):
        method, path, content, body = step or mate.next_step(self.has_plans, self.has_vision)
        if is_answer := isinstance(body, signals.Answered):
            card = next(card for card in reversed(mate.cards) if card["id"] == body.intervention)
            self.meant[card["id"]] = cause_of(card)
        summary = body and gist(value_of(mate.pod, body))
        self.tried.add(summary)
        # A member can be shown a card long before Mongo has it.
        reply = await self.gateways.ask(method, path, content, mate.token, may_lack=is_answer)
        if reply and body:
            mate.hear(reply)
            if task := reply.get("task"):
                self.meant[task["id"]] = task["text"]["title"]
            self.acknowledged.append((self.kafka.partition_of(mate.pod), reply.get("position"), summary))
            self.counts["signals through the gateway"] += 1
        self.counts["pictures"] += body is None
        self.busy.discard(mate)
