"""What a Go file imports, which only it sees, and what it declares, which its whole package sees."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.go.expressions import annotated, assigned, expression, shape, types_in
from connectors.git.languages.go.modules import CONSTRAINED, EXTERNAL_TEST
from connectors.git.languages.interface import IMPORT, Binding, Declaration, Declared, Expr, Star
from connectors.git.languages.nodes import as_written, declared, descendants, field, first, parts, text, type_of

_CONSTRAINT = re.compile(r"//\s*(go:build|\+build)\b")
_VERSION = re.compile(r"[/.]v\d+$")


def declarations(root: Node) -> Iterator[Declaration]:
    for node in root.named_children:
        if node.type == "comment" and _CONSTRAINT.match(text(node)):
            yield CONSTRAINED
        elif node.type == "package_clause" and text(first(node)).endswith("_test"):
            yield EXTERNAL_TEST
        elif node.type == "import_declaration":
            yield from (one for spec in descendants(node, ("import_spec",)) for one in _imported(spec))
        else:
            yield from (one for one in _declared(node) if one.name.rpartition(".")[2] != "_" and one.name != "init")


def module(path: Node | None) -> Expr:
    return (IMPORT + text(path)[1:-1],)


def _imported(spec: Node) -> Iterator[Declaration]:
    """A package is nearly always called what its folder is."""
    source = module(field(spec, "path"))
    folder = _VERSION.sub("", source[0][1:]).rpartition("/")[2]
    name = text(field(spec, "name")) or folder.removeprefix("go-").removesuffix("-go").removesuffix(".go")
    if name == ".":
        yield Star("names", source)
    elif name != "_" and name.isidentifier():
        yield declared("names", name, Binding("import", source, unique=""), spec)


def _declared(node: Node) -> Iterator[Declared]:
    if (name := field(node, "name")) and node.type == "function_declaration":
        yield declared("exports", text(name), _function(node)._replace(kind="function"), name, node)
    elif name and (owner := expression(field(first(field(node, "receiver")), "type"), as_written)):
        yield declared("exports", f"{owner[0]}.{text(name)}", _function(node), name, node)
    elif node.type in ("var_declaration", "const_declaration"):
        for spec in descendants(node, ("var_spec", "const_spec")):
            names = [one for one in spec.children_by_field_name("name") if one.is_named]
            for one in names:
                kind = field(spec, "type")
                value = annotated(kind, as_written) if kind else assigned(one, names, field(spec, "value"), as_written)
                yield declared("exports", text(one), Binding("value", value, unique=""), one, spec)
    elif node.type == "type_declaration":
        for spec in parts(node):
            yield from _type(spec, spec.named_children[0])


def _function(node: Node) -> Binding:
    result = annotated(next(iter(types_in(field(node, "result"))), None), as_written)
    return Binding("method", None if field(node, "type_parameters") else result, (shape(node),), unique="")


def _type(spec: Node, name: Node) -> Iterator[Declared]:
    body = field(spec, "type")
    other = expression(body, as_written)
    if spec.type == "type_alias":
        yield declared("exports", text(name), Binding("value", other, unique=""), name, spec)
        return
    # A type that is made from another has its fields. A basic type has none.
    bases: list[Expr | None] = [other] if other and (len(other) > 1 or not _is_basic(other[0])) else []
    members = (
        parts(first(body)) if type_of(body) == "struct_type" else parts(body) * (type_of(body) == "interface_type")
    )
    for member in members:
        names = [one for one in member.children_by_field_name("name") if one.is_named]
        kind = field(member, "type")
        binding = (
            Binding("value", annotated(kind, as_written), unique="") if kind else _function(member) if names else None
        )
        if not names:
            bases.append(embedded := expression(kind or member, as_written))
            if embedded and binding:
                yield declared("exports", f"{text(name)}.{embedded[-1]}", binding, member)
        yield from (declared("exports", f"{text(name)}.{text(one)}", binding, one, member) for one in names if binding)
    yield declared("exports", text(name), Binding("class", bases=tuple(bases), unique=""), name, spec)


def _is_basic(name: str) -> bool:
    return bool(re.fullmatch(r"string|bool|byte|rune|u?int\d*|float\d+", name))
