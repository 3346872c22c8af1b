"""How many signals a decide worker gets through for each second of CPU, beside a Faust agent that only forwards."""

import asyncio
import sys
import time
from datetime import UTC, datetime

from benchmarks.support.forwarder import TARGET
from benchmarks.support.stores import cpu_seconds, send_by_pod, stores
from benchmarks.support.teams import desks, working
from schemas.codec import encode, parse
from schemas.environment import PARTITIONS
from schemas.signals import Invited
from schemas.topics import EVENTS, SIGNALS
from tests.support.bench import signal

SIGNALS_SENT = 20_000


def throughput(folder, repo):
    """Fifty pods of ten. Both workers get the same signals at once, and each is timed until it has written its last."""
    everyone = [desk for n in range(50) for desk in desks(f"pod{n}")]
    made = working(everyone, SIGNALS_SENT, seconds_apart=0.03, start=datetime.now(UTC))
    values = [(one.pod, encode(one)) for one, _ in made]
    # Each pod ends on a signal that is sure to be logged, which shows that the rest has been decided.
    values += [(pod, encode(signal(Invited("last"), pod))) for pod in dict(values)]

    async def measure(backend):
        kafka, began = backend.kafka, time.perf_counter()
        before = {topic: cpu_seconds(worker.process.pid) for topic, worker in workers.items()}
        await send_by_pod(kafka, SIGNALS, values)
        taken = {}
        while left := workers.keys() - taken.keys():
            for topic in left:
                if await is_done(kafka, topic):
                    taken[topic] = cpu_seconds(workers[topic].process.pid) - before[topic], time.perf_counter() - began
            await asyncio.sleep(0.2)
        return taken

    async def is_done(kafka, topic):
        if topic == TARGET:
            return sum(await kafka.ends(TARGET)) >= len(values)
        for partition, (end, sent) in enumerate(zip(await kafka.ends(EVENTS), await kafka.ends(SIGNALS), strict=True)):
            last = [parse(value) async for _, value in kafka.read(EVENTS, partition, max(end - 1, 0), end)]
            if sent and (not last or last[0]["position"] < sent - 1):
                return False
        return True

    with stores(folder, int(PARTITIONS.default)) as made:
        forwarder = made.start("-m", "benchmarks.support.forwarder", program=[sys.executable])
        workers = {EVENTS: made.start("worker", "decide"), TARGET: forwarder}
        taken = made.run(measure)
    (ours, our_seconds), (theirs, their_seconds) = taken[EVENTS], taken[TARGET]
    size = sum(len(value) for _, value in values) / (count := len(values))
    print(f"Signals of {size:,.0f} bytes decided: {count / ours:,.0f} for each CPU-second, in {our_seconds:.0f} s")
    print(f"  only forwarded, awaiting each: {count / theirs:,.0f}, in {their_seconds:.0f} s")
    print(f"  {theirs / ours:.2f} times as many")
