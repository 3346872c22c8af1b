"""What the signals should lead to, worked out from their JSON with none of the product's code.

It knows only as much as the load uses: one workspace for each member, and one changed line in each file.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

RANK = {None: 0, "info": 1, "warn": 2, "critical": 3}


@dataclass
class Card:
    pod: str
    at: datetime
    path: str
    pair: tuple
    severity: str
    status: str = "open"

    @property
    def cause(self):
        return cause(self.pod, self.at, self.path, self.pair, self.severity)


@dataclass
class Episode:
    """`severity` is None while the two do not share the file."""

    severity: str | None = None
    told: str | None = None
    eased_at: datetime | None = None
    card: Card | None = None


def cause(pod, at, path, pair, severity):
    return pod, at.isoformat(timespec="milliseconds"), path, tuple(sorted(pair)), severity


def severity_of(ours, theirs):
    if ours is None or theirs is None:
        return None
    if ours["start"] == theirs["start"]:
        return "info" if ours["digest"] == theirs["digest"] else "critical"
    return "warn" if ours.get("symbols") and ours["symbols"] == theirs.get("symbols") else "info"


class Pod:
    def __init__(self, name):
        self.name, self.settle = name, timedelta(seconds=30)
        self.seqs, self.files, self.episodes, self.cards = {}, {}, {}, []

    def take(self, signal):
        """Whether the signal changed anything, and so must have a record in the log."""
        at, body = datetime.fromisoformat(signal["at"]), signal["body"]
        changed = self._close_settled(at)
        if body["type"] == "invited" and body["member"] not in self.seqs:
            self.seqs[body["member"]], self.files[body["member"]] = 0, {}
        elif body["type"] == "configured" and timedelta(seconds=body["settle_seconds"]) != self.settle:
            self.settle = timedelta(seconds=body["settle_seconds"])
        elif body["type"] == "reported" and body["report"]["seq"] > self.seqs[body["member"]]:
            self._report(body["member"], body["report"], at)
        else:
            return changed
        return True

    def _close_settled(self, at):
        settled = [key for key, one in self.episodes.items() if one.eased_at and at - one.eased_at >= self.settle]
        for key in settled:
            episode = self.episodes.pop(key)
            if episode.card:
                episode.card.status = "resolved"
            if episode.severity:
                self.episodes[key] = Episode(episode.severity, "warn" if episode.severity == "warn" else None)
        return bool(settled)

    def _report(self, member, report, at):
        before, files = self.files[member], (report["work"] or {}).get("changes", {}).get("files", ())
        self.seqs[member], self.files[member] = report["seq"], {file["path"]: file["hunks"][0] for file in files}
        for other in self.files.keys() - {member}:
            for path in (before.keys() | self.files[member].keys()) & self.files[other].keys():
                severity = severity_of(self.files[member].get(path), self.files[other][path])
                self._meet(path, tuple(sorted((member, other))), severity, at)

    def _meet(self, path, pair, severity, at):
        episode = self.episodes.setdefault((path, pair), Episode())
        episode.severity = severity
        if RANK[severity] > max(RANK[episode.told], RANK["info"]):
            if episode.card:
                episode.card.status = "superseded"
            episode.told, episode.card = severity, Card(self.name, at, path, pair, severity)
            self.cards.append(episode.card)
        is_eased = severity is None or RANK[severity] < RANK[episode.told]
        episode.eased_at = (episode.eased_at or at) if is_eased else None


class Model:
    def __init__(self):
        self.pods, self.logged = {}, []

    def take(self, partition, offset, signal):
        name = signal["pod"]
        if name not in self.pods:
            self.pods[name] = Pod(name)
        if self.pods[name].take(signal):
            self.logged.append((partition, offset))

    @property
    def cards(self):
        return [card for pod in self.pods.values() for card in pod.cards]

    @property
    def settling(self):
        return sum(bool(episode.eased_at) for pod in self.pods.values() for episode in pod.episodes.values())
