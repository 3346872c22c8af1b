"""`podmate eval research`: whether each row's reading would get a card against its edit."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from podmate.terminal import print_json, say
from podmate.tools.evaluation.rows import read_rows
from podmate.tools.evaluation.scoring import labels_of, model_or_none, print_rates, share
from schemas.fields import MAX_SYMBOLS
from streams.matching.embedding import Embedder
from streams.rules.likeness.research import (
    NOTHING,
    THRESHOLD,
    Overlap,
    edit_texts,
    overlap,
    reading_text,
)
from streams.rules.likeness.subjects import Edit, Reading

_OTHERS = 100


class Case(Struct):
    topic: str | None
    path: str | None
    source: str | None = None
    symbols: tuple[str, ...] | None = None
    imports: tuple[str, ...] | None = None
    overlap: bool | None = None


def evaluate(path: Path, as_json: bool) -> None:
    cases = read_rows(path, Case)
    labels = [] if as_json else labels_of(path, "overlap", [case.overlap for case in cases])
    model = model_or_none()
    found = [score(case, model) for case in cases]
    fired = [one.score >= THRESHOLD for one in found]
    if as_json:
        for one, fires in zip(found, fired, strict=True):
            print_json({"score": one.score, "overlap": fires})
        return
    for number, (case, one, fires, label) in enumerate(zip(cases, found, fired, labels, strict=True), 1):
        if fires != label:
            pair = f"{(case.topic or '')[:80]} against {(case.path or '')[-80:]}"
            say(f"Row {number}, {'missed' if label else 'false alarm'}: {pair}, {one.score:.3f}, {one.reason}")
    print_rates({"overlap": fired}, labels, model)
    if mixed := [score(case, model).score >= THRESHOLD for case in shuffled(cases)]:
        say(f"Topics against other rows' files: {share(sum(mixed), len(mixed))} fire")


def shuffled(cases: list[Case]) -> list[Case]:
    """Most pairs in use are like these: unrelated, though a few happen to overlap."""
    return [
        replace(other, topic=case.topic, source=case.source)
        for place, case in enumerate(cases)
        for other in (cases[(place + step) % len(cases)] for step in range(1, min(len(cases), _OTHERS + 1)))
        if other.topic != case.topic and other.path != case.path
    ]


def score(case: Case, model: Embedder | None) -> Overlap:
    # The pipeline compares only a screen that has a topic, and only with a file.
    if not (case.topic and case.path):
        return NOTHING
    reading = Reading(case.topic, case.source)
    edit = Edit(case.path, (case.symbols or ())[:MAX_SYMBOLS], case.imports or ())
    return overlap(reading, edit, model.similarities(reading_text(reading), edit_texts(edit)) if model else None)
