"""What a word in TypeScript or JavaScript relies on, and which names are local."""

import re

from tree_sitter import Node

from connectors.git.languages.interface import EACH, Expr, Mention, Named
from connectors.git.languages.nodes import (
    ancestors,
    bare,
    enclosing,
    extended,
    field,
    first,
    is_narrowed,
    parts,
    text,
    type_of,
)
from connectors.git.languages.typescript.expressions import (
    CLASSES,
    annotated,
    call,
    declarator_values,
    expression,
    module,
)

_NAMES = ("identifier", "type_identifier", "shorthand_property_identifier")
_PROPERTIES = ("property_identifier", "private_property_identifier")
WORDS = frozenset((*_NAMES, *_PROPERTIES, "shorthand_property_identifier_pattern", "string_fragment"))

_EXPRESSIONS = ("function_expression", "generator_function", "class")
_DECLARATIONS = ("function_declaration", "generator_function_declaration", "function_signature", *CLASSES[:2])
_TYPES = ("interface_declaration", "type_alias_declaration", "enum_declaration", "internal_module")
FUNCTIONS = frozenset(("arrow_function", "method_definition", *_EXPRESSIONS[:2], *_DECLARATIONS[:2]))

_BLOCKS = ("statement_block", "for_statement", "switch_body", "program")
_PATTERNS = ("object_pattern", "array_pattern", "rest_pattern")
_HOLDERS = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_MEMBERS = ("member_expression", "nested_type_identifier", "nested_identifier")
_BIND_IN_PLACE = {"arrow_function": "parameter", "catch_clause": "parameter", "for_in_statement": "left"}
_NARROWS = re.compile(r"([\w$.]+) instanceof\b|\b(?:is|assert)[A-Z]\w*\(\s*([\w$.]+)\s*[,)]|[\"'] in ([\w$.]+)")


def mentions(node: Node, named: Named) -> list[Mention]:
    if (parent := node.parent) is None:
        return []
    if node.type == "string_fragment":
        outer = parent.parent
        is_source = field(outer, "source") == parent
        is_required = type_of(outer) == "arguments" and outer and text(first(outer.parent)) == "require"
        is_loaded = (
            type_of(outer) == "arguments" and outer and outer.parent and type_of(outer.parent.child(0)) == "import"
        )
        expr = module(parent) if is_source or is_required or is_loaded else None
        return [Mention(expr)] if expr and not enclosing(node, ("try_statement",)) else []
    if parent.type.startswith(("import_", "namespace_")) or parent.type == "export_specifier":
        return _in_clause(node, parent, named)
    if node.type.endswith("_pattern") or (parent.type == "pair_pattern" and field(parent, "key") == node):
        pattern = parent if node.type.endswith("_pattern") else parent.parent
        if pattern and pattern.type == "object_assignment_pattern":
            pattern = pattern.parent
        expr = extended(_taken_apart(pattern, named), text(node))
        return [Mention(expr)] if expr else []
    if parent.type == "pair" and field(parent, "key") == node:
        expr = extended(_given_as(parent.parent, named), text(node))
        return [Mention(expr)] if expr else []
    is_member = parent.type in _MEMBERS and first(parent) != node
    whole = parent if is_member else node
    outer = whole.parent
    is_called = whole in (field(outer, "function"), field(outer, "constructor"))
    arguments = field(outer, "arguments") if is_called else None
    if not is_member:
        is_tag = parent.type.startswith("jsx_") and parent.type != "jsx_expression" and text(node)[:1].islower()
        is_tested = type_of(outer) == "unary_expression" and text(outer).startswith("typeof")
        is_use = node.type in _NAMES and not (is_tag or is_tested or scope_of(node))
        return bare(node, named, call(arguments), arguments) if is_use else []
    is_stored = type_of(outer) == "assignment_expression" and field(outer, "left") == whole
    expr = None if is_stored else expression(whole, named)
    return [Mention(expr, call(arguments), arguments)] if expr and not is_narrowed(whole, FUNCTIONS, _NARROWS) else []


def scope_of(node: Node) -> Node | None:
    whole = node
    while (parent := whole.parent) and (
        parent.type in _PATTERNS
        or (field(parent, _HOLDERS.get(parent.type, "name")) == whole and parent.type in _HOLDERS)
    ):
        whole = parent
    if parent is None or node.type in _PROPERTIES:
        return None
    is_named = field(parent, "name") == whole
    if parent.type == "variable_declarator" and is_named:
        is_hoisted = type_of(parent.parent) == "variable_declaration"
        return enclosing(parent, (*FUNCTIONS, "program") if is_hoisted else _BLOCKS)
    if parent.type in ("required_parameter", "optional_parameter"):
        is_bound = is_named or field(parent, "pattern") == whole
        return parent.parent and parent.parent.parent if is_bound else None
    if parent.type == "formal_parameters":
        return parent.parent
    if parent.type == "type_parameter" and is_named:
        return parent.parent and parent.parent.parent
    if parent.type in ("mapped_type_clause", "infer_type", "index_signature") and first(parent) == whole:
        return next((one for one in ancestors(parent) if one.type in ("object_type", "conditional_type")), parent)
    if parent.type in _BIND_IN_PLACE:
        return parent if field(parent, _BIND_IN_PLACE[parent.type]) == whole else None
    if is_named and parent.type in (*_EXPRESSIONS, *_DECLARATIONS, *_TYPES):
        return parent if parent.type in _EXPRESSIONS else enclosing(parent, _BLOCKS)
    return None


def value_of(node: Node, named: Named) -> Expr | None:
    if type_of(node.parent) in ("required_parameter", "optional_parameter"):
        return annotated(field(node.parent, "type"), named)
    if type_of(node.parent) == "for_in_statement" and text(field(node.parent, "operator")) == "of":
        return extended(expression(field(node.parent, "right"), named), EACH)
    declarator = enclosing(node, ("variable_declarator", *FUNCTIONS))
    if declarator is None or declarator.type != "variable_declarator":
        return None
    return next((value for one, value in declarator_values(declarator, named) if one == node), None)


def _taken_apart(pattern: Node | None, named: Named) -> Expr | None:
    """What a variable's or a parameter's `{ ... }` takes its members from."""
    holder = pattern.parent if pattern and pattern.type == "object_pattern" else None
    if type_of(holder) not in ("variable_declarator", "required_parameter", "optional_parameter"):
        return None
    kind = field(holder, "type")
    return annotated(kind, named) if kind else expression(field(holder, "value"), named)


def _given_as(literal: Node | None, named: Named) -> Expr | None:
    """The type of an object that is written where it may have no other members than that type's."""
    holder = literal and literal.parent
    match type_of(holder):
        case "variable_declarator":
            return annotated(field(holder, "type"), named)
        case "satisfies_expression":
            return annotated(parts(holder)[-1], named)
        case "return_statement" if holder:
            return annotated(field(enclosing(holder, FUNCTIONS), "return_type"), named)
    return None


def _in_clause(node: Node, parent: Node, named: Named) -> list[Mention]:
    source = module(field(enclosing(node, ("import_statement", "export_statement")), "source"))
    if parent.type == "import_clause":
        expr = extended(source, "default")
    elif field(parent, "name") == node:
        expr = extended(source, text(node)) if source else named(node)
    else:
        expr = None
    return [Mention(expr)] if expr else []
