"""Reads a text file as people and their editors save it."""

from pathlib import Path

from schemas.errors import PodmateError
from schemas.text import lines_of


def read_lines(path: Path) -> list[str]:
    try:
        return lines_of(path.read_bytes())
    except UnicodeDecodeError:
        raise PodmateError(f"{path} is not text: save it as UTF-8.") from None
