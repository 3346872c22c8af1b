"""The three sentences at the top of the page, which tell of the clearest risk and all else on its card. Pure."""

from dataclasses import replace

from msgspec import structs

from projections.views.causes import by_cause, in_order_told, worst_of
from projections.views.risk_paths import RiskPath
from schemas.domain.lessons import Taught
from schemas.http.graph import Story
from schemas.text import listed


def story(paths: list[RiskPath], taught: list[Taught]) -> Story:
    """`taught` is what the pod's latest answers taught, newest first."""
    kin = in_order_told(by_cause(paths)[0])
    worst = worst_of(kin)
    in_file = [one for one in kin if one.subject.file == worst.subject.file]
    path = _as_one(worst, in_file, kin) if len(kin) > 1 else worst
    happened = path.happened()
    if others := sorted({name for one in in_file for name in one.subject.engineers} - {*path.subject.engineers}):
        happened += f" It also {'involves' if path.is_open else 'involved'} {listed(others)}."
    if path.at_risk and len({one.subject.file for one in kin}) > 1:
        happened += " More files are on the same card."
    return Story(happened, path.did(), _learned(path, kin, taught), f"collision:{worst.subject.signature}")


def _as_one(lead: RiskPath, in_file: list[RiskPath], kin: list[RiskPath]) -> RiskPath:
    """With everyone who collides in its file in the same way, and every answer to the card."""
    same = [path for path in in_file if path.told["cause"] == lead.told["cause"]]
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
