"""What a long log costs: a rebuild, a failover, and a request for the graph."""

import os
import signal
import time
from contextlib import suppress
from datetime import UTC, datetime
from itertools import cycle, islice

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

PARTITIONS = 8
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


def write_spread(made, days, events):
    """A pod in each partition, a day each in turn."""

    def records(kafka):
        pods = {kafka.partition_of(pod := f"pod{n}"): pod for n in range(100 * PARTITIONS)}
        for partition, pod in cycle(pods.items()):
            if days.events >= events:
                return
            yield from days.day(pod, partition)

    made.run(lambda backend: send_by_pod(backend.kafka, EVENTS, records(backend.kafka)))


def history(folder, repo):
    days = Days()
    with stores(folder, partitions=1) as made:
        for events in (100_000, 1_000_000):
            write(made, days, events)
            rebuild(made, f"Rebuild from {days.events:,} events", made.run(consume))
        graphs(made)
    days = Days()
    (folder / "spread").mkdir()
    with stores(folder / "spread", PARTITIONS) as made:
        write_spread(made, days, 1_000_000)
        baseline = made.run(consume)
        label = f"Rebuild from {days.events:,} events in {PARTITIONS} partitions"
        rebuild(made, f"{label}, with --processes 1", baseline, "--processes=1")
        rebuild(made, f"{label}, with a process for each core", baseline)


async def consume(backend):
    """The seconds on the clock, and those of CPU."""
    started, cpu = time.perf_counter(), time.process_time()
    ends = {TopicPartition(EVENTS, n): end for n, end in enumerate(await backend.kafka.ends(EVENTS))}
    async with backend.kafka.consumer() as consumer:
        consumer.assign([*ends])
        while any([await consumer.position(where) < end for where, end in ends.items()]):
            for messages in (await consumer.getmany(timeout_ms=1000)).values():
                for message in messages:
                    parse(message.value)
    return time.perf_counter() - started, time.process_time() - cpu


def rebuild(made, label, baseline, *options):
    made.run(lambda backend: backend.db.client.drop_database(backend.db))
    started, cpu, memory = time.perf_counter(), sum(os.times()[2:4]), {}
    running, _ = made.spawn(*SELF, "rebuild", *options)
    command = psutil.Process(running.process.pid)
    while running.process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for one in (command, *command.children()):
                memory[one.pid] = max(memory.get(one.pid, 0), one.memory_info().rss)
        time.sleep(0.2)
    assert running.process.returncode == 0, running.err
    seconds, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - cpu
    sizes = " + ".join(str(size >> 20) for size in memory.values())
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of CPU, at most {sizes} MB. {(running.out + running.err).strip()}")
    print(f"  consuming and parsing them: {baseline[0]:.1f} s, {baseline[1]:.1f} s of CPU")
    print(f"  {seconds / baseline[0]:.2f} times the baseline, and {cpu / baseline[1]:.2f} times its CPU")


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
