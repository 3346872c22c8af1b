"""What the expressions, types, imports and parameters of TypeScript and JavaScript stand for."""

from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.interface import CALL, EACH, IMPORT, INSTANCE, MANY, Expr, Named
from connectors.git.languages.nodes import ancestors, descendants, extended, field, first, kinds, parts, text, type_of
from schemas.domain.names import Call, Shape

CLASSES = ("class_declaration", "abstract_class_declaration", "class")
FIELDS = ("public_field_definition", "field_definition", "property_signature")

_OWN_THIS = ("function_declaration", "function_expression", "generator_function", "generator_function_declaration")
_TYPES = {"string": "s", "number": "n", "boolean": "b"}
_LITERALS = {"string": "s", "template_string": "s", "number": "n", "true": "b", "false": "b"}


def expression(node: Node | None, named: Named) -> Expr | None:
    if node is None:
        return None
    match node.type:
        case "identifier" | "type_identifier" | "shorthand_property_identifier":
            return named(node)
        case "this":
            return extended(class_around(node), INSTANCE)
        case "member_expression" | "nested_type_identifier" | "nested_identifier":
            return extended(expression(first(node), named), text(parts(node)[-1]))
        case "call_expression" if text(field(node, "function")) in ("require", "import"):
            return module(first(field(node, "arguments")))
        case "call_expression":
            return extended(expression(field(node, "function"), named), CALL)
        case "new_expression":
            return extended(expression(field(node, "constructor"), named), INSTANCE)
        case "subscript_expression" if type_of(field(node, "index")) != "string":
            return extended(expression(first(node), named), EACH)
        case "as_expression":
            return annotated(parts(node)[-1], named) if len(parts(node)) > 1 else None
        case "parenthesized_expression" | "await_expression" | "non_null_expression":
            return expression(first(node), named)
    return None


def annotated(node: Node | None, named: Named) -> Expr | None:
    """A value of this type, where that is one class or else nothing."""
    match type_of(node):
        case "type_annotation" | "parenthesized_type" | "readonly_type":
            return annotated(first(node), named)
        case "union_type":
            some = [one for one in parts(node) if text(one) not in ("null", "undefined")]
            return annotated(some[0], named) if len(some) == 1 else None
        case "generic_type" if text(first(node)) == "Promise":
            return annotated(first(field(node, "type_arguments")), named)
        case "array_type":
            return extended(annotated(first(node), named), MANY)
        case "generic_type" if text(first(node)) in ("Array", "ReadonlyArray", "Set", "Iterable"):
            return extended(annotated(first(field(node, "type_arguments")), named), MANY)
        case "generic_type":
            return annotated(first(node), named)
        case "type_identifier" | "nested_type_identifier":
            return extended(expression(node, named), INSTANCE)
    return None


def module(string: Node | None) -> Expr | None:
    return (IMPORT + text(string)[1:-1],) if type_of(string) == "string" else None


def class_around(node: Node) -> Expr | None:
    """The top-level class that `this` is one of."""
    for outer in ancestors(node):
        if outer.type in _OWN_THIS or (outer.type == "method_definition" and type_of(outer.parent) != "class_body"):
            return None
        if outer.type in CLASSES:
            is_top = outer.type != "class" and type_of(outer.parent) in ("program", "export_statement")
            return (text(field(outer, "name")),) if is_top else None
    return None


def declarator_values(node: Node, named: Named) -> Iterator[tuple[Node, Expr | None]]:
    """Each identifier that a variable's declarator binds, with what it stands for."""
    target = field(node, "name")
    value = annotated(field(node, "type"), named) if field(node, "type") else expression(field(node, "value"), named)
    for one in bound_by(target):
        holder = one.parent if type_of(one.parent) == "pair_pattern" else one
        is_member = holder and holder.parent == target and type_of(target) == "object_pattern"
        yield one, value if one == target else extended(value, text(field(holder, "key") or one)) if is_member else None


def bound_by(pattern: Node | None) -> Iterator[Node]:
    wanted = ("identifier", "shorthand_property_identifier_pattern", "assignment_pattern", "object_assignment_pattern")
    for one in descendants(pattern, wanted):
        yield from bound_by(field(one, "left")) if one.type.endswith("assignment_pattern") else [one]


def shapes(function: Node) -> tuple[Shape, ...] | None:
    if field(function, "parameter"):
        return (Shape(1, 1),)
    given = [one for one in parts(field(function, "parameters")) if text(field(one, "pattern")) != "this"]
    fixed = [one for one in given if type_of(field(one, "pattern")) != "rest_pattern"]
    types = [text(first(field(one, "type"))) for one in fixed]
    needed = (
        place
        for place, one in enumerate(fixed, 1)
        if one.type == "required_parameter" and not field(one, "value") and "void" not in types[place - 1].split(" | ")
    )
    return (Shape(max(needed, default=0), len(fixed) if fixed == given else None, kinds=kinds(types, _TYPES)),)


def call(arguments: Node | None) -> Call | None:
    given = [one.type for one in parts(arguments)]
    is_plain = type_of(arguments) == "arguments" and "spread_element" not in given
    return Call(len(given), kinds=kinds(given, _LITERALS)) if is_plain else None
