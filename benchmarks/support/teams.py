"""Made-up teams at work, as the signals that they send. Seeded, and sized like a sidecar's reports on Flask.

Of a workspace's signals, 84% are saves, 5% a file entering or leaving its changes, 2% commits or fetches, and 9%
heartbeats. Every card is answered with a chance of one in two. Some files are far more popular than others.
"""

import random
from datetime import timedelta
from itertools import accumulate

from msgspec.structs import replace

from schemas import signals
from schemas.domain.work import Changes, Checkout, FileChange, Hunk, Repo, Report, Since, Work
from schemas.signals import Signal
from streams.rules.ledger import Ledger
from tests.support.given import START, hashed

IMPORTS = ("typing", "jinja2.loaders", "werkzeug.routing")


class Repository:
    def __init__(self, files):
        self.paths = [f"src/shop/part_{n // 25}/module_{n}.py" for n in range(files)]
        # A tenth of the files get two fifths of the changes.
        self._weights = [*accumulate(6 if n % 10 == 0 else 1 for n in range(files))]

    def pick(self, chance):
        return chance.choices(self.paths, cum_weights=self._weights)[0]


class Desk:
    """One workspace, which keeps about `files` files changed, in up to four places each."""

    def __init__(self, pod, member, repository, files):
        self.pod, self.member, self.repository, self.size = pod, member, repository, files
        self.chance, self.seq, self.files = random.Random(f"{pod}/{member}"), 1_798_000_000_000_000, {}
        marks, start = (hashed(pod), hashed((pod, "remote"))), self._hash()[:12]
        where = {"head": start, "base": hashed(pod)[:12], "tip": hashed(pod)[:12], "target": "origin/main"}
        self.checkout = Checkout("shop", Repo("shop", marks), f"{member}/topic", **where, fetched_at=START)
        while len(self.files) < files:
            self.current = repository.pick(self.chance)
            for _ in range(self.chance.randint(1, 3)):
                self._edit(self.current, elsewhere=True)

    def report(self):
        files = tuple(self.files[path] for path in sorted(self.files))
        return Report(hashed(self.member), self.seq, Work(self.checkout, Changes(files)))

    def signal(self):
        return signals.Reported(self.member, hashed(self.member)[:12], self.report())

    def work(self):
        roll = self.chance.random()
        self.seq += self.chance.randrange(1, 10**7) if roll < 0.91 else 0
        if roll < 0.84:
            self.save()
        elif roll < 0.89 and len(self.files) >= self.size:
            del self.files[self.chance.choice([path for path in sorted(self.files) if path != self.current])]
        elif roll < 0.89:
            self.current = self.repository.pick(self.chance)
            self._edit(self.current, elsewhere=True)
        elif roll < 0.90:
            self._commit()
        elif roll < 0.91:
            self.checkout = replace(self.checkout, base=(tip := self._hash()[:12]), tip=tip)
        return self

    def save(self):
        if elsewhere := self.chance.random() < 0.05:
            self.current = self.chance.choice(sorted(self.files))
        self.seq += 1
        self._edit(self.current, elsewhere)
        return self

    def _edit(self, path, elsewhere):
        file = self.files.get(path) or FileChange(path, "modified", base_digest=hashed(path), imports=IMPORTS, depth=1)
        hunks = {hunk.start: hunk for hunk in file.hunks}
        line = self.chance.randrange(5, 400, 5) if elsewhere and len(hunks) < 4 else self.chance.choice([*hunks])
        anchors = hashed((path, line))[:8] + hashed((path, line + 1))[:8]
        hunks[line] = Hunk(line, line + 1, line, line + 3, self._hash(), anchors, (f"Basket.method_{line // 20}",))
        since = tuple(replace(one, hunks=(replace(hunks[line], anchors="", symbols=()),)) for one in file.since)
        self.files[path] = replace(file, digest=self._hash(), hunks=tuple(map(hunks.get, sorted(hunks))), since=since)

    def _commit(self):
        commit, file = self._hash()[:12], self.files[self.current]
        self.checkout = replace(self.checkout, head=commit, commits=(commit, *self.checkout.commits[:4]))
        self.files[file.path] = replace(file, since=(Since(commit, file.path, file.digest, ()), *file.since[:1]))

    def _hash(self):
        return f"{self.chance.getrandbits(64):016x}"


def desks(pod, members=10, files=6, repository=240):
    shared = Repository(repository)
    return [Desk(pod, f"member{n}", shared, files) for n in range(members)]


def working(everyone, count, seconds_apart=1.4, start=START, ledger=None):
    """The pods' founding and then their work: `count` signals, each with its log record or None."""
    ledger, chance = ledger or Ledger(), random.Random(0)
    waiting = [(desk.pod, body) for desk in everyone for body in (signals.Invited(desk.member), desk.signal())][::-1]
    for position in range(count):
        pod, body = waiting.pop() if waiting else ((desk := chance.choice(everyone)).pod, desk.work().signal())
        signal = Signal(pod=pod, at=start + timedelta(seconds=position * seconds_apart), body=body)
        value, record = ledger.assume(position, signal) or (None, None)
        for card in record.interventions() if record else ():
            if chance.random() < 0.5:
                answer = chance.choice(["accepted", "accepted", "dismissed"])
                waiting.insert(0, (pod, signals.Answered(card.engineers[0], card.id, answer)))
        yield signal, value
