"""The sketch of a piece of work, and how alike two are. It is here because both the laptop and the core need that.

A sketch is three rows of bits, of the same size for any work. Each place, word and added word turns on one bit of its
row, chosen by a keyed hash. The bits that two rows have between them give an estimate of how much they share.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from functools import cached_property
from math import log, sqrt
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from schemas.fields import MAX_SPANS, Digest, FilePath

MAX_ORIGINS = 20


class Row(NamedTuple):
    start: int
    size: int

    def of(self, bits: int) -> int:
        return bits >> self.start & (1 << self.size) - 1


PLACES, WORDS, ADDED = Row(0, 528), Row(528, 512), Row(1040, 256)
_BITS = ADDED.start + ADDED.size
_DIGITS = ascii_uppercase + ascii_lowercase + digits + "-_"

Bits = Annotated[str, Meta(pattern=rf"^([A-Za-z0-9_-]{{{_BITS // 6}}})?$(?!\n)")]
Flips = Annotated[str, Meta(pattern=r"^([A-Za-z0-9_-]{2})*$(?!\n)", max_length=_BITS // 6)]
"""The positions of the bits that changed, at two characters each."""


class Twin(Struct, frozen=True):
    """The commit on the main branch since the base that is most like the work, and the `paths` that both change."""

    commit: Digest
    paths: Annotated[tuple[FilePath, ...], Meta(max_length=MAX_SPANS)]
    bits: Bits


class Sketch(Struct, frozen=True, omit_defaults=True, dict=True):
    """With no `bits` it is like nothing. It leaves out the commits up to `after`, which the work is only built on.

    `origins` has a keyed hash for each of the newest commits, which a cherry-pick or a rebase does not change.
    """

    bits: Bits = ""
    origins: Annotated[tuple[Digest, ...], Meta(max_length=MAX_ORIGINS)] = ()
    after: Digest = ""
    twin: Twin | None = None

    @cached_property
    def number(self) -> int:
        return as_number(self.bits)

    def flips_to(self, other: "Sketch") -> str | None:
        """None if more than its bits differ, or naming those would be longer than the sketch."""
        if self == other:
            return ""
        changed = self.number ^ other.number
        if replace(self, bits=other.bits) != other or changed.bit_count() > _BITS // 12:
            return None
        places = (place for place, bit in enumerate(reversed(f"{changed:b}")) if bit == "1")
        return "".join(_DIGITS[place // 64] + _DIGITS[place % 64] for place in places)

    def flipped(self, flips: str) -> "Sketch":
        number = self.number
        for high, low in zip(flips[::2], flips[1::2], strict=True):
            number ^= 1 << (_DIGITS.index(high) * 64 + _DIGITS.index(low)) % _BITS
        return replace(self, bits=as_bits(number))


def as_bits(number: int) -> str:
    return urlsafe_b64encode(number.to_bytes(_BITS // 8)).decode() if number else ""


def as_number(bits: str) -> int:
    return int.from_bytes(urlsafe_b64decode(bits))


class Weights(NamedTuple):
    """Those of a logistic regression, and the two thresholds of its score."""

    places: float
    words: float
    alike: float
    striking: float


WEIGHTS = Weights(0.5, 0.5, 0.248, 0.5)
"""`make bench ARGS='--duplicates REPO FILE'` fits the first three."""

FEWEST_ADDED = 0.15
"""Of what the smaller side adds. Below it, two changes only compete for one place, as two new functions may."""

MOST_WORDS = 0.65
"""It takes this many where no file is shared. Any two large changes to one project have much of its vocabulary."""
MANY_WORDS = 0.4
"""Places alone never interrupt: where they matter, a conflict or a shared function has a card already."""
NEARLY_ALL_WORDS = 0.85
"""Striking wherever they are, as new files have no places. It takes a dozen words to get this far."""

_WORDS_OF_DOUBT = 2
"""Added to each side's count, so that one word in common is not all of them."""

_FULL = 0.9


class Likeness(NamedTuple):
    """The share of their places and of their words that two sketches have in common, each from 0 to 1.

    `opposed`: both add something, and hardly any of that is the same. `apart`: they share no file.
    """

    places: float = 0
    words: float = 0
    opposed: bool = False
    apart: bool = False

    def score(self, weights: Weights = WEIGHTS) -> float:
        if self.opposed or not self.words or (self.apart and self.words < MOST_WORDS):
            return 0
        return weights.places * self.places + weights.words * self.words

    @property
    def is_alike(self) -> bool:
        return self.score() >= WEIGHTS.alike

    @property
    def is_striking(self) -> bool:
        """Enough to interrupt for."""
        is_high = self.score() >= WEIGHTS.striking and self.words >= MANY_WORDS
        return is_high or (self.is_alike and self.words >= NEARLY_ALL_WORDS)


def likeness(ours: int, theirs: int) -> Likeness:
    added = _overlap(ADDED, ours, theirs)
    opposed = added is not None and added.both < FEWEST_ADDED * min(added.first, added.second)
    return Likeness(_share(PLACES, ours, theirs, 0), _share(WORDS, ours, theirs, _WORDS_OF_DOUBT), opposed)


def count(row: Row, bits: int) -> float:
    """How many things it takes to turn on so many of the row's bits."""
    return -row.size * log(1 - min(row.of(bits).bit_count() / row.size, _FULL))


class _Overlap(NamedTuple):
    first: float
    second: float
    both: float


def _overlap(row: Row, ours: int, theirs: int) -> _Overlap | None:
    """None if the row is nearly full, since it would then match anything."""
    if row.of(ours | theirs).bit_count() >= _FULL * row.size:
        return None
    first, second = count(row, ours), count(row, theirs)
    return _Overlap(first, second, max(min(first, second, first + second - count(row, ours | theirs)), 0))


def _share(row: Row, ours: int, theirs: int, doubt: int) -> float:
    """The cosine of the two sets. It is rounded, since the last digit of a logarithm may differ between machines."""
    found = _overlap(row, ours, theirs) if row.of(ours & theirs) else None
    return round(found.both / sqrt((found.first + doubt) * (found.second + doubt)), 4) if found else 0
