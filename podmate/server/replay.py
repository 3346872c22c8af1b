"""Plays a recording through the real topics into a new pod."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from aiokafka import TopicPartition

from podmate.server.backend import Backend, eventually
from podmate.server.recording import Recording
from podmate.server.replay_runs import playing
from projections.queries import pods
from schemas.codec import decode
from schemas.domain.collisions import Intervention
from schemas.errors import PodmateError, Undecodable
from schemas.events import InterventionRaised
from schemas.signals import Replayed
from schemas.topics import INTERVENTIONS

PATIENCE_SECONDS = 30
STALLED = "The replay is in Kafka but has not come out: check that the workers are running, and `podmate.rejected`."


class Timing(NamedTuple):
    """A speed of 0 does not wait at all. `max_gap` is the longest wait, in seconds."""

    speed: float
    max_gap: float


def taken(pod: str) -> PodmateError:
    return PodmateError(f"The pod {pod} exists, and a replay needs a new one: choose another name with --pod.")


async def replay(
    backend: Backend,
    recording: Recording,
    pod: str,
    pace: Timing,
    on_created: Callable[[], Awaitable[None]],
    show: Callable[[Intervention], None],
) -> int:
    """Returns the number of interventions, once all have come out of their topic and Mongo has the whole pod."""
    run = secrets.token_hex(8)
    async with playing(backend, pod, run):
        return await _play(backend, recording, pod, run, pace, on_created, show)


async def _play(
    backend: Backend,
    recording: Recording,
    pod: str,
    run: str,
    pace: Timing,
    on_created: Callable[[], Awaitable[None]],
    show: Callable[[Intervention], None],
) -> int:
    expected = set[str]()
    seen = set[str]()
    kafka = backend.kafka
    start = await kafka.end(INTERVENTIONS, kafka.partition_of(pod))
    listener = asyncio.create_task(_listen(backend, pod, start, seen, show))
    try:
        previous = None
        due = time.monotonic()
        for entry in recording.entries():
            if previous and pace.speed:
                due += min(max((entry.at - previous).total_seconds(), 0) / pace.speed, pace.max_gap)
                await asyncio.sleep(due - time.monotonic())
            position = await kafka.signal(pod, Replayed(run, entry.events))
            expected.update(event.intervention for event in entry.events if isinstance(event, InterventionRaised))
            if entry.events:
                last = position
            if previous is None:
                created = await eventually(lambda: pods.pod(backend.db, pod), PATIENCE_SECONDS)
                if not created or created["replay"] != run:
                    raise taken(pod) if created else PodmateError(STALLED)
                await on_created()
                due = time.monotonic()
            previous = entry.at
        await _drained(backend, pod, last, lambda: len(seen), len(expected))
    finally:
        listener.cancel()
        with suppress(asyncio.CancelledError):
            await listener
    return len(seen)


async def _listen(backend: Backend, pod: str, start: int, seen: set[str], show: Callable[[Intervention], None]) -> None:
    where = TopicPartition(INTERVENTIONS, backend.kafka.partition_of(pod))
    async with backend.kafka.consumer(fetch_max_wait_ms=100) as consumer:
        consumer.assign([where])
        consumer.seek(where, start)
        async for message in consumer:
            with suppress(Undecodable):
                intervention = decode(message.value, Intervention)
                if intervention.pod == pod and intervention.id not in seen:
                    seen.add(intervention.id)
                    show(intervention)


async def _drained(backend: Backend, pod: str, last: int, shown: Callable[[], int], expected: int) -> None:
    """Waits for as long as there is progress."""
    progress = (-1, -1)
    deadline = 0.0
    while progress[0] < last or progress[1] < expected:
        now = (await pods.pod(backend.db, pod) or {}).get("position", -1), shown()
        if now != progress:
            progress = now
            deadline = time.monotonic() + PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            raise PodmateError(STALLED)
        await asyncio.sleep(0.03)
