"""Prints every live intervention once. Run it with Kafka's address, which `podmate up` prints."""

import asyncio
import json
import sys

from aiokafka import AIOKafkaConsumer


async def main(brokers: str) -> None:
    seen = set()
    consumer = AIOKafkaConsumer("podmate.interventions", bootstrap_servers=brokers, auto_offset_reset="earliest")
    async with consumer:
        async for message in consumer:
            card = json.loads(message.value)
            if card["replay"]:  # `podmate replay` and the demo publish recorded cards here too
                continue
            if card["id"] not in seen:  # delivery is at least once
                seen.add(card["id"])
                print(card["pod"], card["severity"], json.dumps(card["message"]), flush=True)


asyncio.run(main(sys.argv[1]))
