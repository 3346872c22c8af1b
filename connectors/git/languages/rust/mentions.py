"""What a word in Rust source relies on, and which names are local."""

from tree_sitter import Node

from connectors.git.languages.interface import CALL, INSTANCE, Expr, Mention, Named
from connectors.git.languages.nodes import bare, enclosing, extended, field, first, parts, text, type_of
from connectors.git.languages.rust.declarations import path, used
from schemas.domain.names import Call

WORDS = frozenset(("identifier", "type_identifier", "field_identifier", "shorthand_field_identifier"))

_UNKNOWN = ("token_tree", "macro_definition", "attribute_item", "mod_item", "lifetime", "label")
_PATHS = ("scoped_identifier", "scoped_type_identifier")
_HOLD_PATTERNS = ("let_declaration", "parameter", "for_expression", "let_condition", "match_arm")
_ITEMS = ("function_item", "struct_item", "enum_item", "const_item", "static_item", "type_item")


def mentions(node: Node, named: Named) -> list[Mention]:
    if (parent := node.parent) is None or enclosing(node, _UNKNOWN) or field(parent, "macro") == node:
        return []
    if statement := enclosing(node, ("use_declaration",)):
        values = (value for _, value in used(field(statement, "argument")) if text(node) in value[1:])
        return [Mention(value[: value.index(text(node), 1) + 1]) for value in values]
    is_member = parent.type in (*_PATHS, "field_expression") and first(parent) != node
    whole = parent if is_member else node
    is_called = type_of(whole.parent) == "call_expression" and first(whole.parent) == whole
    arguments = field(whole.parent, "arguments") if is_called else None
    call = Call(sum(one.type != "attribute_item" for one in parts(arguments))) if arguments else None
    if is_member:
        expr = _expression(whole, named) if is_called or parent.type in _PATHS else None
        return [Mention(expr, call, arguments)] if expr else []
    is_declared = field(parent, "name") == node and parent.type != "struct_expression"
    is_use = node.type in ("identifier", "type_identifier") and not (is_declared or scope_of(node))
    return bare(node, named, call, arguments) if is_use and not _has_own_wildcard(node) else []


def scope_of(node: Node) -> Node | None:
    if (parent := node.parent) is None:
        return None
    if parent.type == "type_parameter":
        return parent.parent and parent.parent.parent
    if enclosing(node, ("use_declaration",)) or (parent.type in _ITEMS and field(parent, "name") == node):
        return enclosing(parent, ("block",))
    # In a pattern, a capital letter starts a constant or a variant.
    if node.type == "field_identifier" or text(node)[:1].isupper():
        return None
    whole = node
    while (parent := whole.parent) and parent.type.endswith("_pattern") and field(parent, "condition") != whole:
        whole = parent
    if parent and parent.type == "closure_parameters":
        return parent.parent
    if parent is None or parent.type not in _HOLD_PATTERNS or field(parent, "pattern") != whole:
        return None
    return enclosing(parent, ("block", "function_item", "closure_expression", "function_signature_item"))


def value_of(node: Node, named: Named) -> Expr | None:
    parent = node.parent
    if type_of(parent) not in ("parameter", "let_declaration"):
        return None
    kind = field(parent, "type")
    return extended(path(kind, named), INSTANCE) if kind else _expression(field(parent, "value"), named)


def _expression(node: Node | None, named: Named) -> Expr | None:
    match type_of(node):
        case "self" if node:
            return extended(path(field(enclosing(node, ("impl_item",)), "type"), named), INSTANCE)
        case "field_expression":
            return extended(_expression(first(node), named), text(field(node, "field")))
        case "call_expression":
            return extended(_expression(first(node), named), CALL)
        case "struct_expression":
            return extended(path(first(node), named), INSTANCE)
        case "reference_expression":
            return _expression(field(node, "value"), named)
    return path(node, named)


def _has_own_wildcard(node: Node) -> bool:
    function = enclosing(node, ("function_item",))
    return "::*" in text(function)
