"""The least that a save can take to become a nudge: a file event, one diff, and bare aiokafka over three hops."""

import asyncio
import subprocess
import time
from contextlib import AsyncExitStack, contextmanager
from queue import Queue
from threading import Event, Thread

import uvloop
import watchfiles
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from benchmarks.support.material import mark_line
from streams.kafka.security import security_for

HOPS = ("floor.signals", "floor.events", "floor.interventions")


@contextmanager
def floor(servers, repo):
    """Yields a function that saves a file in `repo`, and returns the seconds until that came out at the other end."""
    arrived, stop = Queue(), Event()
    client = {"bootstrap_servers": servers.kafka, **security_for(servers.kafka_login).options()}

    def save(path, text):
        started = time.perf_counter()
        mark_line(repo, path, 20, text)
        while (found := arrived.get(timeout=30))[0] != path:
            pass
        return found[1] - started

    thread = Thread(target=lambda: uvloop.run(_pipeline(client, repo.root, arrived, stop)))
    thread.start()
    try:
        arrived.get(timeout=60)
        yield save
    finally:
        stop.set()
        thread.join()


async def _pipeline(client, root, arrived, stop):
    async def hop(consumer, onward):
        async for message in consumer:
            if onward:
                await producer.send_and_wait(onward, message.value, message.key)
            else:
                arrived.put((message.key.decode(), time.perf_counter()))

    def watch():
        for changes in watchfiles.watch(root, step=10, debounce=50, stop_event=stop):
            for path in {path.removeprefix(f"{root}/") for _, path in changes}:
                diff = subprocess.run(["git", "diff", "--", path], cwd=root, capture_output=True).stdout
                asyncio.run_coroutine_threadsafe(producer.send_and_wait(HOPS[0], diff, path.encode()), loop)

    loop, admin = asyncio.get_running_loop(), AIOKafkaAdminClient(**client)
    await admin.start()
    await admin.create_topics([NewTopic(topic, 1, 1) for topic in HOPS])
    await admin.close()
    async with AsyncExitStack() as stack:
        producer, hops = await stack.enter_async_context(AIOKafkaProducer(**client, acks="all")), []
        for topic, onward in zip(HOPS, (*HOPS[1:], None), strict=True):
            consumer = await stack.enter_async_context(AIOKafkaConsumer(**client))
            consumer.assign([TopicPartition(topic, 0)])
            await consumer.seek_to_end()
            hops.append(asyncio.create_task(hop(consumer, onward)))
        loop.call_later(1, arrived.put, None)
        await asyncio.to_thread(watch)
        for task in hops:
            task.cancel()
