"""What a word in Python source relies on, and which names are local."""

import re

from tree_sitter import Node

from connectors.git.languages.interface import EACH, INSTANCE, Expr, Mention, Named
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
from connectors.git.languages.python.expressions import (
    annotated,
    call,
    class_around,
    decorators,
    expression,
    imported,
    module,
    parameter_type,
)
from schemas.domain.names import Call

_IMPORTS = ("import_statement", "import_from_statement")
_SCOPES = ("function_definition", "lambda", "class_definition", "module")
_PATTERNS = {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"}
_PATTERNS |= {"tuple", "list", "parenthesized_expression"}
_ALWAYS_BIND = {"parameters", "lambda_parameters", "typed_parameter", "as_pattern_target", "splat_pattern"}
_BIND_LEFT = {"assignment", "augmented_assignment", "for_statement", "for_in_clause"}
_BIND_NAME = {"default_parameter", "typed_default_parameter", "named_expression"}
_EXPECTED = re.compile(r"\b(Import|ModuleNotFound|Attribute|Name|Type)Error\b|\b(hasattr|getattr)\(")
_NARROWS = re.compile(r"\b(?:isinstance|type|is_\w+)\(\s*([\w.]+)\s*[,)]|\bmatch ([\w.]+):")


def mentions(node: Node, named: Named) -> list[Mention]:
    found = _mentions(node, named)
    return [] if found and _is_guarded(node) else found


def scope_of(node: Node) -> Node | None:
    whole = node
    while whole.parent and whole.parent.type in _PATTERNS:
        whole = whole.parent
    if (parent := whole.parent) is None:
        return None
    if parent.type in ("function_definition", "class_definition"):
        return enclosing(parent, _SCOPES) if field(parent, "name") == node else None
    if parent.type in ("dotted_name", "aliased_import"):
        statement = enclosing(node, _IMPORTS)
        is_captured = type_of(parent.parent) in ("case_pattern", "keyword_pattern") and len(parts(parent)) == 1
        binds = any(bound == node for bound, _ in imported(statement)) if statement else is_captured
    elif parent.type == "as_pattern":
        binds = first(parent) != whole
    else:
        side = "left" if parent.type in _BIND_LEFT else "name" if parent.type in _BIND_NAME else None
        binds = field(parent, side) == whole if side else parent.type in _ALWAYS_BIND
    if not binds:
        return None
    return parent.parent if parent.type == "for_in_clause" else enclosing(node, _SCOPES)


def value_of(node: Node, named: Named) -> Expr | None:
    parent = node.parent
    function = enclosing(node, _SCOPES)
    if statement := enclosing(node, _IMPORTS):
        return next(value for bound, value in imported(statement) if bound == node)
    if function and node == first(field(function, "parameters")) and (owner := class_around(function)):
        around = decorators(function)
        is_of_class = "classmethod" in around or text(field(function, "name")) in ("__new__", "__init_subclass__")
        return None if "staticmethod" in around else owner if is_of_class else extended(owner, INSTANCE)
    # A parameter's type holds whatever is assigned to it.
    if kind := parameter_type(function, text(node), named):
        return kind
    if type_of(parent) in ("for_statement", "for_in_clause"):
        return extended(expression(field(parent, "right"), named), EACH)
    if type_of(parent) == "assignment":
        return annotated(field(parent, "type"), named) or expression(field(parent, "right"), named)
    return None


def _mentions(node: Node, named: Named) -> list[Mention]:
    parent = node.parent
    if parent is None or parent.type in ("aliased_import", "global_statement", "nonlocal_statement", "keyword_pattern"):
        return []
    if node.type == "string_content":
        is_type = type_of(parent.parent) == "type" and not re.search(r"Literal\[|Annotated\[", _annotation(node))
        kind = annotated(parent, named) if is_type else None
        return [Mention(kind[:-1])] if kind else []
    if parent.type == "dotted_name":
        return _in_import(node, parent)
    if parent.type == "keyword_argument" and field(parent, "name") == node:
        callee = expression(field(parent.parent and parent.parent.parent, "function"), named)
        return [Mention(callee, Call(keywords=(text(node),)), only_call=True)] if callee else []
    is_member = parent.type == "attribute" and field(parent, "attribute") == node
    whole = parent if is_member else node
    outer = whole.parent
    arguments = field(outer, "arguments") if type_of(outer) == "call" and field(outer, "function") == whole else None
    given = call(arguments) if arguments else None
    if not is_member:
        return [] if scope_of(node) else bare(node, named, given, arguments)
    is_stored = type_of(outer) == "pattern_list" or (type_of(outer) == "assignment" and field(outer, "left") == whole)
    expr = None if is_stored else expression(whole, named)
    return [Mention(expr, given, arguments)] if expr and not is_narrowed(whole, _SCOPES[:1], _NARROWS) else []


def _annotation(node: Node) -> str:
    return text([one for one in ancestors(node) if one.type == "type"][-1])


def _in_import(node: Node, dotted: Node) -> list[Mention]:
    statement = enclosing(node, _IMPORTS)
    if statement is None or node != parts(dotted)[-1]:
        return []
    source = field(statement, "module_name")
    if source is None or source in (dotted, dotted.parent):
        return [Mention((module(source or dotted),))]
    return [Mention((module(source), text(node)))]


def _is_guarded(node: Node) -> bool:
    """Whether the code around it expects that it may be missing, or refuse the call."""
    for outer in ancestors(node):
        if outer.type == "try_statement":
            guards = [first(one) for one in parts(outer) if one.type == "except_clause"]
        elif outer.type in ("if_statement", "with_statement", "boolean_operator"):
            guards = [first(outer)]
        elif outer.type == "conditional_expression":
            guards = [*parts(outer)[1:2]]
        else:
            continue
        if any(type_of(one) == "block" or _EXPECTED.search(text(one)) for one in guards):
            return True
    return False
