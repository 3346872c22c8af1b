"""What a long log costs: a rebuild, a failover, and a request for the graph."""

import signal
import time
from datetime import UTC, datetime
from itertools import islice

import httpx
import psutil
from aiokafka import TopicPartition

from benchmarks.support.days import Days
from benchmarks.support.material import compare, show
from benchmarks.support.stores import PATIENCE_SECONDS, send_by_pod, stores, token_for
from benchmarks.support.teams import desks, working
from podmate.server.backend import eventually
from podmate.settings import SELF
from schemas.codec import encode, parse
from schemas.signals import Invited
from schemas.topics import EVENTS, SESSION_SECONDS, SIGNALS

FAILOVERS = 3
SINCE_SNAPSHOT = 2_000
"""Signals, which make a little fewer records than the next snapshot needs: the worst case for whoever takes over."""


def write(made, days, events):
    """Until the log holds that many. One pod has a single day, and the other has all the rest."""

    def records():
        yield from days.day("day") if not days.events else ()
        while days.events < events:
            yield from days.day("year")

    made.run(lambda backend: send_by_pod(backend.kafka, EVENTS, records()))


def history(folder, repo):
    days = Days()
    with stores(folder, partitions=1) as made:
        for events in (100_000, 1_000_000):
            write(made, days, events)
            baseline = made.run(consume)
            seconds, memory, documents = rebuild(made)
            print(f"Rebuild from {days.events:,} events: {seconds:.0f} s, at most {memory >> 20} MB, {documents}")
            print(f"  consuming and parsing them: {baseline:.1f} s")
            compare([seconds], [baseline])
        graphs(made)


async def consume(backend):
    where, started = TopicPartition(EVENTS, 0), time.perf_counter()
    end = await backend.kafka.end(EVENTS, 0)
    async with backend.kafka.consumer() as consumer:
        consumer.assign([where])
        while await consumer.position(where) < end:
            for message in (await consumer.getmany(timeout_ms=1000)).get(where, ()):
                parse(message.value)
    return time.perf_counter() - started


def rebuild(made):
    made.run(lambda backend: backend.db.client.drop_database(backend.db))
    started, (running, _), memory = time.perf_counter(), made.spawn(*SELF, "rebuild"), 0
    while running.process.poll() is None:
        memory = max(memory, psutil.Process(running.process.pid).memory_info().rss)
        time.sleep(0.1)
    assert running.process.returncode == 0, running.err
    return time.perf_counter() - started, memory, (running.out + running.err).strip()


def graphs(made):
    made.start("serve", "--port=0")
    url, taken = made.run(lambda backend: backend.access.gateway()).url, {"year": [], "day": []}
    tokens = {pod: made.run(lambda backend, pod=pod: token_for(backend, pod, "member0")) for pod in taken}
    with httpx.Client(base_url=url, trust_env=False) as client:
        for _ in range(200):
            for pod, times in taken.items():
                started = time.perf_counter()
                drawn = client.get("/v1/graph", headers={"Authorization": f"Bearer {tokens[pod]}"}).raise_for_status()
                times.append(time.perf_counter() - started)
                assert drawn.json()["nodes"]
    show("Graph request for a pod with a year of history", taken["year"])
    show("  with a day", taken["day"])
    compare(taken["year"], taken["day"])


def failover(folder, repo):
    """From kill -9 of the partition's worker until a waiting signal is in the log. No two workers share a disk."""
    taken = {}
    for events in (10_000, 1_000_000):
        (folder / str(events)).mkdir()
        with stores(folder / str(events), partitions=1) as made:
            write(made, days := Days(), events)
            started, owner = time.perf_counter(), made.start("worker", "decide")
            print(f"A start with no snapshot, on {days.events:,} events: {time.perf_counter() - started:.0f} s")
            made.run(keep_busy)
            taken[events] = list(islice(takeovers(made, owner), FAILOVERS))
    show("Failover with 1,000,000 events", taken[1_000_000])
    show("  with 10,000", taken[10_000])
    compare(taken[1_000_000], taken[10_000])


def takeovers(made, owner):
    for turn in range(10 * FAILOVERS):
        standby = made.start("worker", "decide")
        # The rebalance that let it in has to be over.
        time.sleep(5)
        made.run(lambda backend, turn=turn: answered(backend, f"before{turn}"))
        owner.stop(signal.SIGKILL)
        seconds, owner = made.run(lambda backend, turn=turn: answered(backend, f"after{turn}")), standby
        # That rebalance may have moved the partition, and then there was no dead worker for the broker to wait out.
        if seconds > SESSION_SECONDS / 2:
            yield seconds
    raise AssertionError("the workers that were killed did not have the partition")


async def keep_busy(backend):
    made = working(desks("busy"), SINCE_SNAPSHOT, 0, datetime.now(UTC))
    await send_by_pod(backend.kafka, SIGNALS, ((one.pod, encode(one)) for one, _ in made))
    await answered(backend, "busy")


async def answered(backend, member):
    kafka, started = backend.kafka, time.perf_counter()
    start = await kafka.end(EVENTS, 0)
    await kafka.signal("probe", Invited(member))

    async def logged():
        return [value async for _, value in kafka.read(EVENTS, 0, start) if f'"member":"{member}"'.encode() in value]

    assert await eventually(logged, PATIENCE_SECONDS)
    return time.perf_counter() - started
