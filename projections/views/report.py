"""How cards ended, from the documents of their interventions and of the conflicts that were missed."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from statistics import median

from projections.folds.records import Document
from schemas.domain.kinds import PRIVATE, SEEN_IN_GIT
from schemas.domain.updates import CardEnding
from schemas.http.report import BusyFile, Missed, Period, PodReport, ReportedCard, Step, Tally, Warned

FILES_SHOWN = 10

_WORST_FIRST: tuple[CardEnding, ...] = ("resolved_in_merge", "abandoned", "avoided")
_STEPS: dict[Step, timedelta] = {
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
}
_MOST_PERIODS = 48


def reported_cards(member: str, interventions: Iterable[Document]) -> tuple[list[ReportedCard], int]:
    """The cards that this member may see, and how many more there are that git has no say on."""
    parts = defaultdict[str, list[Document]](list)
    leads = []
    still_open = set[tuple[str, str]]()
    for one in interventions:
        if one["status"] in ("open", "shelved"):
            still_open.add((one.get("repo_id", ""), one["path"]))
        if one.get("to") == [] and one.get("part_of"):
            for card in {*one["part_of"].values()}:
                parts[card].append(one)
        elif one["kind"] not in PRIVATE or member in one["engineers"]:
            leads.append(one)
    cards = (_card(member, lead, parts[lead["id"]], still_open) for lead in leads if lead["kind"] in SEEN_IN_GIT)
    judged = [card for card in cards if card]
    return judged, len(leads) - len(judged)


def _card(member: str, lead: Document, parts: list[Document], still_open: set[tuple[str, str]]) -> ReportedCard | None:
    """It is open while any of its parts is. One conflict that had to be resolved is enough to say that it was."""

    def is_open(one: Document) -> bool:
        """One that a worse card replaced ends with that one."""
        is_replaced = one["status"] == "superseded" and (one.get("repo_id", ""), one["path"]) in still_open
        return not one.get("ending") and (one["status"] in ("open", "shelved") or is_replaced or "ends_with" in one)

    every = [lead, *parts]
    endings = {one.get("ending") for one in every}
    is_over = not any(map(is_open, every))
    ended = next((ending for ending in _WORST_FIRST if ending in endings), None) if is_over else None
    if is_over and ended is None:
        return None
    # A part may have come long after the card that warned of it.
    warned = [
        one["warned_seconds"] + (one["at"] - lead["at"]).total_seconds()
        for one in every
        if ended and one.get("ending") == ended and one.get("warned_seconds") is not None
    ]
    visible = (one for one in every if one["kind"] not in PRIVATE or member in one["engineers"])
    return ReportedCard(
        lead["id"],
        lead["path"],
        ended,
        lead["at"],
        lead["repo"],
        lead["kind"],
        lead["severity"],
        lead["conflict"],
        tuple(sorted({one["path"] for one in visible})),
        round(min(warned), 3) if warned else None,
        lead["answers"][-1]["answer"] if lead["answers"] else None,
    )


def report(
    cards: Iterable[ReportedCard], missed: Iterable[Missed], since: datetime, until: datetime, unjudged: int
) -> PodReport:
    """Hours and days begin as they do in the time zone of `until`."""
    cards = sorted(cards, key=lambda card: (card.at, card.id), reverse=True)
    missed = sorted(missed, key=lambda one: (one.at, one.path), reverse=True)
    counted = [*((card.at, card.ended or "open") for card in cards), *((one.at, "missed") for one in missed)]
    fitting = [name for name, length in _STEPS.items() if until - since <= _MOST_PERIODS * length]
    step: Step = fitting[0] if fitting else "week"
    length = _STEPS[step]
    first = since.astimezone(until.tzinfo).replace(minute=0, second=0, microsecond=0)
    first = first if step == "hour" else first.replace(hour=0)
    periods = [Counter[str]() for _ in range((until - first) // length + 1)]
    for at, how in counted:
        periods[min(max((at - first) // length, 0), len(periods) - 1)][how] += 1
    warned = [card.warned_seconds for card in cards if card.warned_seconds is not None]
    return PodReport(
        since,
        until,
        Tally(**Counter(how for _, how in counted)),
        Warned(len(warned), min(warned), median(warned), max(warned)) if warned else None,
        _busiest(cards, missed),
        step,
        tuple(Period(first + place * length, Tally(**counts)) for place, counts in enumerate(periods)),
        tuple(cards),
        tuple(missed),
        unjudged,
    )


def _busiest(cards: list[ReportedCard], missed: list[Missed]) -> tuple[BusyFile, ...]:
    told = Counter((card.repo, path) for card in cards for path in card.paths)
    untold = Counter((one.repo, one.path) for one in missed)
    ranked = sorted((told + untold).items(), key=lambda item: (-item[1], item[0]))[:FILES_SHOWN]
    return tuple(BusyFile(*file, told[file], untold[file]) for file, _ in ranked)
