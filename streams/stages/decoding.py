"""Decodes a signal, without checking again the files that an earlier report described in the very same bytes.

A report holds all of a workspace's files, and a save changes one. The others come out as the same objects as before,
which also makes comparing them free.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, TypeVar

from msgspec import DecodeError, Meta, Raw, Struct, json
from msgspec.structs import asdict

from schemas.codec import decode
from schemas.domain.work import Changes, FileChange, MovedDirs, Report, Work
from schemas.fields import MAX_FILES, VERSION
from schemas.signals import Invited, Reported, Signal

T = TypeVar("T")

REMEMBERED_FILES = 2**13
REMEMBERED_BYTES = 2**12
"""Of one file's description."""


class _Changes(Struct, frozen=True):
    files: Annotated[tuple[Raw, ...], Meta(max_length=MAX_FILES)] = ()
    moved_dirs: MovedDirs = ()


class _Work(Work, frozen=True):
    changes: _Changes = _Changes()  # type: ignore[assignment]


class _Report(Report, frozen=True):
    work: _Work


class _Reported(Reported, frozen=True, tag="reported"):
    report: _Report


class _Signal(Signal, frozen=True, kw_only=True):
    # With one type alone, msgspec would not insist on its tag.
    body: _Reported | Invited


_outline = json.Decoder(_Signal).decode
_file = json.Decoder(FileChange).decode
_remembered_file = lru_cache(REMEMBERED_FILES)(_file)


def decode_signal(value: bytes) -> Signal:
    """Gives and raises exactly what `decode` does."""
    try:
        if (found := _outline(value)).v == VERSION and isinstance(found.body, _Reported):
            return _as(Signal, found, body=_reported(found.body))
    except (DecodeError, ValueError, RecursionError):
        pass
    return decode(value, Signal)


def _reported(body: _Reported) -> Reported:
    work = body.report.work
    files = [(_file if len(raw) > REMEMBERED_BYTES else _remembered_file)(bytes(raw)) for raw in work.changes.files]
    whole = _as(Work, work, changes=Changes((*files,), work.changes.moved_dirs))
    return _as(Reported, body, report=_as(Report, body.report, work=whole))


def _as(kind: Callable[..., T], outline: Struct, **filled: object) -> T:
    return kind(**asdict(outline) | filled)
