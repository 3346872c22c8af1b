"""The bits that one file's edits turn on. No language is parsed, so every language is read alike.

Only the tokens count of which the file now has more or fewer. Spacing, quotes, brackets and order are not among them,
so what a formatter does leaves no mark. Nor do the lines that unrelated work has in common as a matter of course.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.scratch_diff import Edit
from schemas.domain.sketches import ADDED, PLACES, WORDS, Row

MAX_LINES = 2_000
MAX_BYTES = 200_000
"""A change to one file that is larger than either is data, or was made by a program."""

SHORT_WORD = 3
MAX_CLIMB = 300

_TOKEN = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*|\d+|[-+*/%<>=!&|^~?]")
_PART = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z\x80-\xff]+|\d+")
# Any two new functions have some of these in common, in most languages.
_KEYWORDS = frozenset(
    b"def fn func function class struct return self this if else elif end for in while do let var const val new public "
    b"private static void int null nil none true false import from use the to of is and or not a".split()
)
# Wrapping a comment anew changes how many of these there are.
_MARGIN = re.compile(rb"^[ \t]*(?://+|/?\*+/?|--|\|)", re.M)
# Comments at the top of a file, up to the first blank line between them.
_HEADING = re.compile(rb"\s*+(?:/\*.*?\*/|<!--.*?-->|(?:[ \t]*(?://|#(?![a-z\[])|--|;)[^\n]*\n)+)", re.S)
_PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:#!|<\?)[^\n]*\n)?")
_LICENCE = re.compile(
    rb"SPDX-License|(?:Apache|MIT|BSD|ISC|Public)(?:-style)?\W+Licen[cs]e|Licen[cs]ed\W+(?:under|to)\b"
    rb"|Permission is hereby granted|Redistribution and use in",
    re.I,
)
_VERSION = re.compile(rb"""\s*(?:["']?_*version_*["']?\s*[:=]\s*)?["']?v?\d+\.\d[\w.+-]*["']?[,;]?\s*""", re.I)


def marks_of(name: str, old: bytes, new: bytes, edits: Sequence[Edit], keyed: Keyed) -> int:
    """`name` is the file's, without its folder, which the main branch may have changed between two bases."""
    if sum(edit.end - edit.start + edit.new_end - edit.new_start for edit in edits) > MAX_LINES:
        return 0
    before, after = old.split(b"\n"), (new if old else _without_licence(new)).split(b"\n")
    pairs = {
        edit: (
            b"\n".join(before[edit.start - 1 : edit.end - 1]),
            b"\n".join(after[edit.new_start - 1 : edit.new_end - 1]),
        )
        for edit in edits
    }
    edits = [edit for edit in edits if not _is_a_bump(name, *pairs[edit])]
    texts = [pairs[edit] for edit in edits]
    if sum(len(text) for pair in texts for text in pair) > MAX_BYTES:
        return 0
    gains = [_gain(*pair) for pair in texts]
    net = Counter[bytes]()
    for gain in gains:
        net.update(gain)
    changed = {token for token, number in net.items() if number}
    if _are_only_wrapped(changed, texts):
        return 0
    parts = Counter[bytes]()
    for token in changed:
        for part in _parts(token):
            parts[part] += net[token]
    # A change of nothing but an operator or a number is known by that.
    words = [part for part in parts if len(part) > SHORT_WORD] or [*parts]
    real = (edit for edit, gain in zip(edits, gains, strict=True) if any(gain[one] for one in changed & gain.keys()))
    places = {name.encode(errors="replace") + b"\0" + place for edit in real for place in _places(before, edit)}
    added = [part for part in +parts if part.isalnum() and part not in _KEYWORDS] or [*+parts]
    bits = 0
    for row, some in ((PLACES, places), (WORDS, words), (ADDED, added)):
        for one in some:
            bits |= 1 << _position(keyed, row, one[:300])
    return bits


def _without_licence(text: bytes) -> bytes:
    """Every new file of a project has the same notice, and in a short one that is most of the words."""
    start = end = found.end() if (found := _PROLOGUE.match(text)) else 0
    # The copyright may be in a comment of its own, above the terms.
    for _ in range(2):
        if (heading := _HEADING.match(text, end)) is None:
            break
        end = heading.end()
        if _LICENCE.search(heading[0]):
            return text[:start] + b"\n" * text.count(b"\n", start, end) + text[end:]
    return text


def _is_a_bump(name: str, *texts: bytes) -> bool:
    """Of the project's own version, which in some projects every change raises. A bare number may be anything else."""
    is_its_file = name.lower() in ("version", "version.txt")
    return all(_VERSION.fullmatch(text) and (is_its_file or b"version" in text.lower()) for text in texts)


def _are_only_wrapped(tokens: set[bytes], texts: Sequence[tuple[bytes, bytes]]) -> bool:
    """Code that is wrapped before `*args` or `| None` starts a line with what looks like a comment's margin."""
    return all(
        token in b"/*-|" and not sum(added.count(token) - removed.count(token) for removed, added in texts)
        for token in tokens
    )


def _gain(removed: bytes, added: bytes) -> Counter[bytes]:
    gain = Counter(_TOKEN.findall(_MARGIN.sub(b"", added)))
    gain.subtract(_TOKEN.findall(_MARGIN.sub(b"", removed)))
    return gain


@lru_cache(2**12)
def _parts(token: bytes) -> list[bytes]:
    """`parseDate` and `parse_date` have the same."""
    return [part.lower() for part in _PART.findall(token)] or [token]


@lru_cache(2**12)
def _position(keyed: Keyed, row: Row, text: bytes) -> int:
    """One hash serves every row, so that a word's bit among the added says nothing that its other bit does not."""
    return row.start + int(keyed("sketch", text), 16) % row.size


def _places(lines: list[bytes], edit: Edit) -> Iterator[bytes]:
    """The lines that it touches, those and their neighbours, and the lines that it is indented under."""
    first, end = edit.start - 1, edit.end - 1
    if edit.new_end > edit.new_start:
        # New lines go in after the old ones, between two lines.
        touched = range(min(first, end - 1), end + 1)
        near = range(min(first - 1, end - 2), end + 2)
    else:
        touched = range(first, end)
        near = range(first - 1, end + 1)
    for mark, some in ((b"at ", touched), (b"by ", near), (b"in ", _enclosing(lines, first))):
        for number in some:
            if 0 <= number < len(lines) and len(text := b" ".join(_TOKEN.findall(lines[number][:300]))) > SHORT_WORD:
                yield mark + text


def _enclosing(lines: list[bytes], number: int) -> Iterator[int]:
    """The outermost is left out, since in many languages it holds the whole file."""
    depth = None
    for above in range(min(number, len(lines) - 1), max(number - MAX_CLIMB, -1), -1):
        line = lines[above]
        indent = len(line) - len(line.lstrip())
        if depth is None and line.strip():
            depth = indent
        elif depth is not None and indent < depth and _TOKEN.search(line):
            depth = indent
            if depth:
                yield above
        if depth == 0:
            return
