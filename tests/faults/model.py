"""What the signals should lead to, worked out from their JSON with none of the product's code.

It knows only as much as the load uses: one workspace for each member, and one changed line in each file.
It cannot work out ids, so it is told which card or task a member meant by one.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tests.faults.model_tasks import Tasks

RANK = {None: 0, "info": 1, "warn": 2, "critical": 3}


@dataclass
class Card:
    """`answers` has each member's last. `plan` is who goes first, who said so, and their note."""

    pod: str
    at: datetime
    path: str
    pair: tuple
    severity: str
    status: str = "open"
    answers: dict = field(default_factory=dict)
    plan: tuple | None = None

    @property
    def cause(self):
        return cause(self.pod, self.at, self.path, self.pair, self.severity)


@dataclass
class Episode:
    """`severity` is None while the two do not share the file.

    `function` is the one that they share, and `former` has when they stopped sharing each other one.
    """

    severity: str | None = None
    told: str | None = None
    eased_at: datetime | None = None
    card: Card | None = None
    function: str | None = None
    former: dict = field(default_factory=dict)


def cause(pod, at, path, pair, severity):
    return pod, at.isoformat(timespec="milliseconds"), path, tuple(sorted(pair)), severity


def severity_of(ours, theirs):
    if ours is None or theirs is None:
        return None
    if ours["start"] == theirs["start"]:
        return "info" if ours["digest"] == theirs["digest"] else "critical"
    return "warn" if ours.get("symbols") and ours["symbols"] == theirs.get("symbols") else "info"


class Pod:
    """An episode's key is its path, its two members, and the one whose screen it is on, if any."""

    def __init__(self, name, meant):
        self.name, self.meant, self.settle, self.tasks = name, meant, timedelta(seconds=30), Tasks(meant)
        self.seqs, self.files, self.screens, self.episodes, self.cards, self.plans = {}, {}, {}, {}, [], set()

    def take(self, signal):
        """Whether the signal changed anything, and so must have a record in the log. None if it may have one."""
        at, body = datetime.fromisoformat(signal["at"]), signal["body"]
        changed = self._close_settled(at) | self.tasks.answer_overdue(at)
        if body["type"] == "invited" and body["member"] not in self.seqs:
            self.seqs[body["member"]], self.files[body["member"]] = 0, {}
        elif body["type"] == "configured" and timedelta(seconds=body["settle_seconds"]) != self.settle:
            self.settle = timedelta(seconds=body["settle_seconds"])
        elif body["type"] == "reported" and body["report"]["seq"] > self.seqs[body["member"]]:
            self._report(body["member"], body["report"], at)
            self._look_at_screens(at)
        elif body["type"] == "observed" and body["observation"] != self.screens.get(body["member"]):
            self.screens[body["member"]] = body["observation"]
            self._look_at_screens(at)
        elif body["type"] == "answered":
            # An answer that is given again may still change what the pod has learned, of which the model knows nothing.
            return self._answer(body) or changed or None
        elif body["type"] == "task_opened":
            self.tasks.open(body, at)
        elif body["type"] == "task_ended":
            self.tasks.end(body)
        else:
            return (body["type"] == "task_scored" and self.tasks.score(body["request"])) or changed
        return True

    def _close_settled(self, at):
        settled = [key for key, one in self.episodes.items() if one.eased_at and at - one.eased_at >= self.settle]
        for key in settled:
            episode = self.episodes.pop(key)
            if episode.card:
                episode.card.status = "resolved"
            if episode.severity:
                told = "warn" if episode.severity == "warn" else None
                self.episodes[key] = Episode(episode.severity, told, function=episode.function)
        return bool(settled)

    def _report(self, member, report, at):
        before, files = self.files[member], (report["work"] or {}).get("changes", {}).get("files", ())
        self.seqs[member], self.files[member] = report["seq"], {file["path"]: file["hunks"][0] for file in files}
        for other in self.files.keys() - {member}:
            for path in (before.keys() | self.files[member].keys()) & self.files[other].keys():
                severity = severity_of(self.files[member].get(path), self.files[other][path])
                key = path, tuple(sorted((member, other))), None
                if severity:
                    self._share(key, self.files[other][path]["symbols"][0] if severity == "warn" else None, at)
                self._meet(key, severity, at)

    def _share(self, key, function, at):
        """Where no card is waiting to say so, another shared function is a new collision."""
        episode = self.episodes.setdefault(key, Episode())
        if function != episode.function:
            is_recent = function in episode.former and at - episode.former[function] < self.settle
            if function and episode.told and not episode.card and not is_recent:
                episode = self.episodes[key] = Episode()
            episode.former[episode.function] = at
            episode.function = function

    def _look_at_screens(self, at):
        found = dict.fromkeys(key for key in self.episodes if key[2])
        for viewer, seen in self.screens.items():
            path = (seen or {}).get("file")
            for other in (one for one in self.files if one != viewer and path in self.files[one]):
                found[path, tuple(sorted((viewer, other))), viewer] = "info" if path in self.files[viewer] else "warn"
        for key, severity in found.items():
            self._meet(key, severity, at)

    def _answer(self, body):
        """Whether it is news."""
        card = next(card for card in reversed(self.cards) if card.cause == self.meant[body["intervention"]])
        member, before = body["member"], (card.answers.copy(), card.plan)
        card.answers[member] = body["answer"]
        episode = self.episodes.get((card.path, card.pair, None))
        if episode and episode.card is card and episode.severity:
            if body.get("note"):
                card.plan = body["first"], member, body["note"]
                self.plans.add(card.plan)
            elif body["answer"] == "dismissed" and card.plan and card.plan[1] == member:
                card.plan = None
        return before != (card.answers, card.plan)

    def _meet(self, key, severity, at):
        episode = self.episodes.setdefault(key, Episode())
        episode.severity = severity
        if RANK[severity] > max(RANK[episode.told], RANK["info"]):
            if episode.card:
                episode.card.status = "superseded"
            episode.told, episode.card = severity, Card(self.name, at, *key[:2], severity)
            self.cards.append(episode.card)
        is_eased = severity is None or RANK[severity] < RANK[episode.told]
        episode.eased_at = (episode.eased_at or at) if is_eased else None


class Model:
    """`meant` has a card's cause, or a task's title, by its id."""

    def __init__(self, meant):
        self.pods, self.meant, self.logged, self.perhaps_logged = {}, meant, [], []

    def take(self, partition, offset, signal):
        name = signal["pod"]
        if name not in self.pods:
            self.pods[name] = Pod(name, self.meant)
        if (changed := self.pods[name].take(signal)) is not False:
            (self.logged if changed else self.perhaps_logged).append((partition, offset))

    @property
    def cards(self):
        return [card for pod in self.pods.values() for card in pod.cards]

    @property
    def is_at_rest(self):
        """Whether no timer is still to change anything."""
        return not any(
            pod.tasks.waiting or any(pod.screens.values()) or any(one.eased_at for one in pod.episodes.values())
            for pod in self.pods.values()
        )
