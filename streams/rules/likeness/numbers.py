"""The numbers in a title, and what each numbers. "Shard 3" and "shard 4" are as alike as texts get, and two jobs."""

import re

from streams.rules.likeness.words import FUNCTION_WORDS, stem

MOST_TOKENS = 60

_TOKEN = re.compile(r"\d+(?:[.-]\d+)*|[^\W\d_]+")
_NAME_NOTHING = FUNCTION_WORDS | {"v", "version"}

Numbers = dict[tuple[str, str], frozenset[str]]
"""By the word before or after them, and which of the two that is."""


def numbers_in(title: str) -> Numbers:
    tokens = [token for token in _TOKEN.findall(title.lower()) if token not in _NAME_NOTHING][:MOST_TOKENS]
    found: Numbers = {}
    for side, ordered in (("before", tokens), ("after", tokens[::-1])):
        word = None
        for token in ordered:
            if not token[0].isdigit():
                word = stem(token)
            elif word:
                found[word, side] = found.get((word, side), frozenset()) | {token}
    return found


def differing(a: Numbers, b: Numbers) -> tuple[str, str] | None:
    """A number of each that the other lacks, beside the same word."""
    for label in sorted(a.keys() & b.keys()):
        if (ours := _lacking(a[label], b)) and (theirs := _lacking(b[label], a)):
            return ours, theirs
    return None


def _lacking(numbers: frozenset[str], other: Numbers) -> str | None:
    theirs = {number for numbers in other.values() for number in numbers}
    return min((one for one in numbers if not any(_agree(one, their) for their in theirs)), default=None)


def _agree(a: str, b: str) -> bool:
    """Version 19.1 is a version 19."""
    return all(x.lstrip("0") == y.lstrip("0") for x, y in zip(re.split("[.-]", a), re.split("[.-]", b), strict=False))
