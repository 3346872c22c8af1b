"""Git's own diff over contents of our choosing, in a private temporary folder where no settings or filters apply.

Only git's diff puts hunks exactly where git's merge will. One process handles any number of files.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing.command import Git

_FILE = re.compile(rb"diff --git a/old/(\d+) ")
_RANGES = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Edit(NamedTuple):
    """Lines [start, end) became [new_start, new_end), counted from 1."""

    start: int
    end: int
    new_start: int
    new_end: int


def split_lines(data: bytes) -> list[bytes]:
    """Lines as git sees them: ended by LF alone, which they keep."""
    return BytesIO(data).readlines()


def edits(pairs: Sequence[tuple[bytes, bytes]], algorithm: str = "histogram") -> list[list[Edit]]:
    """The edits that turn each pair's first text into its second."""
    compared = {str(number): pair for number, pair in enumerate(pairs) if all(pair) and pair[0] != pair[1]}
    # The merge uses these options. With no context at all, git trims the texts first and moves some hunks.
    options = (f"--diff-algorithm={algorithm}", "--no-indent-heuristic", "--unified=1", "--text", "--no-renames")
    old, new = ({name: pair[side] for name, pair in compared.items()} for side in (0, 1))
    found = parse_patch(_diff(old, new, options)) if compared else {}
    for number, (before, after) in enumerate(pairs):
        if bool(before) != bool(after):
            found[number] = [Edit(1, len(split_lines(before)) + 1, 1, len(split_lines(after)) + 1)]
    return [found.get(number, []) for number in range(len(pairs))]


def similar(old: Mapping[str, bytes], new: Mapping[str, bytes], limit: int) -> Iterator[tuple[str, str]]:
    """The names of the old and new files that git takes for renames."""
    output = _diff(old, new, ("--name-status", "-z", "--find-renames", f"-l{limit}", "--diff-filter=R"))
    fields = output.decode().split("\0")
    for before, after in zip(fields[1::3], fields[2::3], strict=True):
        yield before.removeprefix("old/"), after.removeprefix("new/")


def parse_patch(patch: bytes) -> dict[int, list[Edit]]:
    found: dict[int, list[Edit]] = {}
    current: list[Edit] | None = None
    number = old = new = 0
    for line in patch.split(b"\n"):
        mark = line[:1]
        if mark == b"d" and (file := _FILE.match(line)):
            number = int(file[1])
            current = None
        elif mark == b"@" and (ranges := _RANGES.match(line)):
            current = found.setdefault(number, [])
            old, new = int(ranges[1]) + (ranges[2] == b"0"), int(ranges[3]) + (ranges[4] == b"0")
        elif current is not None and mark in (b" ", b"-", b"+"):
            before = old, new
            old, new = old + (mark != b"+"), new + (mark != b"-")
            if mark != b" ":
                joins = current and (current[-1].end, current[-1].new_end) == before
                start, new_start = current.pop()[::2] if joins else before
                current.append(Edit(start, old, new_start, new))
    return found


def _diff(old: Mapping[str, bytes], new: Mapping[str, bytes], options: tuple[str, ...]) -> bytes:
    with tempfile.TemporaryDirectory(prefix="podmate-") as folder:
        for side, files in (("old", old), ("new", new)):
            Path(folder, side).mkdir()
            for name, data in files.items():
                path = Path(folder, side, name)
                if "/" in name:
                    path.parent.mkdir()
                path.write_bytes(data)
        env = {
            "GIT_DIR": os.path.join(folder, "none"),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_ATTR_NOSYSTEM": "1",
            "HOME": folder,
            "XDG_CONFIG_HOME": folder,
        }
        return Git(Path(folder), env=env).run("diff", "--no-index", *options, "old", "new", ok=(0, 1))
