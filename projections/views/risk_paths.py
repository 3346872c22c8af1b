"""Collapses a pod's records into risk paths: one for each collision and all its repeats, the clearest first. Pure."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from projections.folds.records import Document
from projections.folds.wording import explained
from schemas.codec import convert
from schemas.domain.collisions import ACTION_WORDS, RANK
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Subject, Taught
from schemas.http.presence import Uncompared
from schemas.text import listed


class Records(NamedTuple):
    """The part of a pod's record collections that is in view. Each list is bounded.

    `lessons` are the newest in force, and `known` are those about the files of `collisions`.
    """

    pod: Document
    model: Document
    workspaces: list[Document]
    observations: list[Document]
    collisions: list[Document]
    interventions: list[Document]
    lessons: list[Document]
    counts: dict[str, int]
    screens: list[Document]
    tasks: list[Document]
    known: list[Document]
    uncompared: Uncompared
    taught: list[Taught]


@dataclass
class RiskPath:
    """`episodes` and `cards` are oldest first, but an open episode is always last.

    `lessons` came from its own cards. `known` are all that apply to it, whichever collision taught them.
    """

    subject: Subject
    episodes: list[Document] = field(default_factory=list)
    cards: list[Document] = field(default_factory=list)
    lessons: list[Document] = field(default_factory=list)
    known: list[Document] = field(default_factory=list)

    @property
    def latest(self) -> Document:
        return self.episodes[-1]

    @property
    def is_open(self) -> bool:
        return bool(self.latest["status"] == "open")

    @property
    def at_risk(self) -> bool:
        return self.is_open and self.latest["severity"] != "info"

    @property
    def is_uncompared(self) -> bool:
        return self.is_open and self.latest["cause"] == "unknown"

    @property
    def told(self) -> Document:
        """What to describe it by: its card, once all that remains of that is harmless."""
        return self.latest if self.at_risk or self.is_uncompared or not self.cards else self.cards[-1]

    @property
    def weight(self) -> tuple[int, bool]:
        """A lesson can make a shared function as severe as a merge that will fail, but never as certain."""
        fails = self.told["conflict"] or KINDS[self.subject.kind].breaks
        return RANK[self.told["severity"]], bool(fails)

    @property
    def waiting(self) -> bool:
        card = self.cards[-1] if self.cards else None
        return bool(card and self.is_open and card["status"] == "open" and not card["answers"])

    def happened(self) -> str:
        worst = self.told
        who = listed(self.subject.engineers)
        cause = explained(worst["cause"], worst.get("held"), worst.get("landed", False))
        first, last = worst["sides"][0], worst["sides"][-1]
        now = self.is_open and worst is self.latest
        if story := KINDS[self.subject.kind].story:
            facts = {"first": first, "last": last, "path": worst["path"], "topic": worst.get("topic"), "cause": cause}
            return story[0 if now else 1].format_map(facts)
        if now and (worst["held"] or worst["landed"]):
            return f"{who} overlap in {self.subject.path}. {cause}"
        if now:
            are = {1: "has two checkouts working", 2: "are both working"}.get(
                len(self.subject.engineers), "are all working"
            )
            return f"{who} {are} in {self.subject.path}. {cause}"
        if self.latest["status"] == "suspended":
            return f"{who} collided in {self.subject.path}. One has paused sharing, so how it stands is unknown."
        return f"{who} collided in {self.subject.path}, and that is over now."

    def did(self) -> str:
        dismissed_by = self.latest.get("dismissed_by")
        if dismissed_by and not any(card["episode"] == self.latest["id"] for card in self.cards):
            return f"Stayed quiet, because {dismissed_by} dismissed this warning before."
        if not self.cards:
            return "Recorded it, and interrupted no one."
        card = self.cards[-1]
        known = card["seen_before"]
        recalled = f"Remembered that {known['owner']} owns the file, and told" if known else "Told"
        answers = [f"{given['member']} {given['answer']}" for given in card["answers"]]
        answered = listed(answers) if answers else "No answer yet" if card["status"] == "open" else "No one answered"
        before_it = [one["severity"] for one in self.cards[:-1] if one["episode"] == card["episode"]]
        is_worse = before_it and before_it[-1] != card["severity"]
        times = "again, as it got worse" if is_worse else "again" if before_it else "once"
        if card["to"] == []:
            return f"Added it to a card that they had already, and interrupted no one again. {answered}."
        whom = listed(card["to"]) if card.get("to") else "them"
        before = ", before the merge," if KINDS[self.subject.kind].pairs_checkouts else "," if is_worse else ""
        return f"{recalled} {whom} {times}{before} to {ACTION_WORDS[card['action']]}. {answered}."

    def learned(self) -> str | None:
        """None until someone has answered."""
        if self.lessons:
            return " ".join(lesson["summary"] for lesson in self.lessons)
        if self.known:
            earlier = "From an earlier collision: " if self.latest["seen_before"] else ""
            return earlier + " ".join(lesson["summary"] for lesson in self.known)
        answers = [given["answer"] for card in self.cards for given in card["answers"]]
        if "accepted" in answers and not KINDS[self.subject.kind].is_shared_file:
            return "That the card was wanted. An owner is learned only when two people change one file."
        if answers:
            return "Nothing that still stands: the collision was not real, or its lesson has ended."
        return None


def card_id(intervention: Document) -> str:
    """That of the card which it leads, or else is part of."""
    is_a_part = intervention["to"] == [] and intervention.get("part_of")
    return str(next(iter(intervention["part_of"].values())) if is_a_part else intervention["id"])


def risk_paths(records: Records) -> list[RiskPath]:
    paths: dict[str, RiskPath] = {}
    by_episode: dict[str, RiskPath] = {}
    episodes = {episode["id"]: episode for episode in records.collisions}.values()
    for episode in sorted(episodes, key=_liveliness):
        subject = convert(episode | {"engineers": sorted(episode["engineers"])}, Subject)
        by_episode[episode["id"]] = path = paths.setdefault(subject.signature, RiskPath(subject))
        path.episodes.append(episode)
    for card in records.interventions:
        by_episode[card["episode"]].cards.append(card)
    for lesson in {lesson["id"]: lesson for lesson in (*records.lessons, *records.known)}.values():
        if lesson["episode"] in by_episode:
            by_episode[lesson["episode"]].lessons.append(lesson)
    known = defaultdict(list)
    for lesson in records.known:
        about = convert(lesson["subject"], Subject)
        known[about.file if lesson["kind"] == "owner" else about.signature].append(lesson)
    for signature, path in paths.items():
        path.known = known[path.subject.file] * KINDS[path.subject.kind].is_shared_file + known[signature]
    return sorted(paths.values(), key=_clarity, reverse=True)


def by_member(paths: list[RiskPath]) -> dict[str, list[RiskPath]]:
    found = defaultdict(list)
    for path in paths:
        for member in path.subject.engineers:
            found[member].append(path)
    return found


def _liveliness(episode: Document) -> tuple[object, ...]:
    is_open = episode["status"] == "open"
    return is_open, is_open and RANK[episode["severity"]], episode["detected_at"], episode["log_offset"]


def _clarity(path: RiskPath) -> tuple[object, ...]:
    """Open risks lead, the worst and those seen before first. Then come what could not be compared, what taught
    a lesson, and what got a card.
    """
    latest = path.latest
    urgency = (*path.weight, bool(latest["seen_before"])) if path.at_risk else (0, False, False)
    newest = max(document["log_offset"] for document in (*path.episodes, *path.cards, *path.lessons))
    return (
        urgency,
        path.is_uncompared,
        not path.at_risk and bool(path.lessons),
        bool(path.cards),
        path.is_open,
        newest,
        bool(path.cards) and path.cards[-1]["to"] != [],
        path.subject.signature,
    )
