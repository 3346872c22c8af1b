"""Reads a labelled set: JSON Lines, as people and their tools save them."""

from pathlib import Path
from typing import TypeVar

from connectors.files.text_files import read_lines
from schemas.codec import decode
from schemas.errors import PodmateError, Undecodable

T = TypeVar("T")


def read_rows(path: Path, kind: type[T]) -> list[T]:
    rows = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                rows.append(decode(line, kind))
        except Undecodable as error:
            raise PodmateError(f"Cannot read line {number} of {path}: {error}.") from None
    if not rows:
        raise PodmateError(f"{path} has no rows: write one JSON object on each line.")
    return rows
