"""Secrets for an operator's command. They are never arguments, which the shell's history and `ps` would show."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from schemas.errors import PodmateError
from schemas.text import decode_text

MAX_SECRET_BYTES = 8_192


def secret_option(name: str, what: str) -> Callable[[Any], Any]:
    return click.option(
        f"--{name}-from", default="-", metavar="SOURCE", help=f"Where {what} is: a file, env:NAME, or - for stdin."
    )


def read_secrets(*wanted: tuple[str, str]) -> list[str]:
    """For each description and source. Those on stdin take a line each, in order.

    No error quotes a source, since the likeliest mistake is to give the secret itself as one.
    """
    is_piped = any(source == "-" for _, source in wanted) and not sys.stdin.isatty()
    lines = iter(_text("Standard input", sys.stdin.buffer.read(MAX_SECRET_BYTES + 1)).splitlines() if is_piped else ())
    found = []
    for what, source in wanted:
        if source == "-":
            value = next(filter(str.strip, lines), "") if is_piped else click.prompt(what, hide_input=True, err=True)
        elif source.startswith("env:"):
            value = os.environ.get(source.removeprefix("env:"), "")
        else:
            value = _file(what, source)
        if not (value := value.strip()):
            where = "on standard input" if source == "-" else "in that file or variable"
            raise PodmateError(f"{what} is missing: there is nothing for it {where}.")
        if not (value.isascii() and value.isprintable()) or " " in value:
            raise PodmateError(f"{what} must be one line of ASCII, with no spaces.")
        found.append(value)
    return found


def _file(what: str, source: str) -> str:
    try:
        with Path(source).expanduser().open("rb") as file:
            return _text(f"{what}'s file", file.read(MAX_SECRET_BYTES + 1))
    except OSError as error:
        fix = "give a file, env:NAME or -, and never the secret itself"
        raise PodmateError(f"{what}'s file cannot be read ({error.strerror}): {fix}.") from None


def _text(what: str, data: bytes) -> str:
    if len(data) > MAX_SECRET_BYTES:
        raise PodmateError(f"{what} is over the limit of {MAX_SECRET_BYTES:,} bytes.")
    try:
        return decode_text(data)
    except UnicodeDecodeError:
        raise PodmateError(f"{what} is not text: save it as UTF-8.") from None
