"""Finds what some lines of a source file mention, apart from their own local variables."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from connectors.git.languages.interface import Expr, Language
from connectors.git.languages.nodes import ancestors, parts
from connectors.git.names.sources import Piece, SourceFile
from schemas.domain.names import MAX_PARAMETERS, Call

_WORD = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")


class Reference(NamedTuple):
    expr: Expr
    line: int
    call: Call | None
    only_call: bool


class References:
    """For one file. It remembers the pieces of its last version."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, tuple[int, ...]], list[Reference]] = {}

    def on(self, source: SourceFile, lines: Collection[int]) -> list[Reference]:
        known = self._known
        self._known = {}

        def within(piece: Piece) -> list[Reference]:
            rows = tuple(line - piece.offset - 1 for line in piece.lines if line in lines)
            key = hash(piece.text), rows
            if rows and key not in self._known:
                self._known[key] = known[key] if key in known else _references(source, piece, rows)
            return [one._replace(line=one.line + piece.offset) for one in self._known.get(key, ())]

        cuts = [cut for cut in source.cuts if any(line in lines for line in cut.lines)]
        # The rest of the file need not be parsed to see that these mention nothing.
        if all(source.declarations(cut) is not None and not within(cut) for cut in cuts):
            return []
        return [one for piece in source.pieces() or () for one in within(piece)]


def local_declarations(source: SourceFile, name: str) -> int:
    """How many local variables have this name."""
    pieces = [piece for piece in source.pieces() or () if name.encode() in piece.text]
    return sum(len(_Locals(source.language, root).declaring(root, name.encode())) for root in map(source.root, pieces))


def _references(source: SourceFile, piece: Piece, rows: tuple[int, ...]) -> list[Reference]:
    root = source.root(piece)
    named = _Locals(source.language, root).named
    new = set(rows)
    found = []
    try:
        for row, node in _words(root, piece.text, new, source.language):
            for expr, call, arguments, only_call in source.language.mentions(node, named):
                # Arguments on old lines are the other side's to bring up to date.
                if call and (len(call.keywords) > MAX_PARAMETERS or not new.issuperset(_rows(arguments))):
                    call = None
                if call or not only_call:
                    found.append(Reference(expr, row + 1, call, only_call))
    except RecursionError:
        return []
    return found


def _rows(arguments: Node | None) -> list[int]:
    return [one.start_point[0] for one in parts(arguments)]


def _words(root: Node, text: bytes, rows: set[int], language: Language) -> Iterator[tuple[int, Node]]:
    start = 0
    last = None
    for row, line in enumerate(text.split(b"\n")):
        for match in _WORD.finditer(line) if row in rows else ():
            node = root.descendant_for_byte_range(start + match.start(), start + match.end())
            if node and node != last and node.type in language.words:
                yield row, node
            last = node
        start += len(line) + 1


class _Locals:
    """Looks for a name's declarations only when it is asked about, and only in the function around it."""

    def __init__(self, language: Language, root: Node) -> None:
        self._language = language
        self._root = root
        self._declaring: dict[tuple[int, bytes], list[tuple[Node, Node]]] = {}
        self._values: dict[int, Expr | None] = {}
        self._function: Node | None = None

    def named(self, node: Node) -> Expr | None:
        name = node.text or b""
        if not (self._function and _holds(self._function, node)):
            self._function = [None, *(one for one in ancestors(node) if one.type in self._language.functions)][-1]
        seen = [pair for pair in self.declaring(self._function or self._root, name) if _holds(pair[0], node)]
        if not seen:
            return (name.decode(errors="replace"),)
        innermost = min((scope for scope, _ in seen), key=lambda scope: scope.end_byte - scope.start_byte)
        values = {self._value(declaration) for scope, declaration in seen if scope == innermost}
        return values.pop() if len(values) == 1 else None

    def declaring(self, region: Node, name: bytes) -> list[tuple[Node, Node]]:
        """Each scope in the region that has the name, with the identifier that declares it."""
        if (key := (region.id, name)) not in self._declaring:
            found = self._declaring[key] = []
            text = region.text or b""
            at = text.find(name) if name else -1
            while at >= 0:
                start = region.start_byte + at
                node = region.descendant_for_byte_range(start, start + len(name))
                is_it = node and node.end_byte - node.start_byte == len(name) and node.type in self._language.words
                scope = self._language.scope_of(node) if node and is_it else None
                if node and scope and scope != self._root and _holds(region, scope):
                    found.append((scope, node))
                at = text.find(name, at + len(name))
        return self._declaring[key]

    def _value(self, declaration: Node) -> Expr | None:
        if declaration.id not in self._values:
            # A value may be made from itself.
            self._values[declaration.id] = None
            self._values[declaration.id] = self._language.value_of(declaration, self.named)
        return self._values[declaration.id]


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
