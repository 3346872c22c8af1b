"""One line of the doctor's report."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    """A `note` is worth knowing, and nothing is broken."""

    check: str
    status: Literal["ok", "note", "problem"]
    detail: str
