"""A stage's Faust app: its settings, its one agent, and the ticks beside it."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import faust
import mode
from faust.auth import Credentials, SASLCredentials, SSLCredentials
from faust.transport.utils import DefaultSchedulingStrategy
from faust.types import TP

from schemas.errors import PodmateError
from schemas.topics import HEARTBEAT_SECONDS, LEADERS_SECONDS, SESSION_SECONDS
from streams.runtime.faust_idling import IdlingApp
from streams.runtime.stage import STOP_SECONDS, TICK_SECONDS, TICKS_PER_AUDIT, Stage

FETCHES_WAITING = 64
OFFBEAT_SECONDS = 0.03
"""A group's members beat in step, and a session lasts a whole number of beats. A survivor that asked just before a dead
member's session ran out would hear of it only a beat later."""
KNOWN_VERSION = "0.15.3"
"""Read its consumer again, beside `_WholeFetches`, `_commit_whole_fetches` and `faust_idling`, to raise this."""


class _Fetch(bytes):
    """Stands in for a message's value, and carries every offset and value of the fetch that it ends."""

    messages: list[tuple[int, bytes]]


class _WholeFetches(DefaultSchedulingStrategy):
    """Faust spends more on passing a message along than the rules do on deciding it, so it gets one for each fetch."""

    def iterate(self, records: Mapping[TP, list[Any]]) -> Iterator[tuple[TP, Any]]:
        for where, fetched in records.items():
            if fetched:
                fetch = _Fetch()
                fetch.messages = [(record.offset, record.value or b"") for record in fetched]
                yield where, replace(fetched[-1], value=fetch)


def _commit_whole_fetches(consumer: Any) -> None:
    """Faust takes the rest of a fetch for a gap, and miscounts those, so that its commits fall ever further behind.

    Fetches are acknowledged in order, so the last one says how far to commit.
    """

    async def no_gap(*_: object) -> None:
        pass

    def after_the_last(where: TP) -> int | None:
        acknowledged = consumer._acked[where]
        consumer._acked[where] = []
        consumer._acked_index[where].clear()
        return max(acknowledged) + 1 if acknowledged else None

    consumer._add_gap = no_gap
    consumer._new_offset = after_the_last


def _app_for(name: str, brokers: str, folder: Path, security: Mapping[str, Any], has_lone_broker: bool) -> faust.App:
    folder.mkdir(parents=True, exist_ok=True)
    app = IdlingApp(
        f"podmate-{name}",
        broker=[f"kafka://{broker}" for broker in brokers.split(",")],
        broker_credentials=_credentials(security),
        # Faust needs this folder, though with no tables it stays empty.
        datadir=folder,
        loop=asyncio.get_running_loop(),
        # By default Faust skips a message whose agent raises, and commits its offset.
        agent_supervisor=mode.CrashingSupervisor,
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=HEARTBEAT_SECONDS + OFFBEAT_SECONDS,
        broker_request_timeout=15,
        broker_rebalance_timeout=10,
        # The handlers find their own start, so a new group need not read the topic twice.
        consumer_auto_offset_reset="latest",
        ConsumerScheduler=_WholeFetches,
        stream_buffer_maxsize=FETCHES_WAITING,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    app.has_lone_broker = has_lone_broker
    if not has_lone_broker:
        app.conf.consumer_metadata_max_age_ms = 1000 * LEADERS_SECONDS
    return app


async def run(
    name: str,
    brokers: str,
    folder: Path,
    stage: Stage,
    on_ready: Callable[[], None],
    security: Mapping[str, Any],
    has_lone_broker: bool = False,
) -> None:
    """Runs the stage until cancelled. Raises on any failure, so that the process exits.

    `security` holds aiokafka's options for TLS and SASL.
    """
    if (installed := version("faust-streaming")) != KNOWN_VERSION:
        raise PodmateError(
            f"Podmate replaces private methods of faust-streaming {KNOWN_VERSION}, and could lose its place in "
            f"Kafka with {installed}: install faust-streaming=={KNOWN_VERSION}."
        )
    app = _app_for(name, brokers, folder, security, has_lone_broker)
    topic = app.topic(stage.source, key_serializer="raw", value_serializer="raw", internal=False)
    stage.owns = lambda partition: (
        not (app.crashed or app.rebalancing) and TP(stage.source, partition) in app.consumer.assignment()
    )

    @app.agent(topic, name=name)
    async def agent(stream: Any) -> None:
        async for event in stream.events():
            await stage.deliver_fetch(event.message.partition, event.message.value.messages)

    async def rebalanced(*_: object, **__: object) -> None:
        stage.rouse()

    app.on_partitions_assigned.connect(rebalanced)
    _commit_whole_fetches(app.consumer)
    try:
        await app.start()
        await _tick(app, stage, on_ready)
    finally:
        # Leaving the group lets the next worker take over at once, but a crashed app may never finish stopping.
        # Faust ignores cancellation while it does, so `wait_for` would wait with it.
        await asyncio.wait([asyncio.ensure_future(app.stop())], timeout=STOP_SECONDS)


async def _tick(app: faust.App, stage: Stage, on_ready: Callable[[], None]) -> None:
    for turn in count():
        if app.crashed:
            raise RuntimeError("the Faust app crashed") from app.crash_reason
        if not app.rebalancing and app.consumer_generation_id:
            owned = _assigned(app)
            for lost in stage.handlers.keys() - owned:
                del stage.handlers[lost]
            await asyncio.gather(*(stage.tick(partition, turn % TICKS_PER_AUDIT == 0) for partition in owned))
            on_ready()
        await stage.work_for(TICK_SECONDS)
        await stage.rest()


def _credentials(options: Mapping[str, Any]) -> Credentials | None:
    tls = options.get("ssl_context")
    if mechanism := options.get("sasl_mechanism"):
        username, password = options["sasl_plain_username"], options["sasl_plain_password"]
        return SASLCredentials(username=username, password=password, ssl_context=tls, mechanism=mechanism)
    return SSLCredentials(tls) if tls else None


def _assigned(app: faust.App) -> set[int]:
    return {assigned.partition for assigned in app.consumer.assignment()}
