"""A member's accept asks for a sync pull request, and reads what came of it.

The request comes from the accept itself and not from the log. So nothing that reads the log again can open one, and
the same accept after a push, which the log would not record, can try again.
"""

from connectors.outbound.sync_pull import Branch
from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.delivery.records import SENT_WITHIN, Deliveries, new_record
from podmate.server.delivery.targets import Targets, now
from projections.folds.fold import document_id
from projections.folds.records import Document, as_document
from projections.mongo.store import Database
from schemas.codec import convert
from schemas.domain.collisions import Intervention, Side
from schemas.domain.kinds import KINDS
from schemas.http.answers import OutcomeRequest
from schemas.http.pulls import SyncPull

MAX_LISTED = 100
MAX_ON_THE_PAGE = 3


async def ask_for_pull(backend: Backend, device: Device, raised: Document, answer: OutcomeRequest) -> SyncPull | None:
    """None unless this answer's action is `open_sync_pr`."""
    card = convert(raised, Intervention)
    if answer.answer != "accepted" or answer.real is False:
        return None
    if (answer.action or await _implied_action(backend.db, card)) != "open_sync_pr":
        return None
    if not KINDS[card.kind].pairs_checkouts:
        detail = "A pull request needs two branches that change one file, and this card is not about that."
        return SyncPull(card.id, now(), "failed", detail, card.engineers)
    targets = await Targets(backend.access.db).of(card.pod)
    target = next((one for one in targets if one.kind == "github" and one.repo == card.repo.lower()), None)
    record = await new_record(backend.db, card, target.id if target else None, now())
    record |= {"_id": document_id(card.pod, f"pull/{card.id}"), "kind": "github"}
    if target:
        branches = [await _branch(backend.db, card.pod, side) for side in card.sides]
        record["content"] |= {"by": device.member, "branches": as_document(branches)}
    else:
        detail = f"GitHub is not set up for {card.repo}: the operator can add it with `podmate integrations add`."
        record |= {"state": "failed", "detail": detail, "content": None}
    await Deliveries(backend.access.db).queue_unless_under_way(record)
    return next(iter(await pulls_of(backend, card.pod, card.id)), None)


async def pulls_of(backend: Backend, pod: str, intervention: str | None = None) -> list[SyncPull]:
    """Newest first."""
    only = {} if intervention is None else {"intervention": intervention}
    return await _newest(backend, pod, MAX_LISTED, **only)


async def recent_pulls(backend: Backend, device: Device) -> tuple[SyncPull, ...]:
    """Those that the member's page shows."""
    since = {"$gte": now() - SENT_WITHIN}
    return tuple(await _newest(backend, device.pod, MAX_ON_THE_PAGE, between=device.member, at=since))


async def _newest(backend: Backend, pod: str, most: int, **where: object) -> list[SyncPull]:
    found = await Deliveries(backend.access.db).newest(pod, most, kind="github", **where)
    return [convert(record | {"engineers": record["between"]}, SyncPull) for record in found]


async def _implied_action(db: Database, card: Intervention) -> str:
    """As in learning: what is known to work for the file, or else what the card suggested."""
    lesson = {"pod": card.pod, "status": "active", "kind": "owner"}
    known = await db.lessons.find_one(lesson | {"subject.repo_id": card.repo_id, "subject.path": card.path})
    return str(known["action"]) if known and KINDS[card.kind].is_shared_file else card.action


async def _branch(db: Database, pod: str, side: Side) -> Branch:
    """The card names the branch of its own time. Work that is still checked out may have moved to a new one since."""
    state = await db.engineer_states.find_one({"_id": document_id(pod, side.workspace), "status": "active"})
    file = await db.observations.find_one({"_id": document_id(pod, f"{side.workspace}/{side.path}"), "current": True})
    if not (state and file and state["branch"]):
        return Branch(side.member, side.branch)
    target = state["target"] or ""
    is_target = state["branch"] in (target, target.partition("/")[2])
    return Branch(side.member, state["branch"], state["head"], is_target, uncommitted=file["commit"] is None)
