"""Whether what one member reads is what another is changing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

THRESHOLD = 0.6
WEAK = 0.45


class Reading(NamedTuple):
    topic: str
    source: str | None


class Edit(NamedTuple):
    path: str
    symbols: tuple[str, ...]
    imports: tuple[str, ...]


class Overlap(NamedTuple):
    score: float
    reason: str
    by_name: bool


def reading_text(reading: Reading) -> str:
    return reading.topic


def edit_texts(edit: Edit) -> tuple[str, ...]:
    return (" ".join(re.findall(r"[^\W_]+", " ".join((edit.path, *edit.symbols, *edit.imports)))),)


def overlap(reading: Reading, edit: Edit, similarities: Sequence[float] | None) -> Overlap:
    stem = edit.path.rpartition("/")[2].partition(".")[0].lower()
    if stem in re.findall(r"\w+", reading.topic.lower()):
        return Overlap(0.8, f"both name {stem[:80]}", True)
    return Overlap(min(1.0, max([0.0, *(similarities or ())]) + 0.2), "close in meaning", False)
