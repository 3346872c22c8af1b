"""What the sketch costs: the time to read a save, and the size of the log, over the day of `growth`."""

import gzip
import time
from itertools import repeat
from unittest.mock import patch

from benchmarks.growth import FIRST_SEQ, day
from benchmarks.support.material import medium, show
from connectors.git.sketches.reader import SketchReader
from schemas.domain.sketches import Sketch
from schemas.domain.work import Report
from tests.support.given import Given, hashed, reported
from tests.support.repos import KEYED


def sketches(folder, repo):
    """The two days are read in step, so that whatever else the machine is doing slows both."""
    origin = medium(folder, repo)
    days = {name: day(origin.clone(name), repeat(KEYED)) for name in ("without", "with")}
    pods = {name: Given("alice") for name in days}
    seconds = {name: [] for name in days}

    def step(name):
        started = time.perf_counter()
        if work := next(days[name], None):
            pods[name].when(reported("alice", Report(hashed("laptop"), FIRST_SEQ + len(seconds[name]), work)))
            seconds[name].append(time.perf_counter() - started)
        return work

    while step("with"):
        with patch.object(SketchReader, "read", lambda *_: Sketch()):
            step("without")
    for name in days:
        show(f"A save read and decided, {name} the sketch", seconds[name])
    # A quiet server compresses each record alone.
    for form, size in (("as JSON", len), ("compressed", lambda value: len(gzip.compress(value)))):
        before, after = (sum(map(size, pod.log)) for pod in pods.values())
        print(f"The log {form}: {after / 1e6:.3f} MB, from {before / 1e6:.3f} MB: {after / before - 1:+.1%}")
