"""What to say to a member next, and the record that makes it once: the bridge and every page ask here.

There is no queue to grow. Whatever has piled up since the last line becomes one line.
"""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pymongo.errors import DuplicateKeyError

from podmate.server.backend import Backend
from projections.queries import pods
from schemas.text import counted

FRESH_FOR = timedelta(minutes=2)
MOST_CARDS = 2
MAX_CARD_CHARACTERS = 300


class Line(NamedTuple):
    """`before` and `after` are the fresh cards that the member has heard of."""

    text: str
    record: str
    before: list[str]
    after: list[str]


async def due(backend: Backend, pod: str, member: str) -> Line | None:
    # The record is read first, so these cards are at least as new as those that its writer saw.
    record = f"{pod}/{member}"
    before = (await backend.access.db.spoken.find_one({"_id": record}) or {}).get("cards", [])
    heard = set(before)
    since = datetime.now(UTC) - FRESH_FOR
    fresh = [
        (raised, raised.voice)
        for raised in await pods.open_interventions(backend.db, pod, member)
        if raised.voice and raised.interrupts(member) and not raised.replay and raised.at >= since
    ]
    new = [voice[:MAX_CARD_CHARACTERS] for raised, voice in fresh if raised.id not in heard]
    if not new:
        return None
    if len(new) > MOST_CARDS:
        new[1:] = [f"And {counted(len(new) - 1, 'more card')} for you."]
    return Line(" ".join(new), record, before, [raised.id for raised, _ in fresh])


async def claim(backend: Backend, line: Line) -> bool:
    """Whether the caller is the one to speak. It comes first, so a crash loses a line and never repeats one."""
    try:
        # When the record has changed, the upsert collides with its `_id`.
        unchanged = {"_id": line.record, "cards": line.before}
        await backend.access.db.spoken.replace_one(unchanged, {"cards": line.after}, upsert=True)
    except DuplicateKeyError:
        return False
    return True
