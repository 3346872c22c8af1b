"""A deployment of real processes on loopback, under the product's own supervisor. Only these are ever signalled."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment
from aiokafka.errors import KafkaError

from podmate.server.local import ports, stores
from podmate.server.local.supervisor import Child, Supervisor
from podmate.settings import SELF
from streams.kafka.security import security_for
from tests.faults.plan import STAGES

ROOT = Path(__file__).parents[2]
PARTITIONS = 8
PATIENCE_SECONDS = 240


class Stuck(Exception):
    """The deployment did not get somewhere in time, which is a violation like any other."""


async def until(look, what, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (found := await look()):
        if time.monotonic() > deadline:
            raise Stuck(f"waited {seconds} s for {what}")
        await asyncio.sleep(0.25)
    return found


class Cluster:
    stages = STAGES

    def __init__(self, data, source):
        self.data, self.source, self.children, self.numbers = data, source, [], count(1)
        self.supervisor = Supervisor(data / "logs", lambda _: None)
        self.urls, self.exits, self._cpu = [], Counter(), {}

    def start_stores(self):
        self.children, self.addresses = self._prepare_stores()
        self.env = self.addresses.environment() | {
            "PYTHONPATH": str(self.source),
            "PODMATE_DATA": str(self.data),
            "PODMATE_PARTITIONS": str(PARTITIONS),
            "PODMATE_MODEL": "none",
        }
        self.supervisor.start(self.children)

    def start_services(self):
        port = ports.free_port(self.data / "gateway-port")
        self.urls.append(f"http://{ports.LOOPBACK}:{port}")
        self._add("gateway", "serve", f"--port={port}")
        for stage in 2 * self.stages:
            self.add_worker(stage)

    def add_worker(self, stage):
        return self._add(f"{stage}-{next(self.numbers)}", "worker", stage)

    def named(self, target):
        return [child for child in self.children if child.name.partition("-")[0] == target]

    async def victim(self, target, random):
        return random.choice(self.named(target))

    def hold_down(self, child):
        child.restart_at = math.inf

    def bring_back(self, child):
        self._ready_file(child.name).unlink(missing_ok=True)
        child.restart_at = 0

    async def tend(self):
        """A process that exits by itself is started again, as in any deployment."""
        for turn in count():
            if turn % 10 == 0:
                self._note_cpu()
            for child in self.children:
                if child.process and child.process.poll() is not None:
                    self._ready_file(child.name).unlink(missing_ok=True)
                    self.exits[child.name.partition("-")[0]] += child.restart_at is None
            self.supervisor.tend()
            await asyncio.sleep(0.1)

    async def ready(self, children):
        async def look():
            return all(one.process and one.process.poll() is None and one.is_ready() for one in children)

        await until(look, f"{', '.join(child.name for child in children)} to be ready")

    async def whole(self):
        await self.ready(self.children)

    def cpu_seconds(self):
        """By kind of process. Of one that has ended, up to its last second is missing."""
        self._note_cpu()
        total = Counter(load=time.process_time())
        for (kind, _), seconds in self._cpu.items():
            total[kind] += seconds
        return {kind: round(seconds) for kind, seconds in total.items()}

    async def owners(self, stage):
        """The group's members by Kafka's own account, once they have shared out every partition."""
        login = security_for(self.addresses.kafka_login).options()
        admin = AIOKafkaAdminClient(bootstrap_servers=self.addresses.kafka, request_timeout_ms=5000, **login)
        try:
            with suppress(KafkaError, OSError, TimeoutError):
                await admin.start()
                (response,) = await admin.describe_consumer_groups([f"podmate-{stage}"])
                _, _, state, _, _, members, *_ = response.groups[0]
                if state == "Stable":
                    shares = {one[0]: ConsumerProtocolMemberAssignment.decode(one[-1]).partitions() for one in members}
                    if all(shares.values()) and sum(map(len, shares.values())) == PARTITIONS:
                        return set(shares)
            return set()
        finally:
            await admin.close()

    def stop(self):
        """The data is of no more use, and a paused process would not hear anything gentler."""
        for child in self.children:
            if child.process:
                child.process.kill()
        self.supervisor.stop()

    def _ready_file(self, name):
        return self.data / "logs" / f"{name}.ready"

    def _note_cpu(self):
        for child in self.children:
            if child.process and child.process.poll() is None:
                with suppress(psutil.Error):
                    used = psutil.Process(child.process.pid).cpu_times()
                    self._cpu[child.name.partition("-")[0], child.process] = used.user + used.system

    def _prepare_stores(self):
        return stores.prepare(self.data)

    def _place(self, name):
        """What goes before that process's command, and its data folder."""
        return (), self.data

    def _add(self, name, *command):
        ready, (inside, data) = self._ready_file(name), self._place(name)
        env = self.env | {"PODMATE_READY_FILE": str(ready), "PODMATE_DATA": str(data)}
        self.children.append(Child(name, [*inside, *SELF, *command], data, env, ready.exists, restart_at=0))
        return self.children[-1]
