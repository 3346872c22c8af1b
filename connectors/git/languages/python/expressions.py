"""What Python's expressions, annotations, imports and parameters stand for."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.interface import CALL, EACH, IMPORT, INSTANCE, MANY, Expr, Named
from connectors.git.languages.nodes import ancestors, enclosing, extended, field, first, parts, text, type_of
from schemas.domain.names import Call, Shape

_COLLECTIONS = ("list", "set", "frozenset", "sequence", "collection", "iterable", "iterator", "deque")
_QUOTED_TYPE = re.compile(r"""["']([^\W\d]\w*(?:\.\w+)*)(?: \| None)?["']""")


def expression(node: Node | None, named: Named) -> Expr | None:
    if node is None:
        return None
    match node.type:
        case "identifier":
            return named(node)
        case "attribute":
            return extended(expression(field(node, "object"), named), text(field(node, "attribute")))
        case "call" if text(field(node, "function")) == "super":
            bases = parts(field(enclosing(node, ("class_definition",)), "superclasses"))
            return extended(expression(bases[0], named), INSTANCE) if len(bases) == 1 else None
        case "call":
            return extended(expression(field(node, "function"), named), CALL)
        case "subscript" if type_of(field(node, "subscript")) != "slice":
            return extended(expression(field(node, "value"), named), EACH)
        case "parenthesized_expression" | "await":
            return expression(first(node), named)
    return None


def annotated(node: Node | None, named: Named) -> Expr | None:
    """A value of this type, where that is one class or else None."""
    if node is None:
        return None
    match node.type:
        case "type":
            return annotated(first(node), named)
        case "string":
            return (*match[1].split("."), INSTANCE) if (match := _QUOTED_TYPE.fullmatch(text(node))) else None
        case "binary_operator" | "union_type":
            some = [one for one in parts(node) if text(one) != "None"]
            return annotated(some[0], named) if len(some) == 1 else None
        case "subscript" | "generic_type":
            outer, inner, *_ = parts(node)
            held = first(inner) if inner.type == "type_parameter" else inner
            if last_name(outer) in ("Optional", "Final", "ClassVar", "Annotated"):
                return annotated(held, named)
            if last_name(outer).lower() in _COLLECTIONS:
                return extended(annotated(held, named), MANY)
            return annotated(outer, named)
    return extended(expression(node, named), INSTANCE)


def imported(statement: Node) -> Iterator[tuple[Node, Expr]]:
    """Each identifier that an import binds, with what it stands for."""
    source = field(statement, "module_name")
    for one in statement.children_by_field_name("name"):
        alias = field(one, "alias")
        dotted = field(one, "name") or one
        bound = alias or dotted.named_children[0]
        yield bound, (module(source), text(dotted)) if source else (module(dotted if alias else bound),)


def module(node: Node) -> str:
    return IMPORT + "".join(text(node).split())


def last_name(node: Node | None) -> str:
    """`cache` for `functools.cache`, called or not."""
    return text(field(node, "function") or node).rpartition(".")[2]


def decorators(definition: Node) -> list[str]:
    outer = definition.parent
    return [last_name(first(one)) for one in parts(outer)[:-1]] if type_of(outer) == "decorated_definition" else []


def class_around(function: Node) -> Expr | None:
    """The class of which it is a method, if that can be named from the top of the file."""
    around = [one for one in ancestors(function) if one.type in ("class_definition", "function_definition")]
    is_named = around and all(one.type == "class_definition" for one in around)
    return tuple(text(field(one, "name")) for one in reversed(around)) if is_named else None


def parameter_type(function: Node | None, name: str, named: Named) -> Expr | None:
    for one in parts(field(function, "parameters")):
        if text(first(one)) == name:
            return annotated(field(one, "type"), named)
    return None


def shape(function: Node, has_receiver: bool) -> Shape:
    names, required, optional = list[str](), list[str](), list[str]()
    least = 0
    is_variadic = by_keyword = any_keyword = False
    for place, one in enumerate(parts(field(function, "parameters"))):
        inner = one.named_children[0] if one.type == "typed_parameter" else one
        name = text(field(one, "name") or inner)
        if inner.type == "dictionary_splat_pattern":
            any_keyword = True
        elif inner.type in ("list_splat_pattern", "keyword_separator"):
            by_keyword = True
            is_variadic = inner.type == "list_splat_pattern"
        elif inner.type == "positional_separator":
            names = [""] * len(names)
        elif by_keyword:
            (optional if field(one, "value") else required).append(name)
        elif place or not has_receiver:
            names.append(name)
            least += not field(one, "value")
    return Shape(least, None if is_variadic else len(names), (*names,), (*required,), (*optional,), any_keyword)


def call(arguments: Node) -> Call:
    given = parts(arguments) if arguments.type == "argument_list" else [arguments]
    keywords = tuple(text(field(one, "name")) for one in given if one.type == "keyword_argument")
    is_spread = any(one.type in ("list_splat", "dictionary_splat") for one in given)
    return Call(None if is_spread else len(given) - len(keywords), keywords)
