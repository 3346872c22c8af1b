"""Spares an idle Faust app the parts that Podmate does not use, and most of its wake-ups."""

import asyncio
from typing import Any, cast

import faust
import mode
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from streams.kafka.quiet_fetches import hold_quiet_fetches


class _ConsumerOnly(BootStrategy):
    # The stages write through `Topics`, and nothing reads the rates that Faust's monitor works out every second.
    enable_kafka_producer = False
    enable_sensors = False


class _Thread(driver.AIOKafkaConsumerThread):
    async def on_start(self) -> None:
        await super().on_start()
        if cast(IdlingApp, self.app).has_lone_broker:
            hold_quiet_fetches(self._consumer)

    async def _fetch_records(
        self, consumer: Any, active_partitions: set[TP], timeout: float | None = None, max_records: int | None = None
    ) -> Any:
        """Given nothing, the main thread would only ask again, unless the partitions have changed or it is stopping."""
        while True:
            records = await super()._fetch_records(consumer, active_partitions, timeout, max_records)
            is_steady = self.consumer.flow_active and active_partitions == consumer.assignment()
            if records or not is_steady or self.app.should_stop:
                return records

    async def _keepalive2(self) -> None:
        """Each thread wakes the other when it has something for it, so neither needs a timer to keep it awake."""

    @mode.Service.task
    async def _thread_keepalive(self) -> None:
        pass


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _Thread:
        # The same kind as the main thread's, which in a worker is uvloop.
        thread = _Thread(self, loop=self.loop, thread_loop=type(asyncio.get_running_loop())(), beacon=self.beacon)
        thread._close_thread_loop_on_stop = True
        return thread


class _Transport(driver.Transport):
    Consumer = _Consumer


class IdlingApp(faust.App):
    BootStrategy = _ConsumerOnly
    has_lone_broker = False

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)
