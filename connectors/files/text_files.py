"""Reads a text file as people and their editors save it."""

import re
from pathlib import Path

from schemas.errors import PodmateError
from schemas.text import decode_text


def read_lines(path: Path) -> list[str]:
    try:
        # Not `splitlines`, which also breaks at characters that a value or a JSON string may hold.
        return re.split("\r\n?|\n", decode_text(path.read_bytes()))
    except UnicodeDecodeError:
        raise PodmateError(f"{path} is not text: save it as UTF-8.") from None
