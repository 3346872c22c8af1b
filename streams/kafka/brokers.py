"""Where a new client should begin.

aiokafka tries its first addresses one by one, and waits as long for a machine that is gone as we wait for anything.
Every read of a topic is a new client, so one dead broker of three would fail a third of them.
"""

import asyncio
from contextlib import suppress
from typing import Any

from aiokafka.conn import collect_hosts, create_conn
from aiokafka.errors import KafkaError


def known_to(client: Any) -> list[str]:
    """Kafka leaves out a broker that it has lost, so such a one is not asked for its outdated view either."""
    brokers = client.cluster.brokers()
    return sorted(f"[{one.host}]:{one.port}" if ":" in one.host else f"{one.host}:{one.port}" for one in brokers)


def is_alone_here(brokers: list[str]) -> bool:
    """Whether Kafka is one broker on this machine, as under `podmate up`. It has no other leader to hear of."""
    return [broker.rpartition(":")[0] for broker in brokers] == ["127.0.0.1"]


async def first_to_answer(addresses: list[str], security: dict[str, Any]) -> list[str]:
    """Asks all at once. If none answers, it returns them all, for the client to fail in its own way."""

    async def ask(address: str) -> list[str]:
        ((host, port, _),) = collect_hosts([address])
        (await create_conn(host, port, **security)).close()
        return [address]

    asking = [asyncio.create_task(ask(address)) for address in addresses if len(addresses) > 1]
    try:
        for answer in asyncio.as_completed(asking):
            with suppress(KafkaError, OSError):
                return await answer
        return addresses
    finally:
        for task in asking:
            task.cancel()
        await asyncio.gather(*asking, return_exceptions=True)
