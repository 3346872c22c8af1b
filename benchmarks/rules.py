"""What one report costs the decide stage as the pod grows: from decoding it to folding its record."""

import random
import time
from datetime import timedelta

from benchmarks.support.material import compare, show
from benchmarks.support.teams import desks, working
from schemas.codec import decode, encode
from schemas.signals import Signal
from streams.rules.ledger import Ledger
from tests.support.given import START

FILES_EACH = 50
REPORTS = 2_000


class Pod:
    def __init__(self, workspaces, repository):
        self.desks, self.ledger, self.taken = desks("pod", workspaces, FILES_EACH, repository), Ledger(), []
        self.chance, self.position = random.Random(0), 4 * workspaces
        for _ in working(self.desks, self.position, seconds_apart=0, ledger=self.ledger):
            pass

    def report(self):
        self.position += 1
        at = START + timedelta(seconds=self.position * 14 / len(self.desks))
        value = encode(Signal(pod="pod", at=at, body=self.chance.choice(self.desks).work().signal()))
        started = time.process_time()
        self.ledger.assume(self.position, decode(value, Signal))
        self.taken.append(time.process_time() - started)

    def __str__(self):
        state = self.ledger.pods["pod"]
        files = sum(len(workspace.work.changes.files) for workspace in state.workspaces.values())
        return f"{len(state.workspaces)} workspaces, {files:,} changed files, {len(state.episodes):,} episodes"


def pod_size(folder, repo):
    """Both work in one repository of 50,000 files, so each of the larger pod's changes meets ten times as many."""
    large, small = Pod(200, 50_000), Pod(20, 50_000)
    for _ in range(REPORTS // 20):
        for pod in (large, small):
            for _ in range(20):
                pod.report()
    show(f"One report among {large}", large.taken)
    show(f"  among {small}", small.taken)
    compare(large.taken, small.taken)
    print(f"  by the mean, {sum(large.taken) / sum(small.taken):.2f} times")
