"""Whether what one member reads is what another is changing: the one predicate of the pipeline and the evaluation.

Two kinds of evidence count, and the stronger decides. A name in common counts unless any file could have it. The
model's cosine counts too, but needs more where it could come from one word with two senses.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from streams.rules.likeness.subjects import (
    Edit,
    EditSubject,
    Reading,
    ReadingSubject,
    Term,
    edit_subject,
    reading_subject,
)

THRESHOLD = 0.6
WEAK = 0.5

# The cosine that earns THRESHOLD: with a name in common, with no word, with only everyday words, and with everyday
# words that the page seems to use for something else.
_WITH_A_NAME = 0.28
_ALONE = 0.36
_WITH_EVERYDAY_WORDS = 0.48
_IN_ANOTHER_SENSE = 0.65
# This cosine with the edit's other words shows that an everyday word is meant in the same sense.
_SAME_SENSE = 0.32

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


NOTHING = Overlap(0.0, "nothing in common")


def reading_text(reading: Reading) -> str:
    return reading_subject(reading).text


def edit_texts(edit: Edit) -> tuple[str, ...]:
    """At most four, and none for an edit such as `src/index.ts` with no symbols, which could be about anything."""
    return tuple(edit_subject(edit).texts)


def overlap(reading: Reading, edit: Edit, similarities: Sequence[float] | None) -> Overlap:
    """`similarities` are the cosines of `reading_text` with each of `edit_texts`, or None without a model."""
    read = reading_subject(reading)
    edited = edit_subject(edit)
    shared = {key: term for key, term in edited.terms.items() if key in read.terms or _is_its_site(read, term)}
    elsewhere = _is_about_something_else(read, edited)
    cosine = max(similarities) if similarities else None
    best = max([NOTHING, *_by_name(read, edited, shared, elsewhere, cosine)], key=lambda one: one.score)
    if similarities and (meant := _by_meaning(edited, shared, elsewhere, similarities)).score > best.score:
        # A name is the better reason to give, wherever it is enough.
        best = Overlap(meant.score, best.reason) if best.score >= THRESHOLD else meant
    if read.leisure:
        best = Overlap(best.score * _LEISURE_SHARE, "the page does not look like work")
    return Overlap(round(best.score, 4), best.reason)


def _is_its_site(read: ReadingSubject, term: Term) -> bool:
    """A site may have any name, so it counts only against the file's own, or against a library."""
    named = term.word.replace(" ", "") in read.site
    return named and term.kind != "platform" and term.place in ("file", "library", "module")


def _is_about_something_else(read: ReadingSubject, edited: EditSubject) -> bool:
    """In git's manual a checkout is git's, and on a page about CSS a margin is not the one in `margin.py`."""
    return _in_another_language(read, edited) or (bool(read.products) and read.products.isdisjoint(edited.terms))


def _in_another_language(read: ReadingSubject, edited: EditSubject) -> bool:
    return bool(read.languages) and edited.language not in (None, *read.languages)


def _by_name(
    read: ReadingSubject, edited: EditSubject, shared: dict[str, Term], elsewhere: bool, cosine: float | None
) -> Iterator[Overlap]:
    plausible = cosine is None or cosine >= _WITH_A_NAME
    for key, term in shared.items():
        place = term.place
        if _is_its_site(read, term):
            place = "library" if place == "module" else place
            sure = True
        elif term.kind != "everyday":
            sure = term.kind == "name" and (place == "library" or plausible)
        elif key in edited.libraries and not _in_another_language(read, edited):
            place = "library"
            sure = plausible or key == read.opening
        elif cosine is None and place == "file":
            sure = not elsewhere
        else:
            continue
        yield Overlap(_BY_PLACE[place] if sure else WEAK, _SAID[place].format(term.word[:80]))
    for concern, roots in edited.concerns.items():
        # The same one word on both sides has been weighed above.
        if concern in read.concerns and len(roots | read.concerns[concern]) > 1:
            yield Overlap(_BY_CONCERN, f"both concern {concern}")


def _by_meaning(
    edited: EditSubject, shared: dict[str, Term], elsewhere: bool, similarities: Sequence[float]
) -> Overlap:
    everyday = [key for key, term in shared.items() if term.kind == "everyday"]
    apart = [one for roots, one in zip(edited.texts.values(), similarities, strict=True) if roots.isdisjoint(everyday)]
    if any(term.kind in ("name", "loose") for term in shared.values()):
        needed = _WITH_A_NAME
    elif not everyday or max(apart, default=0) >= _SAME_SENSE:
        needed = _ALONE
    else:
        needed = _IN_ANOTHER_SENSE if elsewhere and len(everyday) == 1 else _WITH_EVERYDAY_WORDS
    cosine = min(max(0.0, *similarities), 1.0)
    if cosine < needed:
        return Overlap(THRESHOLD * cosine / needed, "loosely related")
    return Overlap(THRESHOLD + (1 - THRESHOLD) * (cosine - needed) / (1 - needed), "close in meaning")
