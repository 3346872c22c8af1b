"""Prints every live intervention once. Run it with the address and the file in the `Kafka` line of `podmate up`."""

import asyncio
import json
import logging
import sys
from contextlib import suppress
from pathlib import Path

from aiokafka import AIOKafkaConsumer


async def main(brokers: str, login_file: str | None = None) -> None:
    options = {"bootstrap_servers": brokers, "auto_offset_reset": "earliest"}
    if login_file:
        login = dict(line.split("=", 1) for line in Path(login_file).read_text().splitlines())
        options["security_protocol"] = login["security.protocol"]
        options["sasl_plain_username"] = login["sasl.username"]
        options["sasl_plain_password"] = login["sasl.password"]
    seen = set()
    async with AIOKafkaConsumer("podmate.interventions", **options) as consumer:
        async for message in consumer:
            card = json.loads(message.value)
            if card["replay"]:  # `podmate replay` and the demo publish recorded cards here too
                continue
            if card["id"] not in seen:  # delivery is at least once
                seen.add(card["id"])
                print(card["pod"], card["severity"], json.dumps(card["message"]), flush=True)


logging.getLogger("aiokafka").setLevel(logging.ERROR)  # it warns of a password without TLS, even on loopback
with suppress(KeyboardInterrupt):
    asyncio.run(main(*sys.argv[1:]))
