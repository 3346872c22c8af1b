"""The cards as the page shows them: one for each cause, with only what still collides."""

from projections.folds.fold import document_id
from projections.mongo.store import Database
from projections.queries import lessons
from schemas.domain.collisions import RANK, Action, Intervention, as_cards, ways_to_end
from schemas.domain.kinds import KINDS
from schemas.http.page import OpenCard, Part

Owners = dict[tuple[str, str], tuple[str, Action]]
"""The owner and the action that were learned, by repository and path."""


async def gathered(db: Database, pod_id: str, cards: list[OpenCard], member: str, most_parts: int) -> list[OpenCard]:
    """A part that the member has yet to answer stands for the rest."""
    standing = await _standing(db, pod_id, [card.intervention for card in cards])
    answers = {card.intervention.id: card.answers for card in cards}
    known: Owners = {
        (lesson["subject"]["repo_id"], lesson["subject"]["path"]): (lesson["owner"], lesson["action"])
        for lesson in await lessons.about(db, pod_id, (one.path for one in standing))
        if lesson["kind"] == "owner"
    }
    found = []
    for parts in as_cards(standing, member):
        first, *rest = sorted(parts, key=lambda part: any(given.member == member for given in answers[part.id]))
        shown = tuple(map(_part, rest[:most_parts]))
        implied = _implied([first, *rest], known, member)
        found.append(OpenCard(first, answers[first.id], shown, len(rest), *implied, names=tuple(first.names)))
    return found


async def _standing(db: Database, pod_id: str, raised: list[Intervention]) -> list[Intervention]:
    """An intervention stays open for the settle time after its collision has gone or got milder."""
    episodes = {"_id": {"$in": [document_id(pod_id, one.episode) for one in raised]}, "status": "open"}
    ranks = {one["id"]: RANK[one["severity"]] async for one in db.collisions.find(episodes, {"id": 1, "severity": 1})}
    return [one for one in raised if ranks.get(one.episode, 0) >= RANK[one.severity]]


def _part(part: Intervention) -> Part:
    ways = ways_to_end(part.sides, part.driver)
    return Part(part.id, part.path, part.severity, part.engineers, tuple(part.names), tuple(ways))


def _implied(parts: list[Intervention], known: Owners, member: str) -> tuple[str | None, Action | None]:
    """As in learning: what is known of each file, or else whoever was there first and what its card suggests."""
    files: Owners = {}
    for part in parts:
        if KINDS[part.kind].is_shared_file and member in part.engineers:
            file = part.repo_id, part.path
            action = "ping_teammate" if part.action == "rebase_on_main" else part.action
            files.setdefault(file, known.get(file, (part.sides[0].member, action)))
    owners = {owner for owner, _ in files.values()}
    actions = {action for _, action in files.values()}
    return owners.pop() if len(owners) == 1 else None, actions.pop() if len(actions) == 1 else None
