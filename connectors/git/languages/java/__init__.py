"""Java. A call is known by its number of arguments and its literals, and never by other types."""

from connectors.git.languages.interface import Language, Packages
from connectors.git.languages.java import declarations, mentions, modules

_INHERENT = frozenset(
    ("clone", "equals", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait")
)
# Those of `java.lang` that libraries have also defined.
_GLOBALS = frozenset(("AutoCloseable", "Iterable", "Module", "Package", "Process", "Record", "SafeVarargs"))

LANGUAGE = Language(
    "java",
    declarations.declarations,
    frozenset(("identifier", "type_identifier")),
    mentions.mentions,
    frozenset(("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")),
    mentions.scope_of,
    mentions.value_of,
    modules.find,
    modules.successor,
    packages=Packages(modules.package_of, modules.folders),
    is_global=lambda outline, name: name in _GLOBALS,
    is_inherent=_INHERENT.__contains__,
    constructor=declarations.CONSTRUCTOR,
    inherits_overloads=True,
    has_bare_members=True,
)
