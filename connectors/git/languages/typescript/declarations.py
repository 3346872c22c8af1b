"""The names that a TypeScript or JavaScript file declares and exports, and the members of its classes."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.interface import (
    CALL,
    IMPORT,
    INSTANCE,
    OPAQUE,
    OPEN,
    Binding,
    Declaration,
    Declared,
    Expr,
    Star,
)
from connectors.git.languages.nodes import as_written, declared, descendants, field, first, parts, text, type_of
from connectors.git.languages.typescript.expressions import (
    CLASSES,
    FIELDS,
    annotated,
    declarator_values,
    expression,
    module,
    shapes,
)

MODULE = "module"
"""A fact about a file that imports or exports, and so is no script."""

_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_WITH_MEMBERS = (*CLASSES, "interface_declaration", "enum_declaration")
_VALUES = ("arrow_function", "function_expression")
_STORED = re.compile(rb"\bthis\.(#?[\w$]+)\s*(?:\?\?|\|\|)?=[^=]")
_SETS_ANYTHING = re.compile(rb"\bthis\[|\b(?:assign|definePropert\w+|extend|mixin)\(\s*this\b|^\s*@", re.M)
_COMMON_JS = re.compile(rb"(?<![\w$.'\"`])(?:module\.)?exports\b(?!\.[\w$])")
_EXPORTED = re.compile(rb"(?<![\w$.])(?:module\.)?exports\.([\w$]+)\s*=[^=]")


def declarations(root: Node) -> Iterator[Declaration]:
    for node in parts(root):
        if node.type == "import_statement":
            yield MODULE
            yield from (
                declared("names", text(one), Binding("import", value, unique=""), one) for one, value in imported(node)
            )
        elif node.type == "export_statement":
            yield MODULE
            yield from _exported(node)
        else:
            yield from _declared(node)
            yield from _common_js(node)


def imported(statement: Node) -> Iterator[tuple[Node, Expr | None]]:
    """Each identifier that an import binds, with what it stands for."""
    source = module(field(statement, "source") or field(first(statement), "source")) or (IMPORT,)
    for one in descendants(statement, ("identifier", "namespace_import", "import_specifier", "import_require_clause")):
        if one.type == "import_specifier":
            yield parts(one)[-1], (*source, text(field(one, "name")))
        elif one.type == "identifier":
            yield one, (*source, "default")
        else:
            yield one.named_children[0], source


def _exported(node: Node) -> Iterator[Declaration]:
    source = module(field(node, "source"))
    words = [one.type for one in node.children]
    own = [*_declared(inner)] if (inner := field(node, "declaration")) else []
    yield from own
    tops = [one for one in own if "." not in one.name]
    if "default" in words:
        value = (tops[0].name,) if tops else expression(field(node, "value"), as_written)
        yield declared("exports", "default", Binding("import" if value else "value", value), node)
    else:
        yield from (one._replace(space="exports", binding=Binding("import", (one.name,))) for one in tops)
    if "=" in words:
        yield OPEN["exports"]
    elif "*" in words and source:
        yield Star("exports", source)
    for one in () if inner or "default" in words else descendants(node, ("export_specifier", "namespace_export")):
        value = (
            source
            if one.type == "namespace_export"
            else (*(source or ()), text(one.children[0] if not field(one, "name") else field(one, "name")))
        )
        yield declared("exports", text(one.children[-1]), Binding("import", value), one)


def _declared(node: Node) -> Iterator[Declared]:
    name = field(node, "name")
    if node.type in ("ambient_declaration", "expression_statement"):
        inner = (one for one in parts(node) if one.type.endswith(("_declaration", "_signature", "internal_module")))
        yield from (found for one in inner for found in _declared(one))
    elif node.type in ("lexical_declaration", "variable_declaration"):
        for declarator in parts(node):
            yield from _variables(declarator, is_constant=text(node.children[0]) != "var")
    elif node.type in _FUNCTIONS and name:
        yield declared("names", text(name), _function(node, node.type != "function_signature"), name, node)
    elif name and (node.type in _WITH_MEMBERS or _is_object_type(node)):
        yield from _class(node, name)
    elif node.type == "type_alias_declaration" and name:
        yield declared("names", text(name), Binding(unique="type"), name, node)
    elif node.type in ("internal_module", "module") and name:
        yield declared("names", text(name).partition(".")[0], OPAQUE, name, node)


def _is_object_type(node: Node) -> bool:
    return node.type == "type_alias_declaration" and type_of(field(node, "value")) == "object_type"


def _variables(declarator: Node, is_constant: bool) -> Iterator[Declared]:
    given = field(declarator, "value")
    for one, value in declarator_values(declarator, as_written):
        if given and given.type in _VALUES and not field(declarator, "type"):
            binding = _function(given, is_constant)
        elif is_constant and one == field(declarator, "name") and (table := _table(declarator)):
            yield from (declared("names", f"{text(one)}.{text(key)}", OPAQUE, key, key.parent) for key in table)
            # Any code may give it more members, unless it is `as const`.
            binding = Binding("class", bases=(None,) * (type_of(given) == "object"), unique="")
        else:
            is_required = value and value[0].startswith(IMPORT) and {CALL, INSTANCE}.isdisjoint(value)
            binding = Binding("import" if is_required else "value", value, unique="" if is_constant else None)
        yield declared("names", text(one), binding, one, declarator)


def _table(declarator: Node) -> list[Node]:
    """The keys of an object that is written out in full, and has no declared type."""
    given = field(declarator, "value")
    literal = first(given) if type_of(given) == "as_expression" and len(parts(given)) == 1 else given
    members = parts(literal) if type_of(literal) == "object" and not field(declarator, "type") else []
    keys = [field(one, "key") or field(one, "name") or one for one in members]
    return keys if all(key.type.endswith("property_identifier") for key in keys) else []


def _function(node: Node, is_unique: bool) -> Binding:
    return Binding(
        "function", annotated(field(node, "return_type"), as_written), shapes(node), unique="" if is_unique else None
    )


def _class(node: Node, name: Node) -> Iterator[Declared]:
    body = field(node, "body") or field(node, "value")
    members = {}
    for one in parts(body):
        named = field(one, "name") or field(one, "property") or one
        if named.type.endswith("property_identifier"):
            yield (found := declared("names", f"{text(name)}.{text(named)}", _member(one), named, one))
            members[text(named)] = found
        for parameter in parts(field(one, "parameters")) if text(named) == "constructor" else ():
            if parameter.children and parameter.children[0].type in ("accessibility_modifier", "readonly"):
                value = Binding("value", annotated(field(parameter, "type"), as_written))
                member = text(field(parameter, "pattern"))
                yield (found := declared("names", f"{text(name)}.{member}", value, parameter))
                members[member] = found
    source = node.text or b""
    for match in _STORED.finditer(source):
        if (member := match[1].decode()) not in members:
            line = node.start_point[0] + 1 + source.count(b"\n", 0, match.start())
            yield Declared("names", f"{text(name)}.{member}", OPAQUE, line, line)
    is_open = any(one.type == "index_signature" for one in parts(body))
    # A decorator or `Object.assign` may give it members, as an unknown base may.
    is_odd = bool(_SETS_ANYTHING.search(source)) or any(one.type == "decorator" for one in parts(node.parent))
    unique = "" if node.type in CLASSES else "type" if node.type == "type_alias_declaration" else None
    binding = Binding("class", bases=_bases(node) + (None,) * is_odd, is_open=is_open, unique=unique)
    yield declared("names", text(name), binding, name, node)


def _member(node: Node) -> Binding:
    words = {one.type for one in node.children}
    given = field(node, "value")
    if node.type in _METHODS and not words & {"get", "set"}:
        unique = "static" * ("static" in words) if node.type == "method_definition" else None
        return _function(node, False)._replace(unique=unique)
    if given and given.type in _VALUES and not field(node, "type"):
        return _function(given, True)
    if node.type in FIELDS or "get" in words:
        kind = annotated(field(node, "type") or field(node, "return_type"), as_written)
        return Binding("value", kind or (expression(given, as_written) if type_of(given) == "new_expression" else None))
    return OPAQUE


def _bases(node: Node) -> tuple[Expr | None, ...]:
    """What a class only implements gives it no members, unless it is abstract."""
    clauses = [one for one in parts(node) if one.type in ("class_heritage", "extends_type_clause")]
    written = [one for clause in clauses for one in parts(clause)]
    inner = ("extends_clause", "implements_clause")[: 2 if node.type == "abstract_class_declaration" else 1]
    bases = [part for one in written if one.type in inner for part in parts(one) if part.type != "type_arguments"]
    bases += [one for one in written if not one.type.endswith("_clause")]
    return tuple(expression(first(one) if one.type == "generic_type" else one, as_written) for one in bases)


def _common_js(node: Node) -> Iterator[Declaration]:
    """Any other use of `exports` than to set one name, or to be given a plain object, may export anything."""
    source = node.text or b""
    if b"require(" in source:
        yield MODULE
    if b"exports" not in source or node.type == "comment":
        return
    yield MODULE
    assignment = first(node) if node.type == "expression_statement" else None
    left, right = text(field(assignment, "left")), field(assignment, "right")
    for match in _EXPORTED.finditer(source):
        value = expression(right, as_written) if not match.start() and type_of(right) == "identifier" else None
        yield declared("exports", match[1].decode(), Binding("import", value) if value else OPAQUE, node)
    members = parts(right) if left == "module.exports" and type_of(right) == "object" else []
    for one in members:
        key = field(one, "key") or field(one, "name") or one
        value = expression(field(one, "value") or one, as_written)
        is_plain = key.type.endswith("property_identifier")
        yield (
            declared("exports", text(key), Binding("import", value) if value else OPAQUE, key, one)
            if is_plain
            else OPEN["exports"]
        )
    if len(_COMMON_JS.findall(source)) > bool(members):
        yield OPEN["exports"]
