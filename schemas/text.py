"""Text as people save it, and text made fit to show."""

import json
import re
from collections.abc import Sequence

# Control characters, and those that reorder what is displayed.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def decode_text(data: bytes) -> str:
    """UTF-8 with or without a byte-order mark, or the UTF-16 that PowerShell's `>` writes."""
    return data.decode(json.detect_encoding(data))


def lines_of(data: bytes) -> list[str]:
    """Not `splitlines`, which also breaks at characters that a value or a JSON string may hold."""
    return re.split("\r\n?|\n", decode_text(data))


def printable(text: str) -> str:
    """One line that cannot drive a terminal, whatever a teammate called a file or a branch."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_json(line: bytes) -> bytes:
    """The same value, with those characters as escapes. In one line of JSON they can only be inside strings."""
    if line.isascii() and b"\x7f" not in line:
        return line
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line.decode()).encode()


def listed(names: Sequence[str], most: int = 3) -> str:
    """`alice`, `alice and bob`, or `alice, bob, carol and 2 more`."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def lasting(seconds: float, units: int = 2) -> str:
    """In the largest whole units that fit: `1 hour and 30 minutes`."""
    parts = list[str]()
    left = max(int(seconds), 1)
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, length)
        if count or parts:
            parts.append(counted(count, unit) * bool(count))
    return " and ".join(filter(None, parts[:units]))


def ago(seconds: float) -> str:
    return "just now" if seconds < 60 else f"{lasting(seconds, units=1)} ago"


def fetched(seconds: float) -> str:
    """How old a copy of the main branch is, which is known only to ten minutes."""
    return "fetched within the hour" if seconds < 3_600 else f"fetched {ago(seconds)}"
