"""The faults that are records: each kind goes both among the signals and into the log's topic."""

import asyncio
import re
from contextlib import suppress

from schemas import signals
from schemas.topics import EVENTS
from streams.kafka.client import KafkaUnavailable
from tests.faults.checks import gist, parsed
from tests.faults.cluster import PARTITIONS, until
from tests.faults.load import value_of
from tests.support.given import edit, report, reported

BATCH = 20


async def feed(load, fault, random):
    send_signals, spoil = _KINDS[fault.target]
    await send_signals(load, random)
    for partition in random.sample(range(PARTITIONS), 3):
        value = await until(lambda at=partition: _lately_logged(load.kafka, at), "a log record to copy")
        offset = await load.append(EVENTS, partition, "fault", spoil(value))
        load.fed_to_log.add((partition, offset))


async def _lately_logged(kafka, partition):
    """One with an intervention if there is any, since that does the most harm to a reader that takes it."""
    with suppress(KafkaUnavailable):
        start = max(await kafka.end(EVENTS, partition) - 100, 0)
        values = [value async for _, value in kafka.read(EVENTS, partition, start) if parsed(value).get("v") == 1]
        return max(values, key=lambda value: b"intervention_raised" in value, default=None)


async def _again(load, random, earlier):
    async def some():
        return random.sample(list(earlier), min(BATCH, len(earlier)))

    await asyncio.gather(*(load.send(pod, value) for pod, value in await until(some, "reports to send again")))


async def _unusable(load, pod, value, partition=None):
    load.unusable.add(gist(value))
    await load.send(pod, value, partition)


def _overriding(pod, member="ann"):
    """If this were taken, none of the member's later reports would count."""
    return value_of(pod, reported(member, report(10**9, edit(10, "unusable", "src/api.py"))))


async def _malformed(load, random):
    pod = random.choice(load.pods)
    good = _overriding(pod)
    for value in (
        b"",
        b"\xff" + random.randbytes(200),
        b"[" * 500 + b"]" * 500,
        good[: random.randrange(1, len(good))],
        good.replace(b'"start":10', b'"start":"ten"'),
        good.replace(b'"reported"', b'"rumoured"'),
        _overriding(pod, "stranger"),
        _overriding("no-such-pod"),
    ):
        await _unusable(load, pod, value)
    elsewhere = (load.kafka.partition_of(pod) + 1) % PARTITIONS
    await _unusable(load, pod, value_of(pod, signals.Invited("misplaced")), elsewhere)


async def _unknown_version(load, random):
    for pod in random.sample(load.pods, 5):
        await _unusable(load, pod, _next_version(_overriding(pod)))


def _next_version(value):
    return value.replace(b'"v":1', b'"v":2', 1)


def _decided_otherwise(value):
    """As an outdated worker would write it: in the same place in the chain, but with other ids."""
    return re.sub(rb'(?<="intervention":")\w+', lambda found: found[0][::-1], value)


_KINDS = {
    "duplicate": (lambda load, random: _again(load, random, load.recent), lambda value: value),
    "late": (lambda load, random: _again(load, random, load.held_back), _decided_otherwise),
    "malformed": (_malformed, lambda value: value[: len(value) // 2]),
    "unknown-version": (_unknown_version, _next_version),
}
