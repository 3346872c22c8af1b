"""What a command has to say, gathered so that it can be printed here, or later by another process."""

from collections.abc import Sequence
from typing import NamedTuple

import click

from podmate.terminal import say, table_lines, warn
from schemas.codec import encode
from schemas.text import printable, printable_json


class _Line(NamedTuple):
    text: str
    bold: bool = False
    colour: str | None = None
    is_warning: bool = False


class Lines:
    def __init__(self) -> None:
        self._lines = list[_Line | bytes]()

    def say(self, text: str, bold: bool = False) -> None:
        self._lines.append(_Line(text, bold))

    def warn(self, text: str) -> None:
        self._lines.append(_Line(text, is_warning=True))

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        self._lines += (_Line(text, colour=colour) for text, colour in table_lines(rows))

    def json(self, value: object) -> None:
        self._lines.append(printable_json(encode(value)))

    def print(self) -> None:
        for line in self._lines:
            if isinstance(line, bytes):
                click.echo(line)
            elif line.is_warning:
                warn(line.text)
            else:
                say(line.text, line.bold, line.colour)

    def as_bytes(self) -> list[tuple[int, bytes, bytes]]:
        """What `print` writes in UTF-8: to which file descriptor, as it goes to a file, and to a terminal."""
        return [(1, line + b"\n", line + b"\n") if isinstance(line, bytes) else _forms(line) for line in self._lines]


def _forms(line: _Line) -> tuple[int, bytes, bytes]:
    text = printable(line.text)
    styled = click.style(text, bold=line.bold or None, fg=line.colour)
    return 2 if line.is_warning else 1, f"{text}\n".encode(), f"{styled}\n".encode()
