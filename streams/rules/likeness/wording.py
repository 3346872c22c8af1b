"""The lexical score: Dice's coefficient over the letter trigrams of word stems, which forgives compounds and slips.

Weights come from fixed word lists and not from a corpus, so one pair always gets one answer. They are whole numbers,
which add up to the same sum in any order.
"""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from streams.rules.likeness.task_words import COMMON, FOREIGN_FUNCTION_WORDS, SPELLED_OUT
from streams.rules.likeness.words import FUNCTION_WORDS, spaced, stem, words

MOST_WORDS = 30
COMMON_WEIGHT = 0.5

# `org.example.core.` before a class, and the `(File.java:12)` of a stack trace.
_TRACE = re.compile(r"\b(?:[a-z][a-z0-9]{0,30}\.){2,12}(?=[A-Z])|\(\w{1,80}\.\w{1,5}:\d+\)")
_WORD = re.compile(r"\w+")


class Wording(NamedTuple):
    weights: dict[str, int]
    grams: frozenset[str]
    size: int
    subjects: dict[str, str]
    """The words that are not common, by their stems."""


def readable(text: str) -> str:
    """Abbreviations spelled out, identifiers as words, and a stack trace's packages left out."""
    return spaced(_WORD.sub(lambda word: SPELLED_OUT.get(word[0].lower(), word[0]), _TRACE.sub(" ", text)))


def wording(text: str) -> Wording:
    every = words(text)
    content = [word for word in every if word not in FUNCTION_WORDS and word not in FOREIGN_FUNCTION_WORDS]
    stems = dict(islice({stem(word): word for word in content or every}.items(), MOST_WORDS))
    weights: dict[str, int] = {}
    for root in stems:
        grams, weight = _grams(root)
        weights.update({gram: weight for gram in grams if weight > weights.get(gram, 0)})
    subjects = {root: word for root, word in stems.items() if root not in COMMON and not root.isdigit()}
    return Wording(weights, frozenset(weights), sum(weight**2 for weight in weights.values()), subjects)


def likeness(a: Wording, b: Wording) -> float:
    left, right = a.weights, b.weights
    product = sum([left[gram] * right[gram] for gram in a.grams & b.grams])
    return 2 * product / (a.size + b.size) if product else 0.0


@lru_cache(maxsize=50_000)
def _grams(root: str) -> tuple[tuple[str, ...], int]:
    """A long word counts for more than a short one, but less than in proportion."""
    marked = f"^{root[:30]}$"
    grams = (root,) if len(root) < 3 or root.isdigit() else tuple(marked[at : at + 3] for at in range(len(marked) - 2))
    return grams, round(100 * (COMMON_WEIGHT if root in COMMON else 1) / len(grams) ** 0.25)
