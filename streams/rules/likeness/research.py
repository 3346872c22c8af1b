"""Whether what one member reads is what another is changing.

Two kinds of evidence count, and the stronger decides. A name in common counts unless any file could have it. The
model's cosine counts too, but needs more where it could come from one word with two senses.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from streams.rules.likeness.code_words import ORDINARY
from streams.rules.likeness.libraries import PLATFORMS
from streams.rules.likeness.subjects import Edit, EditSubject, Reading, ReadingSubject, edit_subject, reading_subject

__all__ = ["NOTHING", "THRESHOLD", "WEAK", "Edit", "Overlap", "Reading", "edit_texts", "overlap", "reading_text"]

THRESHOLD = 0.6
WEAK = 0.5

# The cosine that earns THRESHOLD: by itself, with a name in common, and with only ordinary words in common.
_ALONE = 0.38
_WITH_A_NAME = 0.28
_WITH_ORDINARY_WORDS = 0.65
# With an ordinary word in common, this cosine with the edit's other words shows that it is meant in the same sense.
_SAME_SENSE = 0.28

_BY_PLACE = {"file": 0.85, "library": 0.8, "symbol": 0.72, "folder": 0.55, "module": 0.55}
_BY_CONCERN = 0.66
_LEISURE_SHARE = 0.4
_SAID = {
    "file": "the file is about {}",
    "library": "the file imports {}",
    "symbol": "the changed code names {}",
    "folder": "the file's folder is about {}",
    "module": "the file's imports name {}",
}


class Overlap(NamedTuple):
    score: float
    reason: str
    by_name: bool


NOTHING = Overlap(0.0, "nothing in common", False)


def reading_text(reading: Reading) -> str:
    return reading_subject(reading).text


def edit_texts(edit: Edit) -> tuple[str, ...]:
    """At most three, and none for an edit such as `src/index.ts` with no symbols, which could be about anything."""
    return edit_subject(edit).texts


def overlap(reading: Reading, edit: Edit, similarities: Sequence[float] | None) -> Overlap:
    """`similarities` are the cosines of `reading_text` with each of `edit_texts`, or None without a model."""
    read, edited = reading_subject(reading), edit_subject(edit)
    shared = [] if read.every.isdisjoint(edited.terms) else [key for key in edited.terms if key in read.every]
    cosine = max(similarities) if similarities else None
    found = [NOTHING, *_by_name(read, edited, shared, cosine)]
    if similarities:
        found.append(_by_meaning(edited, shared, similarities))
    # A name is the better reason to give, wherever it is enough.
    score = max(each.score for each in found)
    best = max(found, key=lambda each: (each.by_name and each.score >= THRESHOLD, each.score))
    if read.leisure and read.site.isdisjoint(shared):
        return Overlap(round(score * _LEISURE_SHARE, 4), "the page does not look like work", False)
    return Overlap(round(score, 4), best.reason, best.by_name)


def _by_name(read: ReadingSubject, edited: EditSubject, shared: list[str], cosine: float | None) -> Iterator[Overlap]:
    for key in shared:
        term = edited.terms[key]
        # A site may have any name, so it counts only against the file's own, or against a library.
        its_site = key in read.site and term.place in ("file", "library", "module") and key not in PLATFORMS
        if key in ORDINARY and not (its_site and term.place == "library"):
            continue
        if not (its_site or key in read.terms):
            continue
        score = _BY_PLACE["library" if its_site and term.place == "module" else term.place]
        doubted = not its_site and term.place != "library" and cosine is not None and cosine < _WITH_A_NAME
        if key in PLATFORMS or term.loose or doubted:
            score = min(score, WEAK)
        yield Overlap(score, _SAID[term.place].format(term.word[:80]), True)
    if concern := next((concern for concern in edited.concerns if concern in read.concerns), None):
        yield Overlap(_BY_CONCERN, f"both concern {concern}", True)


def _by_meaning(edited: EditSubject, shared: list[str], similarities: Sequence[float]) -> Overlap:
    needed = _ALONE
    if any(key not in ORDINARY and key not in PLATFORMS for key in shared):
        needed = _WITH_A_NAME
    elif len(shared) == 1 and shared[0] in ORDINARY:
        rest = dict(zip(edited.texts, similarities, strict=False)).get(edited.particular, 0.0)
        needed = _ALONE if rest >= _SAME_SENSE else _WITH_ORDINARY_WORDS
    cosine = min(max(0.0, *similarities), 1.0)
    if cosine < needed:
        return Overlap(THRESHOLD * cosine / needed, "loosely related", False)
    return Overlap(THRESHOLD + (1 - THRESHOLD) * (cosine - needed) / (1 - needed), "close in meaning", False)
