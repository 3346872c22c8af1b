"""What a Java file imports, and its classes with their members, which its whole package sees.

Methods and fields have separate names, so a name that is both stands for nothing.
"""

from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.interface import (
    IMPORT,
    INSTANCE,
    OPAQUE,
    OPEN_MEMBERS,
    Binding,
    Declaration,
    Declared,
    Expr,
    Named,
    Star,
)
from connectors.git.languages.java.modules import PACKAGE
from connectors.git.languages.nodes import ancestors, declared, extended, field, first, kinds, parts, text, type_of
from schemas.domain.names import Shape

CONSTRUCTOR = "<init>"
CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
CLASSES_OF_ANY_KIND = (*CLASSES, "annotation_type_declaration")

_TYPES = {"String": "s", "boolean": "b", **dict.fromkeys(("int", "long", "short", "float", "double"), "n")}


def declarations(root: Node) -> Iterator[Declaration]:
    for node in parts(root):
        if node.type == "package_declaration":
            yield PACKAGE + text(parts(node)[-1])
        elif node.type == "import_declaration":
            value = imported(text(first(node)))
            if value[0].startswith(f"{IMPORT}lombok"):
                yield OPEN_MEMBERS
            if parts(node)[-1].type == "asterisk":
                yield Star("names", value)
            else:
                yield declared("names", value[-1], Binding("import", value), node)
        elif node.type in CLASSES_OF_ANY_KIND:
            yield from _class(node, "")


def imported(dotted: str) -> Expr:
    """A package ends where a capital letter starts."""
    names = "".join(dotted.split()).split(".")
    length = next((place for place, name in enumerate(names) if name[:1].isupper()), len(names))
    return (IMPORT + ".".join(names[:length]), *names[length:])


def class_named(node: Node | None, named: Named) -> Expr | None:
    match type_of(node):
        case "type_identifier" if node:
            return named(node)
        case "generic_type":
            return class_named(first(node), named)
        case "scoped_type_identifier" if text(node)[:1].islower():
            return imported(text(node))
        case "scoped_type_identifier":
            return extended(class_named(first(node), named), text(parts(node)[-1]))
    return None


def in_class(node: Node) -> Expr | None:
    """A type's name as it is meant in its place: a type parameter, a nested class, or one that the file sees."""
    name = text(node)
    around = [one for one in ancestors(node) if field(one, "type_parameters") or one.type in CLASSES_OF_ANY_KIND]
    for place, outer in enumerate(around):
        if any(text(first(one)) == name for one in parts(field(outer, "type_parameters"))):
            return None
        nested = (one for one in members(outer) if one.type in CLASSES_OF_ANY_KIND)
        if any(text(field(one, "name")) == name for one in nested):
            return (*(text(field(one, "name")) for one in reversed(around[place:])), name)
    return (name,)


def members(node: Node) -> list[Node]:
    own = parts(field(node, "body")) if node.type in CLASSES_OF_ANY_KIND else []
    return [inner for one in own for inner in (parts(one) if one.type == "enum_body_declarations" else [one])]


def _class(node: Node, owner: str) -> Iterator[Declared]:
    name = field(node, "name") or node
    whole = owner + text(name)
    clauses = [one for one in parts(node) if one.type in ("superclass", "super_interfaces", "extends_interfaces")]
    written = [part for one in clauses for part in (parts(first(one)) if one.type != "superclass" else parts(one))]
    is_special = node.type in ("enum_declaration", "record_declaration")
    bases = (*(class_named(one, in_class) for one in written), *[None] * is_special)
    yield declared("exports", whole, Binding("class", bases=bases, unique=""), name, node)
    has_constructor = False
    for one in (*members(node), *parts(field(node, "parameters"))):
        named = field(one, "name")
        if one.type in CLASSES_OF_ANY_KIND:
            yield from _class(one, f"{whole}.")
        elif named and one.type in ("method_declaration", "constructor_declaration"):
            has_constructor = has_constructor or one.type == "constructor_declaration"
            member = text(named) if one.type == "method_declaration" else CONSTRUCTOR
            yield declared("exports", f"{whole}.{member}", _method(one, is_special), named, one)
        elif named and one.type != "compact_constructor_declaration":
            yield declared("exports", f"{whole}.{text(named)}", OPAQUE._replace(unique=""), named, one)
        for variable in one.children_by_field_name("declarator"):
            value = Binding("value", extended(class_named(field(one, "type"), in_class), INSTANCE), unique="")
            yield declared("exports", f"{whole}.{text(field(variable, 'name'))}", value, variable, one)
    if not has_constructor:
        shapes = (Shape(0, 0),) if node.type == "class_declaration" else None
        yield declared("exports", f"{whole}.{CONSTRUCTOR}", Binding("function", shapes=shapes), name)


def _method(node: Node, has_others: bool) -> Binding:
    given = [one for one in parts(field(node, "parameters")) if one.type != "receiver_parameter"]
    types = [
        text(field(one, "type")) + text(field(one, "dimensions")) for one in given if one.type == "formal_parameter"
    ]
    shape = Shape(len(types), len(types) if len(types) == len(given) else None, kinds=kinds(types, _TYPES))
    result = extended(class_named(field(node, "type"), in_class), INSTANCE)
    unique = ",".join(types) if len(types) == len(given) else None
    return Binding("function", result, None if has_others else (shape,), unique=unique)
