"""Parses source files in pieces, and remembers each piece, so that a save costs only the statements that it changed.

A file is cut wherever a line looks like the start of a top-level statement. A cut anywhere else, as in a string, leaves
a syntax error in the piece before it, which is then joined to the next.
"""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate
from threading import RLock
from typing import NamedTuple

from tree_sitter import Node, Parser, Tree

from connectors.git.languages.interface import OPAQUE, Binding, Declaration, Declared, Language, Outline, Star
from connectors.git.languages.table import language, language_name
from connectors.git.plumbing.raw_diff import Version
from connectors.git.sized_cache import Recent
from connectors.git.syntax.symbols import MAX_PARSED_BYTES, syntax_of

KEPT_DECLARATIONS = 6_000
KEPT_COMPARISONS = 1_000
MINIFIED_LINE_BYTES = 500
KEPT_TREE_BYTES = 2**16

_CUT = re.compile(rb"\n\r?\n(?=[A-Za-z_@#/])")
_MEMBER = re.compile(rb"\n\r?\n(?=    (?:def |async def |@)|(?:\t|  |    )(?:/\*\*|public |private ))")

# Worktrees are read side by side, and mostly have the same text.
_LOCK = RLock()
_TREES = Recent[tuple[str, bytes], Tree](KEPT_TREE_BYTES)
_PIECES = Recent[tuple[str, int, int], tuple[list[Declaration] | None]](KEPT_DECLARATIONS)
_OUTLINES = Recent[tuple[str, str], tuple[Outline | None]](KEPT_DECLARATIONS)
_ALIKE = Recent[tuple[str, ...], bool](KEPT_COMPARISONS)


class Piece(NamedTuple):
    """`offset` counts the lines before it."""

    offset: int
    text: bytes

    @property
    def lines(self) -> range:
        return range(self.offset + 1, self.offset + self.text.count(b"\n") + 1)


class SourceFile:
    """The text of a file in one of the languages."""

    def __init__(self, path: str, data: bytes) -> None:
        self.language = language_for(path)
        self._extension = path.rpartition(".")[2]
        self.data = data = data.removeprefix(b"\xef\xbb\xbf") + b"\n" * (not data.endswith(b"\n"))
        cuts = [0, *(match.end() for match in _CUT.finditer(data))]
        texts = [data[start:end] for start, end in zip(cuts, [*cuts[1:], len(data)], strict=True)]
        self.cuts = [*map(Piece, accumulate((text.count(b"\n") for text in texts), initial=0), texts)]

    def root(self, piece: Piece) -> Node:
        with _LOCK:
            if (tree := _TREES.get((self._extension, piece.text))) is None:
                tree = Parser(syntax_of(self._extension)).parse(piece.text)
                _TREES.add((self._extension, piece.text), tree, len(piece.text))
            return tree.root_node

    def declarations(self, piece: Piece) -> list[Declaration] | None:
        """None if it does not parse."""
        key = self._extension, len(piece.text), hash(piece.text)
        with _LOCK:
            if (known := _PIECES.get(key)) is None:
                root = self.root(piece)
                try:
                    known = (None if root.has_error else [*self.language.declarations(root)],)
                except RecursionError:
                    known = (None,)
                _PIECES.add(key, known, 1 + len(known[0] or ()))
            return known[0]

    def pieces(self) -> list[Piece] | None:
        """Each holds whole statements. None if the file does not parse."""
        found = []
        start = 0
        size = 1
        while start < len(self.cuts):
            piece = Piece(self.cuts[start].offset, b"".join(cut.text for cut in self.cuts[start : start + size]))
            if self.declarations(piece) is not None:
                found.append(piece)
                start += size
                size = 1
            elif start + size < len(self.cuts):
                size += 1 + size // 2
            else:
                return [whole] if self.declarations(whole := Piece(0, self.data)) is not None else None
        return found

    def outline(self) -> Outline | None:
        pieces = self.pieces()
        return None if pieces is None else _outline((one.offset, self.declarations(one) or []) for one in pieces)

    def declares_as(self, other: "SourceFile") -> bool:
        """Whether the two are seen to declare the same, from the parts that differ alone."""
        ours, theirs = ({cut.text: None for cut in one.cuts} for one in (self, other))
        own = [[text for text in one if text not in two] for one, two in ((ours, theirs), (theirs, ours))]
        members = [[_MEMBER.split(text) for text in texts] for texts in own]
        shared = set.intersection(*({(cut[0], one) for cut in cuts for one in cut[1:-1]} for cuts in members))
        # One long class is often most of a file, and its untouched members need not be parsed.
        trimmed = [
            [b"\n\n".join(one for one in cut if (cut[0], one) not in shared) for cut in cuts] for cuts in members
        ]
        for texts in (trimmed, own):
            found = [[self.declarations(Piece(0, text)) for text in some] for some in texts]
            if None not in (*found[0], *found[1]):
                first, second = (_outline((0, one or []) for one in some)[:3] for some in found)
                return first == second
        return False


def language_for(path: str) -> Language:
    return language(language_name(path) or "")


def is_parsed(data: bytes) -> bool:
    """Not if it is very long, or minified."""
    return len(data) <= min(MAX_PARSED_BYTES, MINIFIED_LINE_BYTES * (data.count(b"\n") + 10))


def declare_alike(one: Version, text: bytes, other: Version, other_text: bytes) -> bool:
    """A check asks twice about each file, and the next asks again about all that were not saved meanwhile."""
    key = one.path, one.blob, other.path, other.blob
    with _LOCK:
        if (known := _ALIKE.get(key)) is None:
            are_parsed = is_parsed(text) and is_parsed(other_text)
            known = are_parsed and SourceFile(one.path, text).declares_as(SourceFile(other.path, other_text))
            _ALIKE.add(key, known, 1)
        return known


def outline_of(path: str, blob: str, read: Callable[[], bytes | None]) -> Outline | None:
    """None for a file that cannot be read or parsed."""
    key = path.rpartition(".")[2], blob
    with _LOCK:
        if (known := _OUTLINES.get(key)) is None:
            if (data := read()) is None:
                return None
            known = (SourceFile(path, data).outline() if is_parsed(data) else None,)
            _OUTLINES.add(key, known, 1 + len(known[0].spans if known[0] else ()))
        return known[0]


def _outline(pieces: Iterable[tuple[int, list[Declaration]]]) -> Outline:
    outline = Outline({"names": {}, "exports": {}}, (), frozenset(), {})
    stars = list[Star]()
    facts = set[str]()
    for offset, declarations in pieces:
        for one in declarations:
            if isinstance(one, Declared):
                bindings = outline.bindings[one.space]
                bindings[one.name] = merged(bindings[one.name], one.binding) if one.name in bindings else one.binding
                outline.spans.setdefault((one.space, one.name), []).append((offset + one.line, offset + one.last))
            elif isinstance(one, Star):
                stars.append(one)
            else:
                facts.add(one)
    return outline._replace(stars=tuple(stars), facts=frozenset(facts))


def merged(one: Binding, other: Binding) -> Binding:
    """For a name that is bound twice: overloads, or whichever of two that a condition picks."""
    if one == other and one.kind != "class":
        return one
    if one.kind in ("function", "method") and other.kind in ("function", "method"):
        shapes = (*one.shapes, *other.shapes) if one.shapes and other.shapes and one.kind == other.kind else None
        return Binding(one.kind, one.value if one.value == other.value else None, shapes)
    return OPAQUE
