"""Signals and reports as data, for the tests of the pure rules."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

from schemas import signals
from schemas.codec import decode, encode
from schemas.domain.screens import Observation
from schemas.domain.work import Changes, Checkout, FileChange, Hunk, Repo, Report, Work
from schemas.signals import Signal
from streams.rules.ledger import Ledger

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


def hashed(text):
    return sha256(str(text).encode()).hexdigest()[:16]


def edit(line, text, path="app.py", symbol=None, **fields):
    hunk = Hunk(line, line + 1, line, line + 1, hashed(text), symbols=(symbol,) if symbol else ())
    return FileChange(path, "modified", hashed((line, text)), hashed(path), hunks=(hunk,), **fields)


def report(seq, *files, workspace="laptop", repo="shop", branch="topic", main=()):
    checkout = Checkout(workspace, Repo(repo, (hashed(repo),)), branch, base="aa", target="origin/main")
    return Report(hashed(workspace), seq, Work(checkout, Changes(files), Changes(main)))


def reported(member, body):
    return signals.Reported(member, hashed(member), body)


def signal(body, seconds=0, pod="pod"):
    return Signal(pod=pod, at=START + timedelta(seconds=seconds), body=body)


class Given:
    """A pod with a clock. Each signal goes through its codec and the ledger, and gives back its events."""

    def __init__(self, *members):
        self.ledger, self.seconds, self.position, self.log, self.cards = Ledger(), 0, 0, [], []
        self.updates = []
        for member in members:
            self.when(signals.Invited(member))

    @property
    def state(self):
        return self.ledger.pods["pod"]

    def when(self, body):
        self.position += 1
        decided = self.ledger.assume(self.position, decode(encode(signal(body, self.seconds)), Signal))
        if decided is None:
            return []
        value, record = decided
        self.log.append(value)
        self.cards += record.interventions()
        self.updates += record.updates()
        # A save in short is the same change.
        return [{"saved": "work_changed"}.get(tag := event.__struct_config__.tag, tag) for event in record.events]

    def reports(self, member, *files, seq=None, **options):
        return self.when(reported(member, report(seq or self.position, *files, **options)))

    def sees(self, member, mode=None, device=None, origin="screen", **fields):
        observation = mode and Observation(mode, **fields)
        return self.when(signals.Observed(member, hashed(device or member), observation, origin))

    def later(self, seconds):
        self.seconds += seconds
        return self.when(signals.TimerDue())

    def open(self):
        found = (episode.collision for episode in self.state.episodes.values() if not episode.gone)
        return [(collision.kind, collision.path, collision.severity) for collision in found]
