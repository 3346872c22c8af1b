"""Reads a labelled set: JSON Lines, as people and their tools save them."""

from pathlib import Path
from typing import TypeVar

from schemas.codec import decode
from schemas.errors import PodmateError, Undecodable
from schemas.text import decode_text

T = TypeVar("T")


def read_rows(path: Path, kind: type[T]) -> list[T]:
    try:
        # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
        lines = decode_text(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    except UnicodeDecodeError:
        raise PodmateError(f"{path} is not text: save it as UTF-8.") from None
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                rows.append(decode(line, kind))
        except Undecodable as error:
            raise PodmateError(f"Cannot read line {number} of {path}: {error}.") from None
    if not rows:
        raise PodmateError(f"{path} has no rows: write one JSON object on each line.")
    return rows
