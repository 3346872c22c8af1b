"""What other pods cost a gateway that serves only one."""

import asyncio
import time
from datetime import UTC, datetime
from itertools import count, islice
from threading import Event, Thread

from benchmarks.support.stores import cpu_seconds
from benchmarks.support.teams import desks, working
from connectors.gateway.client import Client
from schemas.signals import Invited
from tests.support.servers import Server, Team

SECONDS, SAVES_A_SECOND = 15, 2
"""Of each pod of ten."""


def gateway(folder, repo):
    """The other pods' signals go straight to Kafka, as they would through other gateways."""
    server = Server(folder, {"PODMATE_PARTITIONS": "", "PODMATE_MODEL": "none"}).start()
    team, stop = Team(server, folder), Event()
    token = team.api("alice").headers["Authorization"].split()[1]
    Thread(target=lambda: [*Client(server.url, token).news(stop, lambda *_: None)], daemon=True).start()

    async def measure(kafka):
        own, names = kafka.partition_of(team.pod), (f"other{n}" for n in count())
        apart = (name for name in names if kafka.partition_of(name) != own)
        beside = (name for name in names if kafka.partition_of(name) == own)
        for pods, where, chosen in (
            (0, "", apart),
            (10, " in other partitions", apart),
            (100, " in other partitions", apart),
            (10, " in its own partition", beside),
        ):
            share = await _cost(kafka, server.processes()["gateway"].pid, [*islice(chosen, pods)])
            print(f"A gateway that serves one pod, with {pods} others at work{where}: {share:.2%} of a core")

    try:
        server.with_kafka(measure)
    finally:
        stop.set()
        server.stop()


async def _cost(kafka, pid, pods):
    everyone, rate = [desk for pod in pods for desk in desks(pod)], SAVES_A_SECOND * len(pods)
    made = [one for one, _ in working(everyone, 2 * len(everyone) + SECONDS * rate, 0.01, datetime.now(UTC))]
    founding = 2 * sum(isinstance(one.body, Invited) for one in made)
    for one in made[:founding]:
        await kafka.signal(one.pod, one.body)
    await asyncio.sleep(3)
    started, before = time.perf_counter(), cpu_seconds(pid)
    for number, one in enumerate(made[founding:]):
        await asyncio.sleep(started + number / rate - time.perf_counter())
        await kafka.signal(one.pod, one.body)
    await asyncio.sleep(started + SECONDS - time.perf_counter())
    return (cpu_seconds(pid) - before) / (time.perf_counter() - started)
