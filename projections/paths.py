"""Collapses a pod's records into risk paths: one for each collision and all its repeats, the clearest first. Pure."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from projections.records import Document
from projections.wording import explained
from schemas.codec import convert
from schemas.collisions import ACTION_WORDS, RANK
from schemas.graph import Story
from schemas.lessons import Subject
from schemas.text import listed


class Records(NamedTuple):
    """The part of a pod's record collections that is in view. Each list is bounded."""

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


@dataclass
class RiskPath:
    """`episodes` and `cards` are oldest first, but an open episode is always last."""

    subject: Subject
    episodes: list[Document] = field(default_factory=list)
    cards: list[Document] = field(default_factory=list)
    lessons: list[Document] = field(default_factory=list)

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
    def waiting(self) -> bool:
        return bool(self.cards and self.cards[-1]["status"] == "open" and not self.cards[-1]["answers"])

    def happened(self) -> str:
        worst = self.latest if self.at_risk or not self.cards else self.cards[-1]
        who, cause = (
            listed(self.subject.engineers),
            explained(worst["cause"], worst.get("held"), worst.get("landed", False)),
        )
        first, last = worst["sides"][0], worst["sides"][-1]
        now = self.is_open and worst is self.latest
        if self.subject.kind == "research":
            reads, edits = ("is", "edits") if now else ("was", "edited")
            reading = f"{last['member']} {reads} researching {worst['topic']}"
            return f"{reading} while {first['member']} {edits} {worst['path']}."
        if self.subject.kind == "task":
            tasks = f'{first["member"]} took on "{first["path"]}", and {last["member"]} "{last["path"]}".'
            return f"{tasks} {cause if now else 'That is settled now.'}"
        if now and (worst["held"] or worst["landed"]):
            return f"{who} overlap in {self.subject.path}. {cause}"
        if now:
            are = "are both working" if len(self.subject.engineers) > 1 else "has two checkouts working"
            return f"{who} {are} in {self.subject.path}. {cause}"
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
        times = "once" if sum(one["episode"] == card["episode"] for one in self.cards) == 1 else "again as it got worse"
        if card["to"] == []:
            return f"Added it to a card that they had already, and interrupted no one again. {answered}."
        whom = listed(card["to"]) if card.get("to") else "them"
        before = ", before the merge," if self.subject.kind == "file" else ""
        return f"{recalled} {whom} {times}{before} to {ACTION_WORDS[card['action']]}. {answered}."

    def learned(self) -> str:
        if self.lessons:
            return " ".join(lesson["summary"] for lesson in self.lessons)
        if known := self.latest["seen_before"]:
            return f"From an earlier collision: {known['owner']} owns {self.subject.path}."
        answers = [given["answer"] for card in self.cards for given in card["answers"]]
        if "accepted" in answers and self.subject.kind != "file":
            return "That the card was wanted. An owner is learned only when two people change one file."
        if answers:
            return "Nothing that still stands: the collision was not real, or its lesson has ended."
        return "Nothing yet: it learns when someone accepts or dismisses a card."

    def story(self) -> Story:
        return Story(self.happened(), self.did(), self.learned(), f"collision:{self.subject.signature}")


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
    for lesson in records.lessons:
        if lesson["episode"] in by_episode:
            by_episode[lesson["episode"]].lessons.append(lesson)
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
    """Open risks lead, the worst and those seen before first. Then come what taught a lesson, and what got a card."""
    latest = path.latest
    urgency = (RANK[latest["severity"]], bool(latest["seen_before"])) if path.at_risk else (0, False)
    newest = max(document["log_offset"] for document in (*path.episodes, *path.cards, *path.lessons))
    return (
        urgency,
        not path.at_risk and bool(path.lessons),
        bool(path.cards),
        path.is_open,
        newest,
        bool(path.cards) and path.cards[-1]["to"] != [],
        path.subject.signature,
    )
