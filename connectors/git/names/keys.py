"""Turns what is known of a name into the keyed hashes that stand for it in a report."""

from collections.abc import Iterable

from msgspec.structs import replace

from connectors.git.keyed_hashes import Keyed, as_text
from schemas.domain.names import KEY_WIDTH, MAX_PARAMETERS, Call, Shape


class NameKeys:
    def __init__(self, keyed: Keyed) -> None:
        self._keyed = keyed

    def __call__(self, *parts: str) -> str:
        return self._keyed("name", *parts)[:KEY_WIDTH]

    def place(self, place: str) -> str:
        return self("place", place)

    def call(self, call: Call) -> Call:
        return replace(call, keywords=self._words(call.keywords))

    def shapes(self, shapes: Iterable[Shape]) -> tuple[Shape, ...]:
        """Empty if they would not fit in a report."""
        found = [
            replace(one, **{part: self._words(getattr(one, part)) for part in ("names", "required", "optional")})
            for one in shapes
        ]
        sizes = [len(found), *(len(one.names + one.required + one.optional) + one.least for one in found)]
        return tuple(found) if max(sizes) <= MAX_PARAMETERS else ()

    def _words(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(word and self("keyword", word) for word in words)


def label(name: str) -> str:
    return as_text(name)[-255:]
