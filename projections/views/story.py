"""The three sentences at the top of the page, which tell of the clearest risk and all else on its card. Pure."""

from dataclasses import replace

from msgspec import structs

from projections.views.risk_paths import RiskPath
from schemas.domain.lessons import Taught
from schemas.http.graph import Story


def story(paths: list[RiskPath], taught: list[Taught]) -> Story:
    """`taught` is what the pod's latest answers taught, newest first."""
    kin = _on_one_card(paths)
    path = _as_one(kin) if len(kin) > 1 else kin[0]
    happened = path.happened()
    if path.at_risk and len({one.subject.file for one in kin}) > 1:
        happened += " More files are on the same card."
    return Story(happened, path.did(), _learned(path, kin, taught), f"collision:{kin[0].subject.signature}")


def _on_one_card(paths: list[RiskPath]) -> list[RiskPath]:
    """The clearest path and the others on its card, in the order in which they were told."""
    clearest = paths[0]
    alike = [path for path in paths if (path.at_risk, path.is_uncompared) == (clearest.at_risk, clearest.is_uncompared)]
    kin = [path for path in alike if _cards_of(clearest) & _cards_of(path)]
    # A third party's own card is tied to the first one only through its parts.
    cards = {card for path in kin for card in _cards_of(path)}
    return sorted((path for path in alike if cards & _cards_of(path)), key=_order_told) or [clearest]


def _cards_of(path: RiskPath) -> set[str]:
    return {card for last in path.cards[-1:] for card in (last["id"], *last.get("part_of", {}).values())}


def _order_told(path: RiskPath) -> tuple[object, ...]:
    card = path.cards[-1]
    return card["at"], len(card.get("part_of", {})), path.subject.path, path.subject.signature


def _as_one(kin: list[RiskPath]) -> RiskPath:
    """The first, with everyone who collides in its file and every answer to the card."""
    lead = kin[0]
    same = [path for path in kin if path.subject.file == lead.subject.file]
    engineers = tuple(sorted({name for path in same for name in path.subject.engineers}))
    answers = {given["member"]: given for path in kin for given in path.cards[-1]["answers"]}
    card = lead.cards[-1] | {"answers": [*answers.values()], "to": None}
    return replace(lead, subject=structs.replace(lead.subject, engineers=engineers), cards=[*lead.cards[:-1], card])


def _learned(path: RiskPath, kin: list[RiskPath], taught: list[Taught]) -> str:
    episodes = {one.latest["id"] for one in kin}
    lessons = (lesson for one in kin for lesson in one.lessons if lesson["episode"] in episodes)
    answers = {lesson.get("choice") or lesson["id"] for lesson in lessons}
    if own := [one.summary for one in taught if (one.lesson.choice or one.lesson.id) in answers]:
        return " ".join(own[:2])
    if learned := path.learned():
        return learned
    if taught:
        return f"Nothing from this one so far. The latest lesson: {taught[0].summary}"
    return "Nothing yet: it learns when someone accepts or dismisses a card."
