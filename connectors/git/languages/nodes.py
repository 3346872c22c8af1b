"""Finding one's way in a tree-sitter tree."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from tree_sitter import Node

from connectors.git.languages.interface import Binding, Declared, Expr, Mention, Named, Space
from schemas.domain.names import ANY, MAX_PARAMETERS, Call


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None) -> list[Node]:
    """Its named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def first(node: Node | None) -> Node | None:
    return next(iter(parts(node)), None)


def type_of(node: Node | None) -> str:
    return node.type if node else ""


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def enclosing(node: Node, types: Collection[str]) -> Node | None:
    return next((one for one in ancestors(node) if one.type in types), None)


def descendants(node: Node | None, types: Collection[str]) -> Iterator[Node]:
    """The outermost of these types, which may be the node itself."""
    if node and node.type in types:
        yield node
    else:
        for child in parts(node):
            yield from descendants(child, types)


def extended(expr: Expr | None, *steps: str) -> Expr | None:
    return (*expr, *steps) if expr else None


def as_written(node: Node) -> Expr:
    """A `Named` for where there are no local variables."""
    return (text(node),)


def declared(space: Space, name: str, binding: Binding, at: Node, whole: Node | None = None) -> Declared:
    return Declared(space, name, binding, at.start_point[0] + 1, (whole or at).end_point[0] + 1)


def bare(node: Node, named: Named, call: Call | None = None, arguments: Node | None = None) -> list[Mention]:
    """A name on its own. A local variable relies on nothing, though a call of it must fit what it holds."""
    expr = named(node)
    is_local = expr != as_written(node)
    return [Mention(expr, call, arguments, is_local)] if expr and (call or not is_local) else []


def is_narrowed(member: Node, functions: Collection[str], tests: re.Pattern[str]) -> bool:
    """Whether the function around it tests the class of its owner, which may then be another than was declared."""
    return text(member).startswith(_tested(text(enclosing(member, functions)), tests))


@lru_cache(4)
def _tested(function: str, tests: re.Pattern[str]) -> tuple[str, ...]:
    names = {name for match in tests.finditer(function) for name in match.groups() if name}
    return tuple(f"{name}{mark}" for name in names for mark in ".?!")


def kinds(words: Iterable[str], table: Mapping[str, str]) -> str:
    """For the types of some parameters, or the node types of some arguments."""
    return "".join(table.get(word, ANY) for word in words)[:MAX_PARAMETERS].rstrip(ANY)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def joined(*pieces: str) -> str:
    return "/".join(filter(None, pieces))
