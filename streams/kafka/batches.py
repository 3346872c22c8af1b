"""Hands many small messages to the producer at once, since it spends more on each than the rules do on a save."""

from collections.abc import Sequence
from typing import Any

from schemas.topics import Message

FEWEST = 8
SMALL_BYTES = 2**15


def are_worth_batching(messages: Sequence[Message]) -> bool:
    """A few are better sent one by one, which lets them share a request with other senders'."""
    return len(messages) >= FEWEST and all(len(one.value) <= SMALL_BYTES for one in messages)


async def send_in_batches(producer: Any, topic: str, partition: int, messages: Sequence[Message]) -> list[int]:
    """Returns their offsets once Kafka has them all."""
    batches = [producer.create_batch()]
    for key, value, timestamp in messages:
        while batches[-1].append(key=key, value=value, timestamp=timestamp) is None:
            batches.append(producer.create_batch())
    batches[-1].close()
    sent = [(batch.record_count(), await producer.send_batch(batch, topic, partition=partition)) for batch in batches]
    firsts = [(count, int((await stored).offset)) for count, stored in sent]
    return [first + number for count, first in firsts for number in range(count)]
