"""Fits and scores the likeness of two changes, over labelled pull requests, as `podmate backtest` reads them."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.support.unfinished import Unfinished
from podmate.tools.backtest import scoring
from podmate.tools.backtest.pairs import read_pairs
from schemas.domain.sketches import WEIGHTS, Likeness, Weights

FALSE_ALARMS = 0.03
"""The threshold allows this many of the other pairs that share a file."""
RIDGE = 0.3


class Row(NamedTuple):
    is_duplicate: bool
    shares_a_file: bool
    likeness: Likeness
    said: bool


def labelled(sources):
    """Each row of a file has `duplicate` and `shares_a_file`, and in `pulls` the two sides' numbers."""
    read = {file.stem: _read(repo, file) for repo, file in sources}
    for name, stages in read.items():
        if others := [row for other in read if other != name for row in read[other]["finished"]]:
            weights = fitted(others)
            print(f"{name}, fitted on the others ({_in_words(weights)}):")
            _report(stages, lambda row, weights=weights: row.likeness.score(weights) >= weights.alike)
        print(f"{name}, with Podmate's own weights ({_in_words(WEIGHTS)}):")
        _report(stages, lambda row: row.said)
    print(f"Fitted on all: {_in_words(fitted([row for stages in read.values() for row in stages['finished']]))}")


def fitted(rows):
    """A logistic regression by Newton's method, scaled so that the weights add up to 1."""
    scored = [row for row in rows if row.likeness.score()]
    features = np.array([(row.likeness.places, row.likeness.words, 1) for row in scored])
    labels = np.array([row.is_duplicate for row in scored])
    ridge, found = np.diag([RIDGE, RIDGE, 1e-6]), np.zeros(3)
    for _ in range(30):
        chance = 1 / (1 + np.exp(-features @ found))
        curvature = (features.T * chance * (1 - chance)) @ features + ridge
        found -= np.linalg.solve(curvature, features.T @ (chance - labels) + ridge @ found)
    places = round(float(found[0] / found[:2].sum()), 2)
    weights = WEIGHTS._replace(places=places, words=round(1 - places, 2))
    others = (row.likeness.score(weights) for row in rows if row.shares_a_file and not row.is_duplicate)
    ranked = sorted(others, reverse=True)
    return weights._replace(alike=round(ranked[int(FALSE_ALARMS * len(ranked))] + 0.0006, 3))


def _read(repo, file):
    labels = [json.loads(line) for line in file.read_text().splitlines() if line.strip()]
    pairs = read_pairs(file.read_bytes(), file.name)
    stages = {"finished": _rows(repo, pairs, labels)}
    duplicates = [(pair, label) for pair, label in zip(pairs, labels, strict=True) if label["duplicate"]]
    with tempfile.TemporaryDirectory(prefix="podmate-bench-") as folder:
        unfinished = Unfinished(repo, Path(folder))
        for stage, cut in (("first commit", unfinished.first_commit), ("half its hunks", unfinished.half)):
            early = [unfinished.with_later_side(pair, label["pulls"], cut) for pair, label in duplicates]
            stages[stage] = _rows(Path(folder), early, [label for _, label in duplicates])
    return stages


def _rows(repo, pairs, labels):
    results = [*scoring.backtest(scoring.open_repository(repo), pairs, with_truth=False)]
    if failed := [one.error for one in results if one.error]:
        raise SystemExit(f"{len(failed)} pairs could not be read; the first because {failed[0]}")
    return [
        Row(label["duplicate"], label["shares_a_file"], one.likeness or Likeness(), one.duplicate)
        for one, label in zip(results, labels, strict=True)
    ]


def _report(stages, says):
    def share(rows):
        said = sum(map(says, rows))
        return f"{said} of {len(rows)} ({said / max(len(rows), 1):.1%})"

    for stage, rows in stages.items():
        print(f"  found, {stage}: {share([row for row in rows if row.is_duplicate])}")
    others = [row for row in stages["finished"] if not row.is_duplicate]
    print(f"  false alarms where they share a file: {share([row for row in others if row.shares_a_file])}")
    print(f"  false alarms on the rest: {share([row for row in others if not row.shares_a_file])}")


def _in_words(weights: Weights):
    return f"places {weights.places}, words {weights.words}, threshold {weights.alike}"
