"""Turns `podmate.interventions` and `podmate.updates` into waiting deliveries. It never waits for an endpoint.

The group's offsets only save work: reading the topic again from its start queues nothing new.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

from aiokafka.errors import CommitFailedError, IllegalStateError

from connectors.outbound import slack
from podmate.server.backend import Backend
from podmate.server.delivery.records import Deliveries, new_record
from podmate.server.delivery.targets import Target, Targets
from projections.folds.records import Document
from schemas.codec import decode
from schemas.domain.collisions import RANK, Intervention
from schemas.domain.updates import Update
from schemas.errors import Undecodable
from schemas.topics import DELIVER_GROUP, INTERVENTIONS, UPDATES

log = logging.getLogger("podmate")


async def follow(backend: Backend, on_queued: Callable[[], None]) -> None:
    """Runs until cancelled. Raises on any failure of Kafka or Mongo."""
    async with backend.kafka.group_member(DELIVER_GROUP, INTERVENTIONS, UPDATES) as topic:
        while True:
            fetched = await topic.getmany(timeout_ms=5_000, max_records=500)
            # A card goes before the updates on it.
            for where, messages in sorted(fetched.items(), key=lambda batch: batch[0].topic == UPDATES):
                kind: type[Intervention | Update] = Update if where.topic == UPDATES else Intervention
                cards = []
                for message in messages:
                    try:
                        cards.append((message.offset, decode(message.value, kind)))
                    except Undecodable as error:
                        log.warning("Not delivering offset %s of %s: %s", message.offset, where, error)
                await take(backend, cards)
                on_queued()
                # Queue before committing. If the partition has moved, its new owner repeats this harmlessly.
                with suppress(CommitFailedError, IllegalStateError):
                    await topic.commit({where: messages[-1].offset + 1})


async def take(backend: Backend, cards: Sequence[tuple[int, Intervention | Update]]) -> None:
    targets = await Targets(backend.access.db).of(*{card.pod for _, card in cards})
    deliveries = Deliveries(backend.access.db)
    for offset, card in cards:
        for target in (one for one in targets if wants(one, card)):
            fields: Document = {"kind": target.kind, "offset": offset, "cards": []}
            if isinstance(card, Update):
                fields |= {"_id": f"{target.id}/{card.key}", "follows": [card.id, card.intervention]}
            else:
                # A channel is one reader of everybody's cards, so what joins a card that it has had is no news to it.
                causes = [card.id, *card.part_of.values()] if target.kind == "slack" else []
                if causes and await deliveries.join(target.id, causes):
                    continue
                fields |= {"_id": f"{target.id}/{card.id}", "cards": causes}
            await deliveries.queue(await new_record(backend.db, card, target.id, card.at) | fields)


def wants(target: Target, card: Intervention | Update) -> bool:
    if target.pod != card.pod or card.replay or card.at < target.added_at:
        return False
    is_its_kind = target.kind == "webhook" or (target.kind == "slack" and slack.is_for_a_channel(card))
    return is_its_kind and RANK[card.severity] >= RANK[target.severity]
