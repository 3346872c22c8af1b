"""The constrained types that records are made of, and the limits on their size."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta

VERSION = 1

MAX_BODY_BYTES = 8 * 2**20
MAX_RECORD_BYTES = 32 * 2**20
MAX_FILES = 2_000
MAX_HUNKS = 1_000
MAX_COMMITS = 500
MAX_SYMBOLS = 20
MAX_SPANS = 20
MAX_NOTE = 500

# `$` alone would also match before a final newline.
_END = r"$(?!\n)"
# Controls, what reorders or breaks a line, and ASCII's punctuation apart from . _ @ + ' -
_NEVER_IN_A_NAME = r"\x00-\x1f!-&(-*,/:-?\[-\^`{-\xa0\u061c\u200b\u200e\u200f\u2028-\u202f\u2060-\u206f\ufeff"
MAX_NAME = 64

PodId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*" + _END, max_length=64)]
MemberId = Annotated[
    str, Meta(pattern=rf"^\w([^{_NEVER_IN_A_NAME}]*[^{_NEVER_IN_A_NAME} @+'-])?" + _END, max_length=MAX_NAME)
]
"""A pattern has no class for combining marks, so this is wider than what `schemas.names` allows."""
Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]*" + _END, max_length=64)]
Label = Annotated[str, Meta(max_length=255)]
Note = Annotated[str, Meta(max_length=MAX_NOTE)]
Text = Annotated[str, Meta(max_length=20_000)]
FilePath = Annotated[str, Meta(pattern=r"^[^/\x00][^\x00]*$", max_length=4096)]
Line = Annotated[int, Meta(ge=1, le=2**31)]
Seq = Annotated[int, Meta(ge=1, le=2**53)]
Score = Annotated[float, Meta(ge=0, le=1)]
Moment = Annotated[datetime, Meta(tz=True)]

EARLIEST, LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)


def is_in_range(moment: datetime) -> bool:
    """Near the ends of Python's own range, a time cannot be converted, added to or read back from Mongo.

    `Moment` itself cannot require this, since an older log may hold any.
    """
    return EARLIEST <= moment < LATEST
