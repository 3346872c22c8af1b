"""One long-running process of a deployment: a worker or the gateway."""

import asyncio
import logging
import os
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from threading import Timer
from typing import TYPE_CHECKING

from podmate import settings
from podmate.backend import Backend, connect, find_servers
from podmate.kafka import Kafka
from schemas.topics import EVENTS, FRAMES, SIGNALS

if TYPE_CHECKING:
    from streams.stage import Stage

STAGES = ("decide", "publish", "project", "match", "vision", "deliver")
EXIT_SECONDS = 2

Job = Callable[[Backend, Callable[[], None]], Awaitable[None]]

log = logging.getLogger("podmate")


class _Sparingly(logging.Filter):
    """While Kafka is away, its client logs the same few lines ten times a second."""

    def __init__(self) -> None:
        super().__init__()
        self.last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        origin = record.pathname, record.lineno
        if record.name.startswith("aiokafka") and record.created - self.last.get(origin, 0) < 30:
            return False
        self.last[origin] = record.created
        return True


def run_service(job: Job) -> None:
    """Runs until SIGINT or SIGTERM. Any failure ends the process, for its supervisor to start a new one."""
    handler = logging.StreamHandler()
    handler.addFilter(_Sparingly())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler])
    log.setLevel(logging.INFO)
    servers = find_servers()

    async def main() -> None:
        task, loop, code = asyncio.current_task(), asyncio.get_running_loop(), 0
        assert task
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, task.cancel)
        async with connect(servers) as backend:
            try:
                await job(backend, _ready)
            except Exception:
                code = 2
                log.exception("Stopping after a failure")
                raise
            finally:
                # With Kafka gone, closing its clients can hang, and a process that hangs is never restarted.
                deadline = Timer(EXIT_SECONDS, os._exit, [code])
                deadline.daemon = True
                deadline.start()

    with suppress(asyncio.CancelledError):
        asyncio.run(main())


@cache
def _ready() -> None:
    log.info("ready")
    if path := os.environ.get("PODMATE_READY_FILE"):
        Path(path).touch()


async def work(stage: str, backend: Backend, on_ready: Callable[[], None]) -> None:
    kafka = backend.kafka
    if stage == "deliver":
        from podmate.delivery.worker import run

        await run(backend, on_ready)
        return
    if stage == "project":
        from projections import worker

        group = {"group_id": "podmate-project", "session_timeout_ms": 6_000, "heartbeat_interval_ms": 1_000}
        async with kafka.consumer(**group) as consumer:
            consumer.subscribe([EVENTS])
            await worker.run(backend.db, consumer, on_ready)
        return

    from streams.stage import run_agent

    await run_agent(stage, kafka.brokers, settings.data_folder() / "faust", _stage(stage, kafka), on_ready)


def _stage(name: str, kafka: Kafka) -> "Stage":
    """Each process imports its own stage alone."""
    from streams.snapshots import Snapshots
    from streams.stage import Stage

    snapshots = settings.data_folder() / "snapshots"
    if name == "decide":
        from streams.decide_agent import Decider

        return Stage(kafka, SIGNALS, partial(Decider.resume, Snapshots(snapshots)))
    if name == "match":
        from streams.embedding import load_embedder
        from streams.match_agent import Matcher
        from streams.model import Model

        model = Model(partial(load_embedder, os.environ))
        return Stage(kafka, EVENTS, partial(Matcher.resume, Snapshots(snapshots / "match"), model))
    if name == "vision":
        from streams.vision.readers import reader_from
        from streams.vision_agent import Eyes, Watcher

        return Stage(kafka, FRAMES, partial(Watcher.resume, Eyes(kafka, reader_from(os.environ))))
    from streams.publish_agent import Publisher

    return Stage(kafka, EVENTS, Publisher.resume)
