"""Kafka through aiokafka: the `Topics` that the stages are given."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import CommitFailedError, KafkaError, MessageSizeTooLargeError
from aiokafka.partitioner import murmur2

from schemas.codec import encode
from schemas.domain.screens import Frame
from schemas.errors import PodmateError
from schemas.fields import MAX_RECORD_BYTES
from schemas.signals import Body, Signal
from schemas.topics import (
    EVENTS,
    FRAMES,
    HEARTBEAT_SECONDS,
    LEADERS_SECONDS,
    MAX_MESSAGE_BYTES,
    SESSION_SECONDS,
    SIGNALS,
    Message,
)
from streams.kafka.batches import are_worth_batching, send_in_batches
from streams.kafka.brokers import first_to_answer, is_alone_here, known_to
from streams.kafka.quiet_fetches import hold_quiet_fetches
from streams.kafka.security import Security, security_for
from streams.kafka.topics import ensure_topics, setting, weaknesses

PATIENCE_SECONDS = 10
BATCH_BYTES = 2**18
ENVELOPE_BYTES = 1024

_CONSUMER: dict[str, object] = {
    "enable_auto_commit": False,
    "auto_offset_reset": "earliest",
    "session_timeout_ms": 1000 * SESSION_SECONDS,
    "heartbeat_interval_ms": 1000 * HEARTBEAT_SECONDS,
    # How often the fetcher wakes for no reason. An answer, a seek or a rebalance wakes it at once.
    "consumer_timeout_ms": 5_000,
}


class KafkaUnavailable(PodmateError):
    """Try again later. A send that ends in this may still arrive."""


class TooLarge(PodmateError):
    """For this broker, so trying again is of no use."""


@asynccontextmanager
async def _patiently(brokers: str, hint: str = "") -> AsyncIterator[None]:
    # The idempotent producer retries for ever, so the deadline has to be ours.
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield
    except (KafkaError, TimeoutError) as error:
        cause = type(error).__name__
        raise KafkaUnavailable(
            f"Kafka at {brokers} did not answer ({cause}): check that it is running{hint}."
        ) from error


class Kafka:
    def __init__(self, brokers: str, security: Security | None = None) -> None:
        self.brokers = brokers
        self.security = security or Security()
        self.partitions = 0
        self.is_alone = False
        # A connection to a machine that is gone gives no error, and aiokafka would hold on to it for 40 seconds.
        self._times = {"request_timeout_ms": 1000 * PATIENCE_SECONDS}
        self._first = brokers.split(",")
        self._offsets: Any = None
        self._asking: tuple[set[TopicPartition], asyncio.Task[Any]] | None = None
        self._producer: Any = None
        self._starting = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def connect(cls, brokers: str, login: tuple[str, str] | None, partitions: int) -> AsyncIterator["Kafka"]:
        """Creates any missing topic. `partitions` counts only the first time."""
        kafka = cls(brokers, security_for(login))
        # The client does not say which of these it was.
        hint = ", and its certificate and the password" * (kafka.security != Security() and not login)
        try:
            async with _patiently(brokers, hint):
                kafka._first = await first_to_answer(kafka._first, kafka.security.options())
                async with kafka.admin() as admin:
                    kafka.is_alone = is_alone_here(known_to(admin._client))
                    if not kafka.is_alone:
                        kafka._times["metadata_max_age_ms"] = 1000 * LEADERS_SECONDS
                    kafka._offsets = kafka.consumer()
                    await kafka._offsets.start()
                    kafka.partitions = await ensure_topics(admin, partitions)
                await kafka._started_producer()
            yield kafka
        finally:
            await kafka._drop_producer()
            if kafka._offsets:
                await kafka._offsets.stop()

    @property
    def live_brokers(self) -> list[str]:
        """As of the last word from any of them."""
        return (self._offsets and known_to(self._offsets._client)) or self._first

    @property
    def _client(self) -> dict[str, Any]:
        return {"bootstrap_servers": self.live_brokers, **self._times, **self.security.options()}

    def consumer(self, **options: object) -> Any:
        return AIOKafkaConsumer(**self._client, **_CONSUMER | options)

    @asynccontextmanager
    async def group_member(self, group: str, *topics: str) -> AsyncIterator[Any]:
        """A started consumer, which shares these topics with the rest of its group."""
        async with self.consumer(group_id=group, fetch_max_wait_ms=2_000) as consumer:
            if self.is_alone:
                hold_quiet_fetches(consumer)
            consumer.subscribe(topics)
            yield consumer

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[Any]:
        admin = AIOKafkaAdminClient(**self._client)
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()

    def partition_of(self, pod: str) -> int:
        """The same choice as Kafka's own producer makes for this key."""
        return int(murmur2(pod.encode()) & 0x7FFFFFFF) % self.partitions

    async def signal(self, pod: str, body: Body, at: datetime | None = None) -> int:
        signal = Signal(pod=pod, at=at or datetime.now(UTC), body=body)
        return await self.send(SIGNALS, self.partition_of(pod), pod, encode(signal))

    async def frame(self, pod: str, member: str, device: str, jpeg: bytes | None) -> int:
        frame = Frame(pod=pod, member=member, device=device, at=datetime.now(UTC), jpeg=jpeg)
        return await self.send(FRAMES, self.partition_of(pod), pod, encode(frame))

    async def send(self, topic: str, partition: int, key: str, value: bytes) -> int:
        return (await self.send_all(topic, partition, [Message(key.encode(), value)]))[0]

    async def send_all(self, topic: str, partition: int, messages: Sequence[Message]) -> list[int]:
        """In order, each with its own key and time. Returns their offsets once Kafka has them all."""
        async with _patiently(self.brokers):
            producer = await self._started_producer()
            try:
                if are_worth_batching(messages):
                    return await send_in_batches(producer, topic, partition, messages)
                sent = [await producer.send(topic, one.value, one.key, partition, one.timestamp) for one in messages]
                return [int((await stored).offset) for stored in sent]
            except KafkaError as error:
                # After a failed batch, an idempotent producer can refuse every later one.
                await self._drop_producer()
                if isinstance(error, MessageSizeTooLargeError):
                    raise TooLarge(f"This is larger than Kafka allows in {topic} (max.message.bytes).") from error
                raise

    async def max_record_bytes(self) -> int:
        """The largest record that the log can take here."""
        async with _patiently(self.brokers), self.admin() as admin:
            allowed = await setting(admin, EVENTS, "max.message.bytes") or MAX_MESSAGE_BYTES
        return min(MAX_RECORD_BYTES, allowed - ENVELOPE_BYTES)

    async def weaknesses(self) -> dict[str, list[str]]:
        async with _patiently(self.brokers), self.admin() as admin:
            return await weaknesses(admin)

    async def ends(self, topic: str) -> list[int]:
        return await asyncio.gather(*(self.end(topic, partition) for partition in range(self.partitions)))

    async def committed(self, group: str, topic: str) -> dict[int, int]:
        """By partition."""
        async with _patiently(self.brokers), self.admin() as admin:
            found = await admin.list_consumer_group_offsets(group)
            return {where.partition: max(stored.offset, 0) for where, stored in found.items() if where.topic == topic}

    async def commit(self, group: str, topic: str, partition: int, offset: int) -> None:
        """For a group whose members have all stopped. One that was killed stays in it until its session runs out."""
        deadline = asyncio.get_running_loop().time() + 5 * SESSION_SECONDS
        while True:
            async with _patiently(self.brokers), self.consumer(group_id=group) as consumer:
                consumer.assign([where := TopicPartition(topic, partition)])
                with suppress(CommitFailedError):
                    await consumer.commit({where: offset})
                    return
            if asyncio.get_running_loop().time() > deadline:
                raise PodmateError(f"Something still reads {topic} in the group {group}: stop it, and run this again.")
            await asyncio.sleep(0.5)

    async def end(self, topic: str, partition: int) -> int:
        """Those who ask at the same moment share one request, which leaves after the last of them has asked."""
        if self._asking is None:
            wanted = set[TopicPartition]()
            self._asking = wanted, asyncio.create_task(self._ends_of(wanted))
        wanted, answer = self._asking
        wanted.add(where := TopicPartition(topic, partition))
        return int((await asyncio.shield(answer))[where])

    async def read(
        self, topic: str, partition: int, start: int, stop: int | None = None
    ) -> AsyncGenerator[tuple[int, bytes], None]:
        async with aclosing(self.batches(topic, partition, start, stop)) as batches:
            async for batch in batches:
                for message in batch:
                    yield message.offset, message.value or b""

    async def batches(
        self, topic: str, partition: int, start: int, stop: int | None = None
    ) -> AsyncGenerator[list[Any], None]:
        """As `read`, but aiokafka's own records, a fetch at a time."""
        end = await self.end(topic, partition)
        stop = end if stop is None else min(stop, end)
        if start >= stop:
            return
        where = TopicPartition(topic, partition)
        consumer = self.consumer(fetch_max_wait_ms=20)
        try:
            async with _patiently(self.brokers):
                await consumer.start()
                consumer.assign([where])
                consumer.seek(where, start)
            while start < stop:
                async with _patiently(self.brokers):
                    messages: list[Any] = []
                    while not messages and start < stop:
                        messages = (await consumer.getmany(timeout_ms=200)).get(where, [])
                        start = await consumer.position(where)
                yield [message for message in messages if message.offset < stop]
        finally:
            await consumer.stop()

    async def _ends_of(self, wanted: set[TopicPartition]) -> Any:
        self._asking = None
        async with _patiently(self.brokers):
            return await self._offsets.end_offsets([*wanted])

    async def _started_producer(self) -> Any:
        async with self._starting:
            if self._producer is None:
                sizes = {"max_request_size": MAX_MESSAGE_BYTES, "max_batch_size": BATCH_BYTES}
                producer = AIOKafkaProducer(**self._client, **sizes, enable_idempotence=True)
                try:
                    await producer.start()
                except BaseException:
                    await producer.stop()
                    raise
                self._producer = producer
            return self._producer

    async def _drop_producer(self) -> None:
        producer = self._producer
        self._producer = None
        if producer:
            with suppress(KafkaError, TimeoutError):
                await asyncio.wait_for(producer.stop(), 2)
            # A stop that was cut short leaves its connections open, and a task that refreshes them.
            await producer.client.close()
