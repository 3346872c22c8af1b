"""The items of a Rust file. A type may get members from any trait, so a missing one counts only if it was renamed."""

from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.interface import (
    IMPORT,
    INSTANCE,
    OPAQUE,
    OPEN,
    Binding,
    Declaration,
    Declared,
    Expr,
    Named,
    Star,
)
from connectors.git.languages.nodes import as_written, declared, enclosing, extended, field, first, parts, text, type_of
from connectors.git.languages.rust.modules import CHILD
from schemas.domain.names import Shape

_TYPES = ("struct_item", "enum_item", "union_item", "trait_item")
_VALUES = ("const_item", "static_item", "type_item")


def declarations(root: Node) -> Iterator[Declaration]:
    for node in parts(root):
        for one in _item(node):
            yield one
            if isinstance(one, Declared) and "." not in one.name:
                yield one._replace(space="exports", binding=Binding("import", (one.name,)))


def path(node: Node | None, named: Named) -> Expr | None:
    match type_of(node):
        case "identifier" | "type_identifier" if node:
            return (
                path(field(enclosing(node, ("impl_item",)), "type"), as_written)
                if text(node) == "Self"
                else named(node)
            )
        case "crate" | "super" | "self":
            return (IMPORT + text(node),)
        case "scoped_identifier" | "scoped_type_identifier":
            return extended(path(field(node, "path"), named), text(field(node, "name")))
        case "generic_type" | "generic_type_with_turbofish" | "reference_type":
            return path(field(node, "type"), named)
    return None


def used(node: Node | None, start: Expr = ()) -> Iterator[tuple[Node, Expr]]:
    """Each name that a `use` binds, or its wildcard, with what that stands for."""
    if node is None:
        return
    if node.type == "use_list":
        yield from (found for one in parts(node) for found in used(one, start))
        return
    inner = field(node, "path") if node.type in ("scoped_use_list", "use_as_clause") else node
    inner = first(node) if node.type == "use_wildcard" else inner
    is_itself = inner is None or (bool(start) and inner.type == "self")
    whole = start if is_itself else (*start, *(path(inner, as_written) or (IMPORT,)))
    if node.type == "scoped_use_list":
        yield from used(field(node, "list"), whole)
    elif whole:
        yield field(node, "alias") or field(node, "name") or node, whole


def _item(node: Node) -> Iterator[Declaration]:
    name = field(node, "name")
    unique = None if _has_attribute(node, "cfg") else ""
    if node.type == "use_declaration":
        for bound, value in used(field(node, "argument")):
            own = value[-1] if bound.type == "self" else text(bound)
            if bound.type == "use_wildcard":
                yield from (Star(space, value) for space in OPEN)
            # A crate needs no import.
            elif own != "_" and value != (own,):
                yield declared("names", own, Binding("import", value), bound)
    elif (
        node.type == "macro_invocation" or type_of(first(node)) == "macro_invocation" or node.type == "foreign_mod_item"
    ):
        yield from OPEN.values()
    elif node.type == "impl_item" and not field(node, "trait"):
        owner = path(field(node, "type"), as_written)
        yield from _members(owner[0], node) if owner and len(owner) == 1 else ()
    elif name is None:
        return
    elif node.type == "mod_item":
        is_a_file = not (field(node, "body") or _has_attribute(node, "path"))
        yield declared(
            "names", text(name), Binding("value", (IMPORT + CHILD + text(name),) if is_a_file else None), name
        )
    elif node.type == "function_item":
        yield declared("names", text(name), _function(node)._replace(unique=unique), name, node)
    elif node.type in _TYPES:
        yield declared("names", text(name), Binding("class", bases=(None,), unique=unique), name, node)
        yield from _members(text(name), node)
    elif text(name) != "_" and node.type != "macro_definition":
        yield declared(
            "names", text(name), OPAQUE._replace(unique=unique if node.type in _VALUES else None), name, node
        )


def _members(owner: str, node: Node) -> Iterator[Declared]:
    """Fields are left out, since a method may have the same name."""
    for one in parts(field(node, "body")):
        if (name := field(one, "name")) and one.type != "field_declaration":
            is_function = one.type in ("function_item", "function_signature_item")
            binding = _function(one) if is_function else OPAQUE
            is_unique = not (
                _has_attribute(one, "cfg") or _has_attribute(node, "cfg") or field(field(node, "type"), "type")
            )
            yield declared(
                "names", f"{owner}.{text(name)}", binding._replace(unique="" if is_unique else None), name, one
            )


def _function(node: Node) -> Binding:
    given = [one for one in parts(field(node, "parameters")) if one.type != "attribute_item"]
    is_method = bool(given) and (given[0].type == "self_parameter" or text(field(given[0], "pattern")) == "self")
    count = len(given) - is_method
    result = (
        None if field(node, "type_parameters") else extended(path(field(node, "return_type"), as_written), INSTANCE)
    )
    return Binding("method" if is_method else "function", result, (Shape(count, count),))


def _has_attribute(node: Node, name: str) -> bool:
    before = node.prev_named_sibling
    while before and (before.is_extra or before.type == "attribute_item"):
        if name in text(before) and not before.is_extra:
            return True
        before = before.prev_named_sibling
    return False
