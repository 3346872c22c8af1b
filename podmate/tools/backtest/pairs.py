"""The file of commit pairs that `podmate backtest --pairs` reads."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from io import StringIO
from typing import Annotated

from msgspec import Meta, Struct

from podmate.terminal import warn
from schemas.codec import convert, parse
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


_KEYS = Pair.__struct_fields__
_LABELS = ("conflicts", "left_vs_main", "undecided")


def read_pairs(data: bytes, name: str) -> list[Pair]:
    """JSON Lines, or one JSON array. Rows may have keys of their own, but none that looks like a slip."""
    pairs = []
    doubts = dict[str, str]()
    place = "Line 1"
    try:
        text = decode_text(data)
        is_array = text.lstrip().startswith("[")
        for number, item in enumerate(parse(text) if is_array else StringIO(text, newline=None), 1):
            place = f"{'Pair' if is_array else 'Line'} {number}"
            if is_array or item.strip():
                row = item if is_array else parse(item)
                if isinstance(row, dict):
                    _refuse_slips(row, f"{place} of {name}")
                    doubts.update(_stand_ins(row))
                pairs.append(convert(row, Pair))
    except (Undecodable, UnicodeError) as error:
        raise PodmateError(f'{place} of {name} is not a pair ({error}): write {{"left": ID, "right": ID}}.') from None
    for key, known in doubts.items():
        warn(f"{name}: the key `{key[:80]}` is ignored. Rename it if it means `{known}`.")
    return pairs


def _refuse_slips(row: dict[str, object], where: str) -> None:
    """A key is a slip if it has a known key's letters, or nearly those of one that the row lacks."""
    for key in (key for key in row if key not in _KEYS):
        for known in sorted(_KEYS, key=lambda known: _distance(key, known)):
            # Two letters would take `left_date` for `left_base`.
            allowed = 0 if known in row else 2 if known in _LABELS else 1
            if _distance(key, known) <= allowed:
                raise PodmateError(f"{where} has the key `{key}`: did you mean `{known}`? If not, call it otherwise.")


def _stand_ins(row: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Keys such as `merge_base`, which may be the row's own or meant for one that it lacks."""
    for word, known in (("base", "base"), ("conflict", "conflicts")):
        if not any(word in key for key in row if key in _KEYS):
            yield from ((key, known) for key in row if word in key.lower())


@cache
def _distance(key: str, known: str) -> int:
    """How many letters differ, apart from case, separators and a mere change of order."""
    typed, meant = ("".join(filter(str.isalnum, name.lower())) for name in (key, known))
    if sorted(typed) == sorted(meant):
        return 0
    shared = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    return max(len(typed), len(meant)) - shared
