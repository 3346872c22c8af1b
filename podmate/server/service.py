"""One long-running process of a deployment: a worker or the gateway."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from threading import Timer
from typing import TYPE_CHECKING

import uvloop

from podmate import logs, settings
from podmate.server.backend import Backend, Erasing, connect, find_servers
from podmate.server.health import Heartbeat
from podmate.server.shared_snapshots import MongoSnapshots
from schemas import environment
from schemas.topics import EVENTS, FRAMES, SIGNALS
from streams.kafka.frame_expiry import expire_frames

if TYPE_CHECKING:
    from streams.runtime.stage import Stage

EXIT_SECONDS = 2
TIDY_SECONDS = 10

Job = Callable[[Backend, Callable[[], None]], Awaitable[None]]

log = logging.getLogger("podmate")


_pulse: ContextVar[Heartbeat] = ContextVar("pulse")


def run_service(job: Job, name: str = "service", *beside: str) -> None:
    """Runs until SIGINT or SIGTERM. Any failure ends the process, for its supervisor to start a new one.

    `beside` are any further services that the job is.
    """
    logs.start(name)
    # Neither a thread with a long decision nor a collection of its many objects may keep the others waiting.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(20_000, 20, 100)
    # Snapshots hold every pod's state.
    os.umask(0o077)
    servers = find_servers()
    is_ready = False

    def ready() -> None:
        nonlocal is_ready
        if not is_ready:
            is_ready = True
            log.info("ready")
            vouch()

    def vouch() -> None:
        """A container's health check looks at this file's age."""
        if is_ready and (path := environment.READY_FILE.read(os.environ)):
            # A full disk must not end the gateway, which has to say so.
            with suppress(OSError):
                Path(path).touch()

    async def main() -> None:
        task = asyncio.current_task()
        loop = asyncio.get_running_loop()
        code = 0
        assert task
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, task.cancel)
        async with connect(servers) as backend:
            _pulse.set(pulse := Heartbeat(backend.access.db, name, *beside))
            try:
                await pulse.beat()
                await _either(job(backend, ready), pulse.keep(vouch))
            except Exception as error:
                code = 2
                log.error("Stopping: %s", error, exc_info=not isinstance(error, Erasing))
                raise
            finally:
                # With Kafka gone, closing its clients can hang, and a process that hangs is never restarted.
                deadline = Timer(EXIT_SECONDS, os._exit, [code])
                deadline.daemon = True
                deadline.start()
                await pulse.end()

    with suppress(asyncio.CancelledError):
        uvloop.run(main())


async def _either(*jobs: Awaitable[None]) -> None:
    """Until the first ends. The others are cancelled, and given time to tidy up."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0].pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=TIDY_SECONDS)


async def work(stages: Sequence[str], backend: Backend, on_ready: Callable[[], None]) -> None:
    starting = set(stages)

    def ready(stage: str) -> None:
        starting.discard(stage)
        if not starting:
            on_ready()

    await _either(*(_work(stage, backend, partial(ready, stage)) for stage in stages))


async def _work(stage: str, backend: Backend, on_ready: Callable[[], None]) -> None:
    kafka = backend.kafka
    if stage == "deliver":
        from podmate.server.delivery.worker import run

        await run(backend, on_ready)
        return
    if stage == "project":
        from projections.worker import live

        async with kafka.group_member("podmate-project", EVENTS) as consumer:
            await live.run(backend.db, consumer, on_ready)
        return

    from streams.runtime import faust_app

    running = await _stage(stage, backend)
    folder = settings.data_folder() / "faust"
    _pulse.get().positions[stage] = running.positions
    brokers = ",".join(kafka.live_brokers)
    app = faust_app.run(stage, brokers, folder, running, on_ready, kafka.security.options(), kafka.is_alone)
    await (_either(app, expire_frames(kafka)) if stage == "vision" else app)


async def _stage(name: str, backend: Backend) -> "Stage":
    """Each process imports its own stages alone."""
    from streams.runtime.snapshots import Snapshots
    from streams.runtime.stage import Stage

    kafka = backend.kafka
    snapshots = settings.data_folder() / "snapshots"
    shared = MongoSnapshots(backend.access.db, read_only=name != "decide")
    if name == "decide":
        from streams.stages.decide import Decider

        resume = partial(Decider.resume, Snapshots(snapshots, shared=shared), max_bytes=await kafka.max_record_bytes())
        return Stage(kafka, SIGNALS, resume)
    if name == "match":
        from podmate.server.sealed_research import ResearchKey
        from streams.matching.loading import load_embedder
        from streams.matching.model import Model
        from streams.stages.match import Matcher

        model = Model(partial(load_embedder, os.environ))
        key = ResearchKey(backend)
        return Stage(kafka, EVENTS, partial(Matcher.resume, Snapshots(snapshots / "match", shared=shared), model, key))
    if name == "vision":
        from podmate.server.sealed_research import seal_if_possible
        from streams.stages.vision import ReadingQueue, Watcher
        from streams.vision.ocr.apart import ReaderApart
        from streams.vision.readers import reader_from

        eyes = ReadingQueue(kafka, reader_from(os.environ, ReaderApart()), partial(seal_if_possible, backend))
        return Stage(kafka, FRAMES, partial(Watcher.resume, eyes))
    from streams.stages.publish import Publisher

    return Stage(kafka, EVENTS, Publisher.resume)
