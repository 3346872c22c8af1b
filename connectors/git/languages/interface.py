"""What a language provides, so that its names can be resolved without running or building anything.

Everything errs towards not knowing: a name that is bound twice, or by something dynamic, stands for nothing.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Literal, NamedTuple, Protocol

from tree_sitter import Node

from schemas.domain.names import Call, Shape

Expr = tuple[str, ...]
"""A name in the file, or `IMPORT` and a module as it is written, and then members and the steps below."""

IMPORT = "@"
CALL = "()"
INSTANCE = "{}"
MANY = "[]"
EACH = "[0]"
"""From a value to a collection of such, and back."""

Space = Literal["names", "exports"]
"""What a file sees, and what other files see of its module. A member is listed beside its class, as `Class.member`."""

OPEN_MEMBERS = "open members"
OPEN: dict[Space, str] = {"names": "open names", "exports": "open exports"}
"""Facts about a file that may have more than it declares."""

LISTED = "listed "
"""Alone, a fact about a file that lists what a wildcard takes from it. With a name, that this is on the list."""

LIST = "__all__"
"""The name that holds such a list."""


class Binding(NamedTuple):
    """`value` is what an import or a value stands for, or what a function returns.

    A method takes its receiver first when it is called through its class. Of `bases`, None is one that is unknown.
    Two definitions of a name with the same `unique` do not build.
    """

    kind: Literal["function", "method", "class", "value", "import"] = "value"
    value: Expr | None = None
    shapes: tuple[Shape, ...] | None = None
    bases: tuple[Expr | None, ...] = ()
    is_open: bool = False
    unique: str | None = None


OPAQUE = Binding()


class Declared(NamedTuple):
    """It is named on `line`, and ends on `last`."""

    space: Space
    name: str
    binding: Binding
    line: int
    last: int


class Star(NamedTuple):
    """Brings in all that a module exports."""

    space: Space
    module: Expr


Declaration = Declared | Star | str
"""A string is a fact about the whole file."""


class Outline(NamedTuple):
    """`spans` are the lines of each declaration of a name."""

    bindings: dict[Space, dict[str, Binding]]
    stars: tuple[Star, ...]
    facts: frozenset[str]
    spans: dict[tuple[Space, str], list[tuple[int, int]]]


class Mention(NamedTuple):
    """It relies on the last step of `expr`, or with `only_call` just on the calls which that takes."""

    expr: Expr
    call: Call | None = None
    arguments: Node | None = None
    only_call: bool = False


Named = Callable[[Node], Expr | None]
"""What an identifier stands for: itself, unless it is a local variable."""


class Files(Protocol):
    """A repository at one moment."""

    def has(self, path: str) -> bool: ...
    def listing(self, folder: str) -> Collection[str]: ...
    def text(self, path: str) -> bytes | None: ...
    def outline(self, path: str) -> Outline | None: ...


class Packages(NamedTuple):
    """For a language whose modules are folders, in which each file sees what the others export."""

    of: Callable[[Files, str], str]
    folders: Callable[[str], Iterable[str]]
    is_optional: Callable[[str, Outline], bool] = lambda path, outline: False
    """Whether only some builds have this file, so that another may define the same names."""


class Language(NamedTuple):
    """A module is the path of its file, or a package's own id, which ends in a slash."""

    name: str
    declarations: Callable[[Node], Iterable[Declaration]]
    """Of some whole top-level statements."""

    words: frozenset[str]
    """The types of node that `mentions` is asked about."""
    mentions: Callable[[Node, Named], Iterable[Mention]]
    functions: frozenset[str]
    scope_of: Callable[[Node], Node | None]
    """For an identifier that declares a name, the node in which that is seen."""
    value_of: Callable[[Node, Named], Expr | None]

    find: Callable[[Files, str, str], str | None]
    """The module that a file means by an import."""
    successor: Callable[[Files, Files, str, str | None], str | None]
    """Given the files before and after, a module and its file's new path: what its importers get now."""
    submodule: Callable[[Files, str, str], str | None] = lambda files, module, name: None
    packages: Packages | None = None

    is_global: Callable[[Outline, str], bool] = lambda outline, name: False
    """Whether a file may have this name without declaring it."""
    is_inherent: Callable[[str], bool] = lambda member: False
    """Whether every object has this member."""
    constructor: str | None = None
    inherits_overloads: bool = False
    has_bare_members: bool = False
    """Whether a member needs no `self`, so that a name may pass between a class and its file unnoticed."""
    checks_calls: Callable[[str], bool] = lambda path: True
    """Whether calls in this file, and of its functions, fail if they do not fit."""
