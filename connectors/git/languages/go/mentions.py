"""What a word in Go source relies on, and which names are local."""

from tree_sitter import Node

from connectors.git.languages.go.declarations import module
from connectors.git.languages.go.expressions import annotated, assigned, call, expression
from connectors.git.languages.interface import EACH, Expr, Mention, Named
from connectors.git.languages.nodes import bare, enclosing, extended, field, first, parts, text, type_of

_PATH = "interpreted_string_literal_content"
WORDS = frozenset(("identifier", "type_identifier", "field_identifier", "package_identifier", _PATH))

_BLOCKS = {"block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"}
_BLOCKS |= {"expression_case", "type_case", "default_case", "communication_case", "source_file"}
_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration", "type_parameter_declaration")
_COLLECTIONS = ("map_type", "array_type", "implicit_length_array_type", "slice_type")
_SPECS = ("var_spec", "const_spec", "type_spec", "type_alias", "function_declaration")


def mentions(node: Node, named: Named) -> list[Mention]:
    if (parent := node.parent) is None or parent.type in ("package_clause", "import_spec"):
        return []
    outer = parent.parent
    if node.type == _PATH:
        return [Mention(module(parent))] if type_of(outer) == "import_spec" else []
    if outer and outer.type == "keyed_element" and first(outer) == parent:
        # Without the literal's type, a key may as well be a field as a constant.
        kind = _type_of_literal(outer.parent)
        if type_of(kind) not in _COLLECTIONS:
            expr = extended(annotated(kind, named), text(node))
            return [Mention(expr)] if expr else []
    is_member = parent.type in ("selector_expression", "qualified_type") and first(parent) != node
    whole = parent if is_member else node
    caller = whole.parent if type_of(whole.parent) == "call_expression" and first(whole.parent) == whole else None
    given, arguments = call(caller) if caller else None, field(caller, "arguments")
    if not is_member:
        return [] if node.type == "field_identifier" or scope_of(node) else bare(node, named, given, arguments)
    expr = expression(whole, named)
    return [Mention(expr, given, arguments)] if expr else []


def _type_of_literal(value: Node | None) -> Node | None:
    """That of an item is left out, as in `[]Case{{Name: "a"}}`."""
    holder = value and value.parent
    if holder is None or holder.type != "literal_element":
        return field(holder, "type")
    if (outer := holder.parent) and outer.type == "keyed_element":
        outer = outer.parent if first(outer) != holder else None
    kind = _type_of_literal(outer)
    return parts(kind)[-1] if type_of(kind) in _COLLECTIONS else None


def scope_of(node: Node) -> Node | None:
    if (parent := node.parent) is None or node.type == "field_identifier":
        return None
    outer = parent.parent
    is_named = node in parent.children_by_field_name("name")
    if is_named and parent.type in _PARAMETERS:
        return outer and outer.parent
    if is_named and parent.type in _SPECS:
        return enclosing(parent, _BLOCKS)
    if outer is None or parent.type != "expression_list":
        return None
    if outer.type == "type_switch_statement":
        return outer if field(outer, "alias") == parent else None
    is_new = field(outer, "left") == parent and any(one.type == ":=" for one in outer.children)
    return enclosing(outer, _BLOCKS) if is_new else None


def value_of(node: Node, named: Named) -> Expr | None:
    if (parent := node.parent) is None:
        return None
    if parent.type in ("parameter_declaration", "var_spec") and (kind := field(parent, "type")):
        return annotated(kind, named)
    if parent.type == "var_spec":
        names = [one for one in parent.children_by_field_name("name") if one.is_named]
        return assigned(node, names, field(parent, "value"), named)
    if type_of(parent.parent) == "range_clause" and parts(parent)[1:] == [node]:
        return extended(expression(field(parent.parent, "right"), named), EACH)
    is_short = type_of(parent.parent) == "short_var_declaration"
    return assigned(node, parts(parent), field(parent.parent, "right"), named) if is_short else None
