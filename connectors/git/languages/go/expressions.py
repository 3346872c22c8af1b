"""What Go's expressions, types and signatures stand for."""

from tree_sitter import Node

from connectors.git.languages.interface import CALL, EACH, INSTANCE, MANY, Expr, Named
from connectors.git.languages.nodes import enclosing, extended, field, first, kinds, parts, text, type_of
from schemas.domain.names import Call, Shape

_NUMBERS = (
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float32",
    "float64",
)
_TYPES = {"string": "s", "bool": "b", **dict.fromkeys((*_NUMBERS, "byte", "rune"), "n")}
_LITERALS = {"interpreted_string_literal": "s", "raw_string_literal": "s", "true": "b", "false": "b"}
_LITERALS |= dict.fromkeys(("int_literal", "float_literal", "rune_literal"), "n")
_ASSIGNMENTS = ("short_var_declaration", "assignment_statement")


def expression(node: Node | None, named: Named) -> Expr | None:
    if node is None:
        return None
    match node.type:
        case "identifier" | "type_identifier" | "package_identifier":
            return named(node)
        case "selector_expression" | "qualified_type":
            return extended(expression(first(node), named), text(parts(node)[-1]))
        case "call_expression" if text(first(node)) == "new":
            return annotated(first(field(node, "arguments")), named)
        case "call_expression":
            return extended(expression(first(node), named), CALL)
        case "composite_literal" | "type_assertion_expression":
            return annotated(field(node, "type"), named)
        case "index_expression":
            return extended(expression(first(node), named), EACH)
        case "unary_expression" if text(field(node, "operator")) in ("&", "*"):
            return expression(first(node), named)
        case "parenthesized_expression" | "parenthesized_type" | "pointer_type" | "generic_type" | "type_elem":
            return expression(first(node), named)
    return None


def annotated(node: Node | None, named: Named) -> Expr | None:
    if type_of(node) in ("slice_type", "array_type", "map_type"):
        return extended(annotated(parts(node)[-1], named), MANY)
    return extended(expression(node, named), INSTANCE)


def assigned(name: Node, names: list[Node], values: Node | None, named: Named) -> Expr | None:
    """Of several results of one call, only the first is followed."""
    given = parts(values)
    place = names.index(name)
    return expression(given[place], named) if len(given) == len(names) or (given and not place) else None


def types_in(parameters: Node | None) -> list[Node | None]:
    """One for each parameter or result."""
    if type_of(parameters) != "parameter_list":
        return [parameters] if parameters else []
    fixed = (one for one in parts(parameters) if one.type == "parameter_declaration")
    return [field(one, "type") for one in fixed for _ in one.children_by_field_name("name") or [one]]


def shape(function: Node) -> Shape:
    parameters = field(function, "parameters")
    types = types_in(parameters)
    is_variadic = any(one.type == "variadic_parameter_declaration" for one in parts(parameters))
    results = len(types_in(field(function, "result")))
    return Shape(
        len(types), None if is_variadic else len(types), kinds=kinds(map(text, types), _TYPES), results=results
    )


def call(node: Node) -> Call | None:
    given = [one.type for one in parts(field(node, "arguments"))]
    return None if "variadic_argument" in given else Call(len(given), (), kinds(given, _LITERALS), _results(node))


def _results(node: Node) -> int | None:
    """How many the place of the call takes, where only one number will do."""
    parent = node.parent
    outer = parent and parent.parent
    if type_of(parent) in ("expression_list", "argument_list") and len(parts(parent)) == 1:
        if type_of(outer) in _ASSIGNMENTS:
            return len(parts(field(outer, "left")))
        if outer and outer.type == "return_statement":
            function = enclosing(outer, ("function_declaration", "method_declaration", "func_literal"))
            return len(types_in(field(function, "result")))
        return len(outer.children_by_field_name("name")) if outer and outer.type == "var_spec" else None
    is_ignored = type_of(parent) in (
        "expression_statement",
        "go_statement",
        "defer_statement",
        "parenthesized_expression",
    )
    return None if is_ignored else 1
