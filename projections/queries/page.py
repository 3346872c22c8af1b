"""All that the page shows, and how much of each list that leaves out."""

from projections.mongo.store import Database
from projections.queries import alike, lessons, page_cards, pods
from projections.queries.pods import PAGE_ROWS
from projections.queries.presence import Heard, uncompared, unseen
from projections.views.updates import is_for
from schemas.codec import convert
from schemas.http.page import LeftOut, OpenCard, Snapshot

LONG_ROWS = 1_000


async def snapshot(db: Database, pod_id: str, member: str, heard: Heard, long: bool = False) -> Snapshot | None:
    """A `long` one has room for what the usual one leaves out."""
    rows = LONG_ROWS if long else PAGE_ROWS
    of = await pods.pod(db, pod_id)
    drawn = await pods.graph(db, pod_id, long)
    if of is None or drawn is None:
        return None
    cards = await page_cards.gathered(db, pod_id, await pods.open_cards(db, pod_id, member), member, rows)
    cards.sort(key=lambda card: (member not in card.intervention.engineers, _has_answered(member, card)))
    working = await pods.workspaces(db, pod_id, heard.at, most_files=10 * LONG_ROWS if long else 400)
    taught = await lessons.by_answers(db, pod_id, rows)
    open_tasks = await pods.tasks(db, pod_id, limit=rows)
    stream = await db.activity.find_one({"_id": pod_id}, {"entries.id": 1}) or {}
    # A replay is there to be looked at whole.
    updates = await pods.updates(db, pod_id, None if of["replay"] else member)
    unsent = (
        len(cards) - rows,
        await lessons.beyond(db, pod_id, taught, rows),
        await db.tasks.count_documents({"pod": pod_id, "open": True}) - rows if len(open_tasks) == rows else 0,
        len(stream.get("entries", ())) - len(drawn.activity),
    )
    fields = {
        "member": member,
        "replay": bool(of["replay"]),
        "workspaces": [workspace | {"files": workspace["files"][: rows if long else 3]} for workspace in working],
        "cards": cards[:rows],
        "lessons": await lessons.in_force(db, pod_id, PAGE_ROWS),
        "taught": taught,
        "uncompared": await uncompared(db, pod_id, working, member),
        "graph": drawn,
        "updates": [one for one in updates if is_for(one, member)][-rows:],
        "unseen": await unseen(db, of, heard),
        "screens": await pods.screens(db, pod_id),
        "tasks": open_tasks,
        "alike": await alike.without_a_card(db, pod_id, member, cards, LONG_ROWS),
        "left_out": LeftOut(*(max(0, count) for count in unsent)),
    }
    return convert(of | fields, Snapshot)


def _has_answered(member: str, card: OpenCard) -> bool:
    return any(given.member == member for given in card.answers)
