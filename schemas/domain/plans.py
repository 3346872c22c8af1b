"""Which of two colliding pieces of work lands first."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from schemas.errors import PodmateError
from schemas.fields import MAX_NOTE, Label, Note, Text

Ground = Literal["pushed", "committed", "smaller", "earlier"]

_GROUNDS: dict[Ground, str] = {
    "pushed": "{} has pushed",
    "committed": "{} has committed",
    "smaller": "{} has the smaller change",
    "earlier": "{} was there first",
}


class Plan(Struct, frozen=True):
    """`first` and `then` are the two sides, by the names that their card gives them. `workspace` is that of `first`.

    It is Podmate's proposal, made on some `ground`, until a member records it. That member is `by`.
    With `keep`, the two are the same change: `first` stays, and `then` is dropped.
    """

    first: Text
    then: Text
    workspace: Label
    ground: Ground | None = None
    by: Label | None = None
    note: Note = ""
    keep: bool | UnsetType = UNSET

    @property
    def order(self) -> str:
        if self.keep:
            return f"the change from {self.first} is kept, and that from {self.then} is dropped"
        return f"{self.first} goes first, then {self.then} rebases"

    @property
    def in_words(self) -> str:
        if self.by is None:
            return f"Proposed: {self.order}, since {_GROUNDS[self.ground or 'earlier'].format(self.first)}."
        return f"The plan, from {self.by}: {self.order}.{with_note(self.note)}"


def with_note(note: str) -> str:
    return f' Note: "{note}"' if note else ""


def as_note(typed: str) -> str:
    """On one line, and with any bytes that were not text spelled out."""
    note = " ".join(typed.encode("utf-8", "backslashreplace").decode().split())
    if len(note) > MAX_NOTE:
        raise PodmateError(f"The note has {len(note):,} characters, and the limit is {MAX_NOTE}. Nothing was sent.")
    return note
