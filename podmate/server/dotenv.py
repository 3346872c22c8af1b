"""The server's settings from a `.env` file, as people and their editors save it. The environment comes first."""

import os
import re
from difflib import get_close_matches
from pathlib import Path

from connectors.files.text_files import read_lines
from podmate.terminal import warn
from schemas.environment import SETTINGS
from schemas.errors import PodmateError
from schemas.text import listed

ALREADY_READ = "PODMATE_ENV_FILE_READ"

_LINE = re.compile(r"(?:export\s+)?([\w.-]+)\s*(=?)\s*(.*)")
_VALUE = re.compile(r"""(?:"(.*?)"|'(.*?)'|(?!["'])(.*?))(?:(?:\s+|(?<=["'])|^)\#.*)?""")


def load(path: Path) -> None:
    """The processes that `podmate up` starts inherit what it read, so a later edit cannot change only some of them."""
    if ALREADY_READ not in os.environ and path.is_file():
        taken = {key: value for key, value in read(path).items() if value and not os.environ.get(key)}
        os.environ.update(taken | {ALREADY_READ: "1"})
        if taken:
            warn(f"From {path}: {listed([*taken], len(SETTINGS))}.")


def read(path: Path) -> dict[str, str]:
    """Our own keys. The file may hold other programs' too, in any syntax, and those are passed over."""
    found = {}
    for number, line in enumerate(read_lines(path), 1):
        if parts := _LINE.fullmatch(line.strip()):
            key, equals, rest = parts.groups()
            where = f"Line {number} of {path}"
            if key not in SETTINGS:
                _check_spelling(key, where)
            elif equals and (value := _VALUE.fullmatch(rest)) and "\0" not in rest:
                found[key] = _value(key, next(part for part in value.groups() if part is not None), path)
            else:
                raise PodmateError(f"{where} cannot be read: write it as {key}=value, and close any quote.")
    return found


def _check_spelling(key: str, where: str) -> None:
    """A near miss of a name that is not ours alone may be another program's key, so that is only a warning."""
    is_ours = bool(get_close_matches(key.upper().partition("_")[0], ["PODMATE"], cutoff=0.85))
    if nearest := get_close_matches(key.upper(), SETTINGS, n=1, cutoff=0 if is_ours else 0.88):
        message = f"{where} has the unknown key {key}: did you mean {nearest[0]}?"
        if is_ours:
            raise PodmateError(message)
        warn(message)


def _value(key: str, text: str, path: Path) -> str:
    """A backslash is never an escape, and `$` is never a variable."""
    if SETTINGS[key].holds in ("path", "model") and os.sep == "/":
        text = text.replace("\\", "/")
    return str(path.resolve().parent / Path(text).expanduser()) if SETTINGS[key].holds == "path" and text else text
