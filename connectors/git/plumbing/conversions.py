"""What git's built-in conversions make of a worktree file as it is added."""

import re

from connectors.git.plumbing.merge_settings import MergeSettings
from connectors.git.plumbing.objects import sniffed

ATTRIBUTES = ("text", "eol", "filter", "merge", "ident", "working-tree-encoding", "linguist-generated")

_IDENT = re.compile(rb"\$Id:[^$\n]*\$")


def without_checkout_forms(data: bytes, attributes: dict[str, str]) -> bytes:
    """In UTF-8, and with `$Id$` not expanded. Raises where the file is not in the encoding that it is said to be."""
    encoding = attributes.get("working-tree-encoding", "unset").upper()
    if encoding not in ("UNSET", "UTF-8"):
        data = data.decode(encoding.removesuffix("LE-BOM").removesuffix("BE-BOM")).encode()
    return _IDENT.sub(b"$Id$", data) if attributes.get("ident") == "set" else data


def converts_lines(data: bytes, attributes: dict[str, str], settings: MergeSettings) -> bool:
    """Whether CRLF may be stored as LF."""
    text = attributes.get("text", "auto" if settings.autocrlf or "eol" in attributes else "unset")
    return text == "set" or (text == "auto" and not sniffed(data).binary)
