"""Turns what a grammar's query captures in a syntax tree into definitions with their full names."""

import re
from typing import TYPE_CHECKING, NamedTuple

from connectors.git.syntax.grammars import Grammar

if TYPE_CHECKING:
    from tree_sitter import Node, Query

# Only what looks like a name leaves the machine: a parser can find stranger things in a file that is being typed.
_NAME = re.compile(r"[\w$#.:~]+[?!=]?|[\w:]*operator[^\w\"']{1,3}")
_GENERICS = re.compile(r"<.*>(?=::|$)|\s")
# These hold code without being named, so what is defined in two of them is unrelated.
_ANONYMOUS = {
    "arrow_function",
    "function_expression",
    "object",
    "func_literal",
    "do_block",
    "object_creation_expression",
}


class Definition(NamedTuple):
    """`name` includes the classes and functions around it. It spans lines `first` to `last`, and is named on `line`."""

    name: str
    parameters: bytes
    first: int
    line: int
    last: int
    is_function: bool


def captured(grammar: Grammar, query: "Query", root: "Node", ranges: list[tuple[int, int]]) -> list[Definition]:
    """The definitions under `root` that reach into these ranges of bytes, in the order they start."""
    from tree_sitter import QueryCursor

    unique = {}
    for start, end in ranges:
        cursor = QueryCursor(query)
        cursor.set_byte_range(start, end)
        for _, captures in cursor.matches(root):
            kind = next(kind for kind in ("function", "type", "scope") if kind in captures)
            unique[captures[kind][0].id] = captures[kind][0], kind, captures
    matches = unique.values()
    found: list[Definition] = []
    around: list[tuple[Node, Definition]] = []
    for node, kind, captures in sorted(matches, key=lambda match: (match[0].start_byte, -match[0].end_byte)):
        around = [(outer, definition) for outer, definition in around if outer.end_byte > node.start_byte]
        outer_node, outer = around[-1] if around else (None, None)
        name, parameters = _signature(captures, overloads=grammar.module != "c")
        if not _NAME.fullmatch(name) or (outer and outer.is_function) or _in_anonymous(node, outer_node):
            continue
        if outer:
            name = f"{outer.name}.{name}"
            parameters = outer.parameters + parameters
        whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
        named = (captures.get("name") or captures["declarator"])[0]
        first, line, last = (point[0] + 1 for point in (whole.start_point, named.start_point, node.end_point))
        definition = Definition(name, parameters, first, line, last, kind == "function")
        around.append((node, definition))
        # A Go file may have any number of functions called `init`.
        if kind != "scope" and (grammar.module, name) != ("go", "init"):
            found.append(definition)
    return found


def _signature(captures: "dict[str, list[Node]]", overloads: bool) -> tuple[str, bytes]:
    names = [*captures.get("owner", ()), *captures.get("name", ())]
    parameters = next(iter(captures.get("parameters", ())), None)
    declarator = next(iter(captures.get("declarator", ())), None)
    while declarator and not names:
        inner = declarator.child_by_field_name("declarator") or next(reversed(declarator.named_children), None)
        if declarator.type == "function_declarator" and inner:
            names = [inner]
            parameters = declarator.child_by_field_name("parameters") if overloads else None
        declarator = inner
    name = ".".join(_GENERICS.sub("", (node.text or b"").decode(errors="replace")) for node in names)
    if parameters and parameters.type in ("formal_parameters", "parameter_list"):
        return name, b"(%s)" % b",".join(map(_parameter_type, parameters.named_children))
    return name, (parameters and parameters.text) or b""


def _parameter_type(parameter: "Node") -> bytes:
    """Two overloads differ in their parameters' types, never in their names."""
    declarator = parameter.child_by_field_name("declarator")
    marks = re.sub(rb"[\w\s]", b"", declarator.text or b"") if declarator else b""
    return b"".join(((parameter.child_by_field_name("type") or parameter).text or b"").split()) + marks


def _in_anonymous(node: "Node", outer: "Node | None") -> bool:
    """Whether something without a name, such as a callback, lies between a definition and the one around it."""
    parent = node.parent
    while parent and parent != outer:
        if parent.type in _ANONYMOUS and parent.parent != outer and not _is_wrapper(parent):
            return True
        parent = parent.parent
    return False


def _is_wrapper(node: "Node") -> bool:
    """`module.exports = {...}`, `export default {...}` and `(function () {...})()` hold a file's own functions."""
    holders = ("assignment_expression", "export_statement") if node.type == "object" else ("parenthesized_expression",)
    return bool(node.parent and node.parent.type in holders)
