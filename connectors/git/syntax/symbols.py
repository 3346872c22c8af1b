"""The functions and other definitions in a source file, by tree-sitter. Files in other languages have none."""

import re
from functools import cache
from importlib import import_module
from itertools import accumulate
from threading import Lock
from typing import TYPE_CHECKING

from connectors.git.plumbing.scratch_diff import Edit, split_lines
from connectors.git.sized_cache import Recent
from connectors.git.syntax.captures import Definition, captured
from connectors.git.syntax.grammars import BY_EXTENSION, Grammar

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Parser, Query, Tree

MAX_PARSED_BYTES = 2**19
MAX_RANGES = 20
LEAST_HEAD_BYTES = 2**11

_UNINDENTED = re.compile(rb"\n\r?\n(?=[\w@])")


class _Parsed:
    """A text's tree. Searching it costs half as much as parsing, so each part is searched only when it is asked for."""

    def __init__(self, grammar: Grammar, source: bytes) -> None:
        self.grammar = grammar
        self.source = source
        self.tree = _load(grammar)[0].parse(source)
        root = self.tree.root_node
        self.statements = [] if root.is_error else root.named_children
        self._found: dict[int, list[Definition]] = {}

    def under(self, node: "Node") -> list[Definition]:
        if node.id not in self._found:
            self._found[node.id] = captured(self.grammar, _load(self.grammar)[1], node, [(0, len(self.source))])
        return self._found[node.id]


# Worktrees are read side by side, and mostly start from the same text. A tree is some 30 times the size of its source.
_PARSING = Lock()
_RECENT = Recent[tuple[Grammar, bytes], _Parsed](MAX_PARSED_BYTES // 2)


def definitions(path: str, source: bytes, edits: list[Edit] | None = None) -> list[Definition]:
    """In the order they start. Functions inside functions count as part of the outer one.

    With `edits` that were made to this text, those in top-level statements away from all of them may be left out.
    """
    if (grammar := _grammar(path, source)) is None:
        return []
    with _PARSING:
        parsed = _parsed(grammar, source)
        if edits is None or len(edits) >= MAX_RANGES or not parsed.statements:
            return parsed.under(parsed.tree.root_node)
        spans = ((node, node.start_point[0] + 1, node.end_point[0] + 1) for node in parsed.statements)
        near = (node for node, first, last in spans if any(first <= e.end and e.start <= last + 1 for e in edits))
        return [definition for node in near for definition in parsed.under(node)]


def edited_definitions(path: str, old: bytes, new: bytes, edits: list[Edit]) -> list[Definition]:
    """Those of the new text's definitions that are at an edit.

    Only the top-level statements from just before the first edit to just after the last are parsed again. Where those
    are most of the file, as one long class is, an incremental parse is faster; among many short ones it saves nothing.
    """
    grammar = _grammar(path, max(old, new, key=len))
    if grammar is None:
        return []
    lines = split_lines(new)
    last = edits[-1]
    with _PARSING:
        (parser, query) = _load(grammar)
        parsed = _parsed(grammar, old)
        starts = [node.start_point[0] + 1 for node in parsed.statements if not (node.is_extra or node.start_point[1])]
        first = max((start for start in starts if start < edits[0].start), default=1)
        stop = next((start + last.new_end - last.end for start in starts if start > last.end), len(lines) + 1)
        tree = _incrementally(parsed, new, edits) if stop - first > len(lines) / 2 else None
        if tree is None:
            # Empty lines stand in for what comes before, and keep the numbering.
            lines = [b"\n"] * (first - 1) + lines[first - 1 : stop - 1]
            tree = parser.parse(b"".join(lines))
        at = _offsets(lines)
        ranges = [(max(at[edit.new_start - 1] - 1, 0), at[edit.new_end - 1] + 1) for edit in edits]
        return captured(grammar, query, tree.root_node, ranges if len(ranges) < MAX_RANGES else [(0, at[-1])])


def heads(path: str, old: bytes, new: bytes, edits: list[Edit]) -> tuple[bytes, bytes]:
    """Both texts, without a common end that has no bearing on what is at the edits and so need not be parsed.

    The cut is at what looks like a top-level statement. Anywhere else, as in a string, it leaves a syntax error.
    """
    if grammar := _grammar(path, max(old, new, key=len)):
        # Rounded up, so that edits near each other share one parse.
        edited = max(sum(map(len, split_lines(old)[: edits[-1].end])), LEAST_HEAD_BYTES)
        if cut := _UNINDENTED.search(old, 1 << (edited - 1).bit_length(), len(old) * 2 // 3):
            with _PARSING:
                if not _parsed(grammar, old[: cut.end()]).tree.root_node.has_error:
                    return old[: cut.end()], new[: cut.end() - len(old)]
    return old, new


def _incrementally(parsed: _Parsed, new: bytes, edits: list[Edit]) -> "Tree | None":
    """None where either text has a syntax error, from which the parser would not recover as it does afresh."""
    # An edit ends at the start of a line, which a last line without a line break does not have.
    if parsed.tree.root_node.has_error or len(edits) >= MAX_RANGES or not parsed.source[-1:] == new[-1:] == b"\n":
        return None
    tree = parsed.tree.copy()
    before = _offsets(split_lines(parsed.source))
    after = _offsets(split_lines(new))
    # From the end, so that the earlier places still hold.
    for start, end, new_start, new_end in reversed(edits):
        at = before[start - 1]
        size = after[new_end - 1] - after[new_start - 1]
        tree.edit(at, before[end - 1], at + size, (start - 1, 0), (end - 1, 0), (start - 1 + new_end - new_start, 0))
    tree = _load(parsed.grammar)[0].parse(new, tree)
    return None if tree.root_node.has_error else tree


def _offsets(lines: list[bytes]) -> list[int]:
    return [0, *accumulate(map(len, lines))]


def _grammar(path: str, source: bytes) -> Grammar | None:
    return BY_EXTENSION.get(path.rpartition(".")[2].lower()) if 0 < len(source) <= MAX_PARSED_BYTES else None


def _parsed(grammar: Grammar, source: bytes) -> _Parsed:
    if (parsed := _RECENT.get((grammar, source))) is None:
        _RECENT.add((grammar, source), parsed := _Parsed(grammar, source), len(source))
    return parsed


def syntax_of(extension: str) -> "Language":
    return _language(BY_EXTENSION[extension])


@cache
def _language(grammar: Grammar) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{grammar.module}"), grammar.entry)())


@cache
def _load(grammar: Grammar) -> "tuple[Parser, Query]":
    from tree_sitter import Parser, Query

    return Parser(_language(grammar)), Query(_language(grammar), grammar.query)
