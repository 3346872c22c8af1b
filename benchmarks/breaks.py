"""Merges that git accepts and the build does not: how many are foreseen, over pairs of edits that a compiler judged."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.support.mutations import DIALECTS, errors, taken_away, written_again
from podmate.tools.backtest import scoring
from podmate.tools.backtest.pairs import Pair
from schemas.domain.breakages import what_breaks
from tests.support.repos import Repo

PAIRS = 40
MOST_TRIES = 1_000

_NOT_SOURCE = re.compile(r"(^|/)(_*tests?_*|_?examples?|docs?|benche?s?|fuzz|website)/|_test\.go$|\.(d|test|spec)\.ts$")


def breaks(folder, repo):
    """On a clone's main language, or else on Podmate's own `schemas`."""
    checkout = Repo(folder / "checkout")
    if repo:
        Repo(folder).git("clone", "-q", repo, checkout.root)
    else:
        shutil.copytree(
            Path(__file__).parents[1] / "schemas", checkout.root / "schemas", ignore=shutil.ignore_patterns("__py*")
        )
        checkout.git("init", "-q"), checkout.commit()
    paths = [path for path in checkout.git("ls-files").splitlines() if not _NOT_SOURCE.search(path)]
    paths = [path for path in paths if path.startswith("src/")] or paths
    extension = max(DIALECTS, key=lambda one: sum(path.endswith(f".{one}") for path in paths))
    files = {path: (checkout.root / path).read_text("utf-8") for path in paths if path.endswith(f".{extension}")}
    found = dict(islice(_judged(checkout, files, DIALECTS[extension]), PAIRS))
    pairs, truth = [pair for pair, _ in found.values()], {name: broken for name, (_, broken) in found.items()}
    scored(f"Edits to {len(files)} .{extension} files", checkout.root, pairs, truth, scoring.Score())


def _judged(checkout, files, dialect):
    """Pairs in which each side builds and git merges the two, and whether the merge has a new error."""
    base, chance = checkout.git("rev-parse", "HEAD"), random.Random(int(os.environ.get("SEED", 0)))
    known = errors(checkout.root, dialect, files)

    def built(edits):
        checkout.git("reset", "-q", "--hard", base)
        for path, text in edits.items():
            checkout.write(path, text)
        checkout.git("commit", "-q", "-a", "--allow-empty", "-m", "edit")
        return checkout.git("rev-parse", "HEAD") if errors(checkout.root, dialect, files) <= known else None

    # A compiler that stops at a missing dependency would pass everything.
    assert not built({path: f"{text}\n)" for path, text in files.items()}), f"The judge sees no errors: {known}"
    for attempt in range(MOST_TRIES):
        word, taken = taken_away(files, dialect, chance)
        again = written_again(files, word, chance) if taken else {}
        if again and (left := built(taken)) and (right := built(again)):
            checkout.git("merge", "-q", "--no-edit", left, check=False)
            if not checkout.git("ls-files", "--unmerged"):
                new = sorted(errors(checkout.root, dialect, files) - known)
                yield f"{attempt} {word} {new[:1]}", (Pair(left, right, base), bool(new))


def labelled(sources):
    """Each file has a line of `base`, the diffs `left` and `right`, and `breaks` for each pair."""
    total = scoring.Score()
    for repo, file in sources:
        rows = [json.loads(line) for line in file.read_text().splitlines()]
        with tempfile.TemporaryDirectory(prefix="podmate-bench-") as folder:
            Repo(folder).git("clone", "-q", "--bare", "--shared", repo.resolve(), ".")
            pairs = [Pair(*(_applied(folder, row["base"], row[side]) for side in ("left", "right"))) for row in rows]
            scored(file.name, Path(folder), pairs, {row["id"]: row["breaks"] for row in rows}, total)
    show("All", total)


def scored(label, repo, pairs, truth, total):
    score = scoring.Score()
    results = scoring.backtest(scoring.open_repository(repo), pairs, with_truth=False)
    for (name, is_broken), result in zip(truth.items(), results, strict=True):
        assert not result.error, result.error
        for one in (score, total):
            one.add(*(frozenset(["any"] if found else []) for found in (result.breaks, is_broken)))
        if bool(result.breaks) != is_broken:
            print(f"  {name}: {'missed' if is_broken else what_breaks(result.breaks[0])}")
    show(f"{label}, {len(pairs)} pairs", score)


def show(label, score):
    print(f"{label}: {score.caught} breaks caught, {score.missed} missed, {score.false_alarms} false alarms")


def _applied(folder, base, diff):
    repo, index = Repo(folder), {"GIT_INDEX_FILE": f"{folder}/scratch-index"}
    repo.git("read-tree", base, env=index)
    subprocess.run(["git", "apply", "--cached"], cwd=folder, env=os.environ | index, input=diff.encode(), check=True)
    return repo.git("commit-tree", "-p", base, "-m", "edit", repo.git("write-tree", env=index))
