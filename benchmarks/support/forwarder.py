"""The baseline of throughput, as a process: a Faust agent that only forwards each signal, and awaits that."""

import asyncio
import os
from pathlib import Path

import faust
import uvloop

from schemas.topics import REJECTED, SIGNALS
from streams.kafka.security import from_environment

TARGET = REJECTED
"""A topic that is empty in the benchmark."""


async def main():
    broker, data = f"kafka://{os.environ['PODMATE_KAFKA']}", os.environ["PODMATE_DATA"]
    quiet = {"web_enabled": False, "topic_disable_leader": True, "topic_allow_declare": False}
    security, loop = from_environment(), asyncio.get_running_loop()
    login = faust.SASLCredentials(username=security.username, password=security.password)
    app = faust.App("forwarder", broker=broker, broker_credentials=login, datadir=data, loop=loop, **quiet)
    source, target = (app.topic(name, key_serializer="raw", value_serializer="raw") for name in (SIGNALS, TARGET))

    @app.agent(source)
    async def forward(stream):
        async for key, value in stream.items():
            await (await target.send(key=key, value=value))

    await app.start()
    while app.rebalancing or not app.consumer.assignment():
        await asyncio.sleep(0.1)
    Path(os.environ["PODMATE_READY_FILE"]).touch()
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(main())
