"""The names that a Python module binds, and the members of its classes."""

import builtins
import re
from collections.abc import Iterator

from tree_sitter import Node

from connectors.git.languages.interface import LIST, LISTED, OPAQUE, OPEN, Binding, Declaration, Declared, Expr, Star
from connectors.git.languages.nodes import (
    as_written,
    declared,
    descendants,
    enclosing,
    field,
    first,
    parts,
    text,
    type_of,
)
from connectors.git.languages.python.expressions import (
    annotated,
    decorators,
    expression,
    imported,
    last_name,
    module,
    parameter_type,
    shape,
)
from schemas.domain.names import Shape

_DYNAMIC = re.compile(
    rb"\b(?:globals|locals|vars)\(\)\s*(?:\[|\.update|\.setdefault)|\bsys\.modules\[.*=|^exec\b", re.M
)
_DYNAMIC_WORDS = (b"globals()", b"locals()", b"vars()", b"sys.modules[", b"exec")
_GLOBAL = re.compile(rb"^[ \t]+global[ \t]+([\w, \t]+)", re.M)
_STORED = re.compile(rb"\b(?:self|cls)\.\w+(?=\s*(?:[:,]|=[^=]))")
_SETS_ANYTHING = re.compile(rb"\bsetattr\(\s*(?:self|cls)\b|\bself\.__dict__\s*(?:=|\.update)")
_GETS_ANYTHING = re.compile(rb"def __getattr(?:ibute)?__")
_NOT_SIMPLE = ("_statement", "_clause", "block")
_KEEP_THE_SHAPE = {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final"}
_KEEP_THE_SHAPE |= {"cache", "lru_cache", "contextmanager", "asynccontextmanager"}
_KEEP_THE_MEMBERS = {"dataclass", "final", "runtime_checkable", "total_ordering", "unique"}
_EMPTY_BASES = {"object", "ABC", "Generic", "Protocol"}


def declarations(root: Node) -> Iterator[Declaration]:
    source = root.text or b""
    # A pattern that starts with no fixed text is tried at every byte, which takes as long as parsing.
    if any(word in source for word in _DYNAMIC_WORDS) and _DYNAMIC.search(source):
        yield from OPEN.values()
    lists = _GLOBAL.findall(source) if b"global" in source else []
    stored = (name for names in lists for name in re.findall(r"\w+", names.decode()))
    for one in (*_bound(root), *(declared("names", name, OPAQUE, root) for name in stored)):
        yield one
        if isinstance(one, Declared) and one.space == "names" and "." not in one.name:
            yield one._replace(space="exports", binding=Binding("import", (one.name,)))


def _bound(block: Node | None, owner: str = "") -> Iterator[Declaration]:
    """`owner` is the class whose body it is, with a dot."""
    for node in parts(block):
        node = field(node, "definition") or node
        name = field(node, "name")
        if node.type == "function_definition" and name:
            if not owner and text(name) == "__getattr__":
                yield from _served(node)
            elif not {"setter", "deleter"} & {*decorators(node)}:
                yield declared("names", owner + text(name), _function(node, bool(owner)), name, node)
        elif node.type == "class_definition" and name:
            yield from _class(node, name, owner)
        elif node.type in ("import_statement", "import_from_statement"):
            for bound, value in imported(node):
                yield declared("names", owner + text(bound), Binding("import", value), bound)
            if (source := field(node, "module_name")) and parts(node)[-1].type == "wildcard_import":
                yield from (Star(space, (module(source),)) for space in OPEN)
        elif node.type == "assignment":
            yield from _assigned(node, owner)
        elif node.type.endswith(_NOT_SIMPLE) or node.type in ("with_item", "as_pattern"):
            targets = field(node, "left") or field(node, "alias")
            yield from (declared("names", owner + text(one), OPAQUE, one) for one in _targets(targets))
            yield from _bound(node, owner)


def _targets(node: Node | None) -> list[Node]:
    return [one for one in descendants(node, ("identifier", "attribute", "subscript")) if one.type == "identifier"]


def _assigned(node: Node, owner: str) -> Iterator[Declaration]:
    left, right = field(node, "left"), field(node, "right")
    value = annotated(field(node, "type"), as_written) or (None if owner else expression(right, as_written))
    if text(left) == LIST and type_of(right) in ("list", "tuple") and {*map(type_of, parts(right))} <= {"string"}:
        yield from (LISTED, *(LISTED + text(one)[1:-1] for one in parts(right)))
    for one in _targets(left):
        yield declared("names", owner + text(one), Binding("value", value if one == left else None), one, node)
    if right and right.type == "assignment":
        yield from _assigned(right, owner)


def _function(node: Node, in_class: bool) -> Binding:
    around = {*decorators(node)}
    result = annotated(field(node, "return_type"), as_written)
    if around & {"property", "cached_property"}:
        return Binding("value", result)
    if not around <= _KEEP_THE_SHAPE:
        return Binding("function")
    is_method = in_class and not around & {"staticmethod", "classmethod"}
    shapes = (shape(node, in_class and "staticmethod" not in around),)
    is_wrapped = any("contextmanager" in one for one in around)
    return Binding("method" if is_method else "function", None if is_wrapped else result, shapes)


def _served(function: Node) -> Iterator[Declaration]:
    """A module's `__getattr__` usually serves a few old names, which it spells out, and refuses the rest."""
    *tests, last = parts(field(function, "body")) or [function]
    asked = re.escape(text(first(field(function, "parameters"))).partition(":")[0])
    spelled = re.compile(rf"""{asked} (?:==|in) [\s({{\[]*(?:["']\w+["'][\s,]*)+[)}}\]]?""")
    branches = [one for one in tests if one.type == "if_statement" or "return" in text(one)]
    conditions = [text(field(one, "condition")) for one in branches]
    if last.type != "raise_statement" or not all(map(spelled.fullmatch, conditions)):
        yield OPEN["exports"]
    for name in re.findall(r"""["'](\w+)["']""", " ".join(conditions)):
        yield declared("exports", name, OPAQUE, function)


def _class(node: Node, name: Node, owner: str) -> Iterator[Declaration]:
    prefix = f"{owner}{text(name)}."
    members = [one for one in _bound(field(node, "body"), prefix) if isinstance(one, Declared)]
    own = {one.name.removeprefix(prefix) for one in members}
    written = [field(one, "value") if one.type == "subscript" else one for one in parts(field(node, "superclasses"))]
    written = [one for one in written if last_name(one) not in _EMPTY_BASES and not text(one).endswith("ABCMeta")]
    standard = {text(one): kind for one in written if isinstance(kind := getattr(builtins, text(one), None), type)}
    bases = tuple(expression(one, as_written) for one in written if text(one) not in standard)
    is_odd = not {*decorators(node)} <= _KEEP_THE_MEMBERS or "keyword_argument" in map(type_of, written)
    source = node.text or b""
    is_open = bool(_GETS_ANYTHING.search(source))
    sets_anything = (b"setattr(" in source or b"__dict__" in source) and _SETS_ANYTHING.search(source)
    # A decorator, a metaclass or `setattr` may give it members, as an unknown base may.
    bases += (None,) * bool(is_odd or sets_anything)
    yield declared("names", prefix[:-1], Binding("class", bases=bases, is_open=is_open), name, node)
    yield from members
    yield from (one._replace(name=prefix + one.name) for one in _attributes(node) if one.name not in own)
    inherited = {member for kind in standard.values() for member in dir(kind) if member[0] != "_"} - own
    yield from (declared("names", prefix + member, OPAQUE, name) for member in sorted(inherited))
    if "__init__" not in own and (standard or is_odd or "__new__" in own or "dataclass" in decorators(node)):
        shapes = None if written or is_odd or "__new__" in own else _fields(node)
        yield declared("names", f"{prefix}__init__", Binding("method", shapes=shapes), name)


def _attributes(node: Node) -> list[Declared]:
    """Those that its methods store. An annotation on any of the assignments holds for all."""
    found = []
    types = dict[str, Expr]()
    for match in _STORED.finditer(node.text or b""):
        target = node.descendant_for_byte_range(node.start_byte + match.start(), node.start_byte + match.end())
        statement = target and target.type == "attribute" and target.parent
        if not (target and statement):
            continue
        name = text(field(target, "attribute"))
        if statement.type.endswith(("pattern_list", "_pattern", "_target")):
            found.append(declared("names", name, OPAQUE, target))
        elif statement.type == "assignment" and field(statement, "left") == target:
            if kind := annotated(field(statement, "type"), as_written):
                types[name] = kind
            found.append(declared("names", name, Binding("value", _stored(statement)), target))
    return [one._replace(binding=Binding("value", types[one.name])) if one.name in types else one for one in found]


def _stored(assignment: Node) -> Expr | None:
    """A parameter with a type, or the result of calling a class."""
    right = field(assignment, "right")
    if type_of(right) == "identifier":
        return parameter_type(enclosing(assignment, ("function_definition",)), text(right), as_written)
    is_made = type_of(right) == "call" and last_name(right).lstrip("_")[:1].isupper()
    return expression(right, as_written) if is_made else None


def _fields(node: Node) -> tuple[Shape, ...] | None:
    """What a plain dataclass is called with."""
    if re.search(r"(?i)kw_only|\binit\s*=", text(node.parent)):
        return None
    statements = (first(one) if one.type == "expression_statement" else one for one in parts(field(node, "body")))
    fields = [one for one in statements if field(one, "type") and "ClassVar" not in text(field(one, "type"))]
    values = [field(one, "right") for one in fields]
    least = sum(not value or (last_name(value) == "field" and "default" not in text(value)) for value in values)
    return (Shape(least, len(fields), tuple(text(field(one, "left")) for one in fields)),)
