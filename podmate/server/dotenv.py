"""The server's settings from a `.env` file, as people and their editors save it. The environment itself comes first.

A new setting must be added to `KEYS`, or a file that has it is refused as misspelt.
"""

import os
import re
from difflib import get_close_matches
from pathlib import Path

from connectors.files.text_files import read_lines
from podmate.terminal import warn
from schemas.errors import PodmateError
from schemas.text import listed

FOLDERS = ("PODMATE_DATA", "PODMATE_CACHE", "PODMATE_HOME")
FILES = (
    "PODMATE_KAFKA_CA_FILE",
    "PODMATE_KAFKA_CERT_FILE",
    "PODMATE_KAFKA_KEY_FILE",
    "PODMATE_TLS_CERT_FILE",
    "PODMATE_TLS_KEY_FILE",
)
PATHS = (*FOLDERS, *FILES, "PODMATE_MODEL", "PODMATE_PIPER_VOICE")
KEYS = (
    *PATHS,
    "PODMATE_KAFKA",
    "PODMATE_KAFKA_TLS",
    "PODMATE_KAFKA_SASL",
    "PODMATE_KAFKA_USERNAME",
    "PODMATE_KAFKA_PASSWORD",
    "PODMATE_MONGO",
    "PODMATE_LOG_FORMAT",
    "PODMATE_LOG_LEVEL",
    "PODMATE_METRICS_TOKEN",
    "PODMATE_RATE_LIMIT",
    "PODMATE_PUBLISHED_ON",
    "FORWARDED_ALLOW_IPS",
    "PODMATE_PARTITIONS",
    "PODMATE_DEBUG",
    "PODMATE_GEMINI_CALLS_PER_MINUTE",
    "PODMATE_GEMINI_MODEL",
    "PODMATE_GEMINI_TTS_MODEL",
    "PODMATE_GEMINI_URL",
    "PODMATE_GEMINI_VOICE",
    "GEMINI_API_KEY",
    "LIVEKIT_URL",
    "LIVEKIT_PUBLIC_URL",
    "LIVEKIT_API_KEY",
    "LIVEKIT_API_SECRET",
)
ALREADY_READ = "PODMATE_ENV_FILE_READ"

_LINE = re.compile(r"(?:export\s+)?([\w.-]+)\s*(=?)\s*(.*)")
_VALUE = re.compile(r"""(?:"(.*?)"|'(.*?)'|(?!["'])(.*?))(?:(?:\s+|(?<=["'])|^)\#.*)?""")


def load(path: Path) -> None:
    """The processes that `podmate up` starts inherit what it read, so a later edit cannot change only some of them."""
    if ALREADY_READ not in os.environ and path.is_file():
        taken = {key: value for key, value in read(path).items() if value and not os.environ.get(key)}
        os.environ.update(taken | {ALREADY_READ: "1"})
        if taken:
            warn(f"From {path}: {listed([*taken], len(KEYS))}.")


def read(path: Path) -> dict[str, str]:
    """Our own keys. The file may hold other programs' too, in any syntax, and those are passed over."""
    found = {}
    for number, line in enumerate(read_lines(path), 1):
        if parts := _LINE.fullmatch(line.strip()):
            key, equals, rest = parts.groups()
            where = f"Line {number} of {path}"
            if key not in KEYS:
                _check_spelling(key, where)
            elif equals and (value := _VALUE.fullmatch(rest)) and "\0" not in rest:
                found[key] = _value(key, next(part for part in value.groups() if part is not None), path)
            else:
                raise PodmateError(f"{where} cannot be read: write it as {key}=value, and close any quote.")
    return found


def _check_spelling(key: str, where: str) -> None:
    """A near miss of a name that is not ours alone may be another program's key, so that is only a warning."""
    is_ours = bool(get_close_matches(key.upper().partition("_")[0], ["PODMATE"], cutoff=0.85))
    if nearest := get_close_matches(key.upper(), KEYS, n=1, cutoff=0 if is_ours else 0.88):
        message = f"{where} has the unknown key {key}: did you mean {nearest[0]}?"
        if is_ours:
            raise PodmateError(message)
        warn(message)


def _value(key: str, text: str, path: Path) -> str:
    """A backslash is never an escape, and `$` is never a variable."""
    if key in PATHS and os.sep == "/":
        text = text.replace("\\", "/")
    return str(path.resolve().parent / Path(text).expanduser()) if key in FOLDERS + FILES and text else text
