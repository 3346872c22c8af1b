"""Kafka and Mongo alone, and single processes of a deployment on them."""

import asyncio
import secrets
import signal
import time
from contextlib import contextmanager

import psutil

from podmate.server.backend import connect
from podmate.server.local.stores import prepare
from podmate.server.local.supervisor import Supervisor
from podmate.settings import SELF
from schemas.http.joining import JoinRequest
from schemas.topics import Message
from streams.kafka.client import Kafka
from tests.support.commands import Background, wait_for

PATIENCE_SECONDS = 1_800


class Stores:
    def __init__(self, folder, addresses):
        self.folder, self.addresses, self.running = folder, addresses, []

    def run(self, job):
        async def connected():
            async with connect(self.addresses) as backend:
                return await job(backend)

        return asyncio.run(connected())

    def spawn(self, *command):
        """With a data folder of its own, as on another machine."""
        data = self.folder / secrets.token_hex(4)
        data.mkdir()
        env = self.addresses.environment() | {"PODMATE_DATA": str(data), "PODMATE_READY_FILE": str(data / "ready")}
        self.running.append(Background(self.folder, *command, env=env))
        return self.running[-1], data / "ready"

    def start(self, *arguments, program=SELF):
        started, ready = self.spawn(*program, *arguments)
        wait_for(lambda: ready.exists() or started.process.poll() is not None, PATIENCE_SECONDS)
        assert ready.exists(), started.err
        return started


@contextmanager
def stores(folder, partitions):
    async def create_topics():
        async with Kafka.connect(addresses.kafka, addresses.kafka_login, partitions):
            pass

    children, addresses = prepare(folder)
    supervisor, made = Supervisor(folder / "logs", lambda _: None), Stores(folder, addresses)
    try:
        supervisor.start(children)
        asyncio.run(create_topics())
        yield made
    finally:
        for started in made.running:
            started.stop(signal.SIGKILL)
        supervisor.stop()


async def send_by_pod(kafka, topic, values):
    """Pairs of a pod and a value, as fast as they go."""
    batches = {}
    for pod, value in values:
        batch = batches.setdefault(partition := kafka.partition_of(pod), [])
        batch.append(Message(pod.encode(), value))
        if len(batch) == 1_000:
            await kafka.send_all(topic, partition, batches.pop(partition))
    for partition, batch in batches.items():
        await kafka.send_all(topic, partition, batch)


async def token_for(backend, pod, member):
    code = (await backend.access.invite(pod, member)).partition("#")[2]
    return (await backend.access.redeem(JoinRequest(code, "benchmark"))).token


def cpu_seconds(pid):
    """With that of a match worker's reader of screens."""
    process = psutil.Process(pid)
    own = (process, *(child for child in process.children() if "streams.vision.ocr.apart" in child.cmdline()))
    return sum(sum(one.cpu_times()[:2]) for one in own)


@contextmanager
def spent(server):
    pids = {name: process.pid for name, process in server.processes().items()}
    started, before = time.perf_counter(), {name: cpu_seconds(pid) for name, pid in pids.items()}
    yield
    shares = {name: (cpu_seconds(pid) - before[name]) / (time.perf_counter() - started) for name, pid in pids.items()}
    each = ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
    print(f"The server used {sum(shares.values()):.1%} of a core: {each}")
