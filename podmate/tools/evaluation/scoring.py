"""What the two text evaluations share: the model, and the counting."""

import os
from collections.abc import Sequence
from pathlib import Path

from podmate.terminal import print_table, say, warn
from schemas.errors import PodmateError
from schemas.text import counted
from streams.matching.embedding import Embedder, ModelUnavailable
from streams.matching.loading import load_embedder


def model_or_none() -> Embedder | None:
    """Like the match stage, this carries on without a model and says so."""
    try:
        return load_embedder(os.environ)
    except ModelUnavailable as error:
        warn(f"{error} Matching goes by wording alone.")
        return None


def labels_of(path: Path, field: str, labels: Sequence[bool | None]) -> list[bool]:
    if None in labels:
        row = labels.index(None) + 1
        raise PodmateError(f"Row {row} of {path} has no `{field}` to score against: add it, or pass --json.")
    return [bool(label) for label in labels]


def print_rates(rules: dict[str, list[bool]], labels: list[bool], model: Embedder | None) -> None:
    """`rules` has, for each rule, whether it fired on each row."""
    table = [("", "recall", "precision", "false alarms")]
    positives = sum(labels)
    for name, fired in rules.items():
        right = sum(one and label for one, label in zip(fired, labels, strict=True))
        wrong = sum(fired) - right
        table.append((name, share(right, positives), share(right, sum(fired)), share(wrong, len(labels) - positives)))
    print_table(table)
    say(f"{counted(len(labels), 'row')}, {f'{model.name} on {model.runtime}' if model else 'by wording alone'}")


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part:,} of {whole:,})" if whole else "-"
