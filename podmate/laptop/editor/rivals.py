"""The other parties' changes to one open file, placed in a text that we have too.

This is the slow half of marking a buffer. It is done when their work changes, and not when a key is pressed.
"""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from connectors.git.diff.anchors import name_gaps
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.scratch_diff import split_lines
from connectors.git.repo_settings import read_config
from connectors.git.syntax.captures import Definition
from connectors.git.syntax.symbols import definitions
from connectors.nearby.findings import Neighbour
from connectors.nearby.pod_work import membership
from podmate.laptop.nearby.main_branch import MainBranch
from podmate.laptop.nearby.their_lines import Incomparable, TheirLines, on_main, text_of
from schemas.domain.work import Hunk, symbol_name
from streams.rules.prediction.lines import anchors_of


class Rival(NamedTuple):
    """`hunks` are in the lines of `base`, which is None if the two cannot be compared by lines.

    Those that are `astray` are in code that our base does not have, so their place is a guess. A `mild` rival is never
    more than a hint. `merge` is git's attribute of that name, and `at` is when they changed the file or last reported.
    `inherited` is what we have from the main branch beyond `base`, and so is no work of ours. One that is
    `moved_apart` has deleted or renamed a file that we have renamed, which conflicts whatever its lines are.
    """

    who: Neighbour
    base: bytes | None = None
    hunks: tuple[Hunk, ...] = ()
    astray: tuple[Hunk, ...] = ()
    inherited: tuple[Hunk, ...] = ()
    functions: tuple[Definition, ...] = ()
    merge: str = "unspecified"
    mild: bool = False
    at: float | None = None
    moved_apart: bool = False


class Rivals(NamedTuple):
    """`saved` is our copy as it was on the disk when they were read. If git `converts`, it stores CRLF as LF."""

    parties: tuple[Rival, ...] = ()
    saved: bytes = b""
    keyed: Keyed = Keyed(b"")
    converts: bool = False


def parties_in(
    path: str, former: tuple[str, ...], main: MainBranch, near: dict[str, list[Neighbour]]
) -> list[Neighbour]:
    """In the middle of a merge or a rebase, the file is no one's work."""
    if main.busy:
        return []
    # A verdict that is kept under an old name does not follow our saves.
    earlier = {
        one.workspace: one._replace(conflict=False)
        for name in reversed(former)
        for one in (*on_main(main, name), *near[name])
        if one.status != "added"
    }
    now = (one for one in (*on_main(main, path), *near[path]) if one.workspace not in earlier or one.status == "added")
    return sorted((*now, *earlier.values()), key=lambda one: bool(one.workspace))


def read_rivals(
    folder: str, root: str, path: str, former: tuple[str, ...], main: MainBranch, parties: list[Neighbour]
) -> Rivals:
    file = Path(root, path)
    try:
        saved = text_of(file)
    except Incomparable:
        return Rivals(tuple(Rival(one, mild=one.apart, at=one.reported_at) for one in parties))
    if not parties:
        return Rivals((), saved)
    lines = TheirLines(folder, root, path, former)
    is_quiet = read_config(Path(root)).is_quiet(path, generated=False)
    key = membership(folder).get("key", "")
    found = []
    for one in parties:
        rival = Rival(one, mild=is_quiet or one.apart, at=_time_of(one, lines, main))
        with suppress(Incomparable):
            rival = rival._replace(moved_apart=lines.is_moved_apart(one, main))
            rival = _placed(rival, lines, main, key)
        found.append(rival)
    return Rivals(tuple(found), saved, lines.keyed, b"\r\n" in saved and lines.converts)


def as_stored(base: bytes, rivals: Rivals, buffer: str) -> bytes:
    """The buffer's text as git would store it. An editor sends neither a byte order mark nor the file's encoding."""
    saved = rivals.saved
    text = buffer.removeprefix("\ufeff").replace("\r\n", "\n")
    # Neovim sends an empty buffer as one empty line.
    if text == "\n" and not saved:
        return b""
    if b"\r\n" in saved:
        text = text.replace("\n", "\r\n")
    try:
        mark = "\ufeff" if saved.decode().startswith("\ufeff") else ""
        data = (mark + text).encode(errors="replace")
    except UnicodeDecodeError:
        data = text.encode("latin-1", errors="replace")
    # With mixed line ends, a line that reads as it was saved is as it was saved.
    if b"\r\n" in saved and saved.count(b"\n") != saved.count(b"\r\n"):
        known = {line.rstrip(b"\r\n"): line for line in split_lines(saved)}
        data = b"".join(known.get(line.rstrip(b"\r\n"), line) for line in split_lines(data))
    return data.replace(b"\r\n", b"\n") if rivals.converts and b"\r\n" not in base else data


def _placed(rival: Rival, lines: TheirLines, main: MainBranch, key: str) -> Rival:
    base = lines.base(rival.who, main)
    rival = rival._replace(base=base, inherited=lines.inherited(main, base))
    if rival.who.status == "deleted":
        # A file that we have added is not the one that they deleted.
        return rival if base or lines.is_at_fork(rival.who, main) else rival._replace(mild=True)
    merge = lines.merge_attribute(base)
    change = lines.change(rival.who, main, base)
    functions = _functions(lines.path, base)
    rival = rival._replace(hunks=change.hunks, functions=functions, merge=merge)
    if not change.base_digest:
        return rival
    gaps = _gaps(base, key)
    placed = []
    astray = []
    for hunk in change.hunks:
        if known := [gaps[anchor] for anchor in anchors_of(hunk) if anchor in gaps]:
            placed.append(replace(hunk, start=min(known), end=max(known)))
        else:
            names = {*map(symbol_name, hunk.symbols)}
            line = next((one.line for one in functions if one.name in names), hunk.start)
            astray.append(replace(hunk, start=line, end=line + 1))
    return rival._replace(hunks=tuple(sorted(placed, key=lambda hunk: (hunk.start, hunk.end))), astray=tuple(astray))


@lru_cache(16)
def _functions(path: str, base: bytes) -> tuple[Definition, ...]:
    return tuple(one for one in definitions(path, base) if one.is_function)


@lru_cache(16)
def _gaps(base: bytes, key: str) -> dict[str, int]:
    """Each gap between the base's lines, by the name under which a teammate reports it."""
    lines = split_lines(base)
    return {name: gap for gap, name in name_gaps(lines, range(1, len(lines) + 2), Keyed(bytes.fromhex(key))).items()}


def _time_of(one: Neighbour, lines: TheirLines, main: MainBranch) -> float | None:
    if one.member:
        return one.reported_at
    if not one.workspace:
        times = lines.git.lines("log", "-1", "--format=%ct", main.tip, "--", one.path, ok=(0, 128))
        return float(times[0]) if times else None
    with suppress(OSError):
        return os.path.getmtime(os.path.join(one.workspace, one.path))
    return None
