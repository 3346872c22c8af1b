"""The file of commit pairs that `podmate backtest --pairs` reads."""

from io import StringIO
from typing import Annotated

from msgspec import Meta, Struct

from schemas.codec import decode
from schemas.errors import PodmateError, Undecodable
from schemas.text import decode_text

Revision = Annotated[str, Meta(pattern=r"^[^-^\s\x00][^\s\x00]*$(?!\n)")]
"""A commit's id or name, and never an option."""


class Pair(Struct, frozen=True):
    """Two lines of work. `conflicts`, `left_vs_main` and `undecided` are labels, used for scoring alone."""

    left: Revision
    right: Revision
    base: Revision | None = None
    left_base: Revision | None = None
    right_base: Revision | None = None
    conflicts: frozenset[str] | None = None
    left_vs_main: frozenset[str] = frozenset()
    undecided: frozenset[str] = frozenset()


def read_pairs(data: bytes, name: str) -> list[Pair]:
    """JSON Lines, or one JSON array."""
    pairs, number = [], 1
    try:
        text = decode_text(data)
        if text.lstrip().startswith("["):
            return decode(text, list[Pair])
        for number, line in enumerate(StringIO(text, newline=None), 1):  # noqa: B007 (the number is for errors)
            if line.strip():
                pairs.append(decode(line, Pair))
    except (Undecodable, UnicodeError) as error:
        raise PodmateError(
            f'Line {number} of {name} is not a pair ({error}): write {{"left": ID, "right": ID}}.'
        ) from None
    return pairs
