"""Runs one stage as its own Faust app, handing each partition's messages over in order and exactly from its position.

Faust shares out the partitions and delivers messages, but its committed offset is not trusted: it falls behind on a
rebalance, and runs ahead when a paused worker commits work that the log dropped. Each partition's handler knows
its own position. What Faust delivers again is skipped, and what it leaves out is read directly.

Reading directly gives way to a rebalance. Faust waits for the message in hand before it rejoins, so a worker that
went on through a backlog would be put out of the group, and then race the new owner for every record.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import faust
import mode
from faust.auth import Credentials, SASLCredentials, SSLCredentials

from schemas.topics import Topics

TICK_SECONDS = 0.5
TICKS_PER_AUDIT = 10
STOP_SECONDS = 3


class Handler(Protocol):
    """Owns one partition. `next_offset` may move back, when the handler learns that its work did not count."""

    next_offset: int

    async def handle(self, offset: int, value: bytes) -> None: ...

    async def tick(self, audit: bool) -> None:
        """Called a few times a second. Anything that costs a request belongs under `audit`."""


class Stage:
    def __init__(self, topics: Topics, source: str, resume: Callable[[Topics, int], Awaitable[Handler]]) -> None:
        self.topics, self.source, self.resume = topics, source, resume
        self.handlers: dict[int, Handler] = {}
        self.locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.owns: Callable[[int], bool] = lambda partition: True
        self.cut_short: set[int] = set()

    async def deliver(self, partition: int, offset: int, value: bytes) -> None:
        async with self.locks[partition]:
            handler = await self._handler(partition)
            if offset == handler.next_offset:
                await handler.handle(offset, value)
            await self._catch_up(handler, partition, offset + 1)

    async def tick(self, partition: int, audit: bool) -> None:
        async with self.locks[partition]:
            audit = audit or partition not in self.handlers or partition in self.cut_short
            self.cut_short.discard(partition)
            handler = await self._handler(partition)
            await handler.tick(audit)
            if audit:
                await self._catch_up(handler, partition, await self.topics.end(self.source, partition))

    def positions(self) -> dict[int, int]:
        return {partition: handler.next_offset for partition, handler in self.handlers.items()}

    async def _handler(self, partition: int) -> Handler:
        if partition not in self.handlers:
            self.handlers[partition] = await self.resume(self.topics, partition)
        return self.handlers[partition]

    async def _catch_up(self, handler: Handler, partition: int, stop: int) -> None:
        while handler.next_offset < stop:
            if not self.owns(partition):
                self.cut_short.add(partition)
                return
            async with aclosing(self.topics.read(self.source, partition, handler.next_offset, stop)) as messages:
                async for offset, value in messages:
                    if offset >= handler.next_offset:
                        await handler.handle(offset, value)
                    if handler.next_offset <= offset or not self.owns(partition):
                        break
                else:
                    handler.next_offset = max(handler.next_offset, stop)


async def run_agent(
    name: str,
    brokers: str,
    folder: Path,
    stage: Stage,
    on_ready: Callable[[], None],
    security: Mapping[str, Any] | None = None,
) -> None:
    """Runs until cancelled. Raises on any failure, so that the process exits and a new one starts from the log.

    `security` holds aiokafka's options for TLS and SASL.
    """
    folder.mkdir(parents=True, exist_ok=True)
    app = _app(name, brokers, folder, _credentials(security or {}))
    topic = app.topic(stage.source, key_serializer="raw", value_serializer="raw", internal=False)
    stage.owns = lambda partition: not (app.crashed or app.rebalancing) and partition in _assigned(app)

    @app.agent(topic, name=name)
    async def agent(stream: Any) -> None:
        async for event in stream.events():
            message = event.message
            await stage.deliver(message.partition, message.offset, message.value or b"")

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
        await asyncio.sleep(TICK_SECONDS)


def _credentials(options: Mapping[str, Any]) -> Credentials | None:
    tls = options.get("ssl_context")
    if mechanism := options.get("sasl_mechanism"):
        username, password = options["sasl_plain_username"], options["sasl_plain_password"]
        return SASLCredentials(username=username, password=password, ssl_context=tls, mechanism=mechanism)
    return SSLCredentials(tls) if tls else None


def _assigned(app: faust.App) -> set[int]:
    return {assigned.partition for assigned in app.consumer.assignment()}


def _app(name: str, brokers: str, folder: Path, credentials: Credentials | None) -> faust.App:
    return faust.App(
        f"podmate-{name}",
        broker=[f"kafka://{broker}" for broker in brokers.split(",")],
        broker_credentials=credentials,
        # Faust needs this folder, though with no tables it stays empty.
        datadir=folder,
        loop=asyncio.get_running_loop(),
        # By default Faust skips a message whose agent raises, and commits its offset.
        agent_supervisor=mode.CrashingSupervisor,
        broker_session_timeout=6,
        broker_heartbeat_interval=1,
        broker_request_timeout=15,
        broker_rebalance_timeout=10,
        # The handlers find their own start, so a new group need not read the topic twice.
        consumer_auto_offset_reset="latest",
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
