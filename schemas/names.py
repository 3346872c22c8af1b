"""What a member may be called, and when two spellings are one name."""

import re
from collections.abc import Iterable
from unicodedata import category, normalize

from schemas.errors import PodmateError
from schemas.fields import MAX_NAME

_CURLY = "\u2019"
# Also the middle dots of Catalan and Japanese, and the joiners that Persian and Sinhala are spelled with.
_BETWEEN_WORDS = f" @+'-{_CURLY}\u00b7\u30fb\u200c\u200d"
_INVISIBLE = re.compile("[\u034f\u17b4\u17b5\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_RULE = (
    f"use up to {MAX_NAME} letters of any script, digits, spaces and . _ @ + ' -, "
    "and start and end with a letter or a digit"
)


class BadName(PodmateError):
    """Its sentence gives the rule."""


def as_member(name: str) -> str:
    """The nearest allowed name to one from git."""
    kept = "".join(one if _is_allowed(one) else " " for one in normalize("NFC", name))
    return re.sub(r"^\W+", "", " ".join(kept.split())[:MAX_NAME]).rstrip(_BETWEEN_WORDS) or "someone"


def checked(typed: str) -> str:
    """The name in its composed form."""
    name = normalize("NFC", typed)
    if re.match(r"\w", name) and all(map(_is_allowed, name)) and name == name[:MAX_NAME].rstrip(_BETWEEN_WORDS):
        return name
    raise BadName(f"{typed[:80]!r} cannot be a member's name: {_RULE}.")


def spelled(typed: str, known: Iterable[str]) -> str:
    """As the pod spells it, if one of `known` reads the same. Keyboards differ in accents and apostrophes."""
    alike = [name for name in known if _as_read(name) == _as_read(typed)]
    return typed if typed in alike else next(iter(alike), normalize("NFC", typed))


def name_key(name: str) -> str:
    """The same for names that a teammate could take for each other."""
    return _as_read(name).casefold()


def _as_read(name: str) -> str:
    return normalize("NFC", _INVISIBLE.sub("", name)).replace(_CURLY, "'")


def _is_allowed(character: str) -> bool:
    return character.isalnum() or character in f"._{_BETWEEN_WORDS}" or category(character).startswith("M")
