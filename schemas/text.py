"""Text as people save it, and text made fit to show."""

import codecs
import re
from collections.abc import Sequence

# Control characters, and those that reorder what is displayed.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(start: bytes) -> str:
    """UTF-8 with or without a byte-order mark, or the UTF-16 that PowerShell's `>` writes."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def decode_text(data: bytes) -> str:
    return data.decode(encoding_of(data))


def printable(text: str) -> str:
    """One line that cannot drive a terminal, whatever a teammate called a file or a branch."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def listed(names: Sequence[str], most: int = 3) -> str:
    """`alice`, `alice and bob`, or `alice, bob, carol and 2 more`."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
