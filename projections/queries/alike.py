"""The pairs that look like the same change, and have no card that says so."""

from projections.mongo.store import Database
from schemas.codec import convert
from schemas.domain.alike import why_alike
from schemas.domain.collisions import Collision, Pair, pair_of, side_names
from schemas.domain.kinds import DUPLICATES, KINDS
from schemas.http.page import LookAlike, OpenCard


async def without_a_card(db: Database, pod_id: str, member: str, cards: list[OpenCard], most: int) -> list[LookAlike]:
    where = {"pod": pod_id, "status": "open", "kind": {"$in": DUPLICATES}, "held": None}
    said: set[Pair] = {pair_of(card.intervention) for card in cards if card.intervention.alike}
    found = []
    async for one in db.collisions.find(where, sort=[("path", 1), ("_id", 1)]):
        collision = convert(one, Collision)
        is_visible = member in collision.engineers or not KINDS[collision.kind].is_private
        if collision.alike and is_visible and pair_of(collision) not in said:
            why = why_alike(collision.alike, collision.target)
            found.append(LookAlike(one["id"], tuple(side_names(collision.sides)), collision.path, why))
    return found[:most]
