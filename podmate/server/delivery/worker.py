"""The deliver worker: a task for each target that has something waiting, so that none waits for another."""

import asyncio
import logging
import random
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from connectors.outbound.http import GiveUp, StopSending, TryLater
from podmate.server.backend import Backend
from podmate.server.delivery import intake
from podmate.server.delivery.records import Deliveries
from podmate.server.delivery.sending import ATTEMPT_SECONDS, SECONDS_BETWEEN, send
from podmate.server.delivery.targets import Target, Targets, now
from projections.folds.records import Document
from projections.mongo.store import Database

LOOK_SECONDS = 0.5
IDLE_LOOK_SECONDS = 2
"""A card wakes the worker at once. Only what the gateway queues waits this long."""
FINISH_SECONDS = 5
LONGEST_BACK_OFF_SECONDS = 600
NAME_LOOKUPS = 256
REMOVED = "Its integration was removed."

log = logging.getLogger("podmate")


def back_off(failures: int) -> float:
    """A second after the first failure and twice as long after each, spread so that targets do not return together."""
    return min(2.0 ** min(failures - 1, 20) * random.uniform(1, 1.25), LONGEST_BACK_OFF_SECONDS)


async def run(backend: Backend, on_ready: Callable[[], None]) -> None:
    """Runs until cancelled. Raises on a failure of Kafka or Mongo, and never on an endpoint's."""
    # Host names are looked up on these threads, and a few dead name servers would fill the default pool.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(NAME_LOOKUPS))
    courier = Courier(backend.access.db)
    await courier.targets.ensure_indexes()
    await courier.deliveries.ensure_indexes()
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(intake.follow(backend, courier.wake.set))
        tasks.create_task(courier.run())
        on_ready()


class Courier:
    def __init__(self, private: Database) -> None:
        self.targets = Targets(private)
        self.deliveries = Deliveries(private)
        self.wake = asyncio.Event()
        self._name = secrets.token_hex(8)
        self._closing = False
        self._serving: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        try:
            while True:
                self.wake.clear()
                is_waiting = await self._look()
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOK_SECONDS if is_waiting else IDLE_LOOK_SECONDS):
                        await self.wake.wait()
        finally:
            # A request that is cut off has to be made again, though it may have arrived.
            self._closing = True
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*self._serving.values(), return_exceptions=True), FINISH_SECONDS)

    async def _look(self) -> bool:
        """Whether anything is waiting to be sent."""
        for target_id in [target_id for target_id, task in self._serving.items() if task.done()]:
            self._serving.pop(target_id).result()
        awaited = await self.deliveries.awaited_targets()
        targets = await self.targets.with_ids(awaited) if awaited else []
        for target_id in set(awaited) - {target.id for target in targets}:
            await self.deliveries.fail_waiting(target_id, REMOVED)
        for target in targets:
            if target.id not in self._serving and target.due_at <= now():
                self._serving[target.id] = asyncio.create_task(self._serve(target.id))
        return bool(awaited)

    async def _serve(self, target_id: str) -> None:
        while not self._closing:
            # Counted from before the hold, so a worker that wakes from a pause gives up what is another's by then.
            deadline = asyncio.get_running_loop().time() + ATTEMPT_SECONDS
            if (target := await self.targets.hold(target_id, self._name)) is None:
                return
            changes: Document = {}
            try:
                if target.stopped:
                    await self.deliveries.fail_waiting(target_id, f"Not sent, after this: {target.stopped}")
                    return
                if (record := await self.deliveries.next_for(target_id)) is None:
                    return
                changes = await self._attempt(target, record, deadline)
            finally:
                await self.targets.release(target, self._name, changes)

    async def _attempt(self, target: Target, record: Document, deadline: float) -> Document:
        """Records what came of it, and returns the changes to its target."""
        failures = 0
        seconds = SECONDS_BETWEEN[target.kind]
        stopped = None
        thread = await self.deliveries.thread_of(record)
        try:
            async with asyncio.timeout_at(deadline):
                sent = await send(target, record["content"], thread)
        except (TryLater, TimeoutError) as error:
            later = error if isinstance(error, TryLater) else TryLater(f"No answer in {ATTEMPT_SECONDS} seconds.")
            failures = target.failures + 1
            seconds = max(back_off(failures), later.seconds)
            log.warning("%r: delivery of %s waits %.0f s: %s", target, record["intervention"], seconds, later)
            await self.deliveries.postpone(record, str(later))
        except Exception as error:
            # Exiting would let one endpoint's odd answer stop every pod. An unforeseen error's text may hold a secret.
            detail = str(error) if isinstance(error, GiveUp) else f"Sending failed with {type(error).__name__}."
            stopped = detail if isinstance(error, StopSending) else None
            # What GitHub lacks names members and branches, and a log cannot be erased.
            cause = "see `podmate integrations log`" if target.kind == "github" else detail
            log.warning("%r: delivery of %s failed: %s", target, record["intervention"], cause)
            await self.deliveries.finish(record, "failed", detail)
        else:
            await self.deliveries.finish(record, "done", *sent)
        return {"failures": failures, "due_at": now() + timedelta(seconds=seconds), "stopped": stopped}
