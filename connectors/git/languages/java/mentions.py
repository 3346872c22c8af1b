"""What a word in Java source relies on, and which names are local."""

from tree_sitter import Node

from connectors.git.languages.interface import CALL, INSTANCE, Expr, Mention, Named
from connectors.git.languages.java.declarations import CLASSES_OF_ANY_KIND, class_named, imported, in_class
from connectors.git.languages.nodes import (
    ancestors,
    as_written,
    enclosing,
    extended,
    field,
    first,
    kinds,
    parts,
    text,
    type_of,
)
from schemas.domain.names import Call

_LITERALS = {"string_literal": "s", "true": "b", "false": "b"}
_LITERALS |= dict.fromkeys(("decimal_integer_literal", "decimal_floating_point_literal"), "n")
_BLOCKS = ("block", "constructor_body", "for_statement", "switch_block", "lambda_expression", "class_body")
_TYPED = ("formal_parameter", "enhanced_for_statement", "resource")
_NOT_USES = (
    "labeled_statement",
    "break_statement",
    "continue_statement",
    "switch_label",
    "element_value_pair",
    "method_reference",
    "type_parameter",
)


def mentions(node: Node, named: Named) -> list[Mention]:
    if (parent := node.parent) is None or parent.type in _NOT_USES or scope_of(node):
        return []
    if parent.type == "scoped_identifier":
        is_imported = field(parent, "name") == node and enclosing(node, ("import_declaration",))
        return [Mention(whole)] if is_imported and len(whole := imported(text(parent))) > 1 else []
    if node.type == "type_identifier":
        return _type(node, parent)
    if parent.type == "method_invocation" and field(parent, "name") == node:
        expr = _callee(parent, named)
        arguments = field(parent, "arguments")
        also = [] if field(parent, "object") else [Mention(as_written(node))]
        return [Mention(expr, _call(arguments), arguments), *also] if expr else []
    if field(parent, "name") == node and not parent.type.endswith("annotation"):
        return []
    is_member = parent.type == "field_access" and field(parent, "field") == node
    expr = _expression(parent if is_member else node, named)
    return [Mention(expr)] if expr and (is_member or named(node) == as_written(node)) else []


def scope_of(node: Node) -> Node | None:
    if (parent := node.parent) is None or node.type != "identifier":
        return None
    if parent.type in ("inferred_parameters", "type_pattern", "record_pattern_component"):
        return enclosing(parent, _BLOCKS)
    if parent.type == "lambda_expression":
        return parent if field(parent, "parameters") == node else None
    if field(parent, "name") != node:
        return None
    if parent.type == "enhanced_for_statement":
        return parent
    holder = parent.parent if type_of(parent.parent) == "spread_parameter" else parent
    if holder and holder.type in ("formal_parameter", "spread_parameter", "resource"):
        return holder.parent and holder.parent.parent
    if parent.type == "catch_formal_parameter":
        return parent.parent
    is_local = type_of(parent.parent) == "local_variable_declaration" or parent.type == "instanceof_expression"
    return enclosing(parent, _BLOCKS) if is_local else None


def value_of(node: Node, named: Named) -> Expr | None:
    parent = node.parent
    holder = parent if type_of(parent) in _TYPED else parent and parent.parent
    if text(field(holder, "type")) == "var":
        return _expression(field(parent, "value"), named) if type_of(parent) == "variable_declarator" else None
    return extended(class_named(field(holder, "type"), in_class), INSTANCE)


def _type(node: Node, parent: Node) -> list[Mention]:
    whole = parent if parent.type == "scoped_type_identifier" and first(parent) != node else node
    outer = whole.parent.parent if whole.parent and whole.parent.type == "generic_type" else whole.parent
    arguments = field(outer, "arguments") if type_of(outer) == "object_creation_expression" else None
    expr = class_named(whole, in_class) if text(node)[:1].isupper() else None
    return [Mention(expr, _call(arguments), arguments)] if expr else []


def _expression(node: Node | None, named: Named) -> Expr | None:
    match type_of(node):
        case "identifier" if node:
            if (local := named(node)) != as_written(node):
                return local
            # By convention only a class has a capital and then a small letter.
            is_class = text(node)[:1].isupper() and not text(node).isupper()
            return in_class(node) if is_class else extended(_own_class(node), text(node))
        case "this" if node:
            return _own_class(node)
        case "field_access":
            return extended(_expression(field(node, "object"), named), text(field(node, "field")))
        case "method_invocation" if node:
            return extended(_callee(node, named), CALL)
        case "object_creation_expression" | "cast_expression" if type_of(node and parts(node)[-1]) != "class_body":
            return extended(class_named(field(node, "type"), in_class), INSTANCE)
        case "parenthesized_expression":
            return _expression(first(node), named)
    return None


def _callee(node: Node, named: Named) -> Expr | None:
    receiver = field(node, "object")
    return extended(_expression(receiver, named) if receiver else _own_class(node), text(field(node, "name")))


def _own_class(node: Node) -> Expr | None:
    """The innermost, unless that has no name or lies in a method."""
    bodies = [one.parent for one in ancestors(node) if one.type.endswith("_body") and one.type != "constructor_body"]
    is_named = bodies and all(
        type_of(one) in CLASSES_OF_ANY_KIND and type_of(one and one.parent) != "block" for one in bodies
    )
    return (*(text(field(one, "name")) for one in reversed(bodies)), INSTANCE) if is_named else None


def _call(arguments: Node | None) -> Call | None:
    given = [one.type for one in parts(arguments)]
    return Call(len(given), kinds=kinds(given, _LITERALS)) if arguments else None
