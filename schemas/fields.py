"""The constrained types that records are made of, and the limits on their size."""

import re
from datetime import UTC, datetime
from typing import Annotated
from unicodedata import normalize

from msgspec import Meta

VERSION = 1

MAX_BODY_BYTES = 8 * 2**20
MAX_RECORD_BYTES = 32 * 2**20
MAX_FILES = 2_000
MAX_HUNKS = 1_000
MAX_COMMITS = 500
MAX_SYMBOLS = 20
MAX_SPANS = 20

# `$` alone would also match before a final newline.
_END = r"$(?!\n)"

PodId = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*" + _END, max_length=64)]
MemberId = Annotated[str, Meta(pattern=r"^\w([\w.@+' -]*[\w.])?" + _END, max_length=64)]
Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]*" + _END, max_length=64)]
Label = Annotated[str, Meta(max_length=255)]
Note = Annotated[str, Meta(max_length=500)]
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


def as_member(name: str) -> str:
    """The nearest `MemberId` to a name from git."""
    words = re.sub(r"[^\w.@+' -]+", " ", normalize("NFC", name)).split()
    return re.sub(r"^\W+|[^\w.]+$", "", " ".join(words)[:64]) or "someone"
