"""Go."""

from connectors.git.languages.go import declarations, mentions, modules
from connectors.git.languages.interface import Language, Packages

# Those of its predeclared names that packages also define, or did before Go had them.
_GLOBALS = frozenset(
    ("any", "cap", "clear", "close", "comparable", "copy", "delete", "len", "max", "min", "new", "print")
)

LANGUAGE = Language(
    "go",
    declarations.declarations,
    mentions.WORDS,
    mentions.mentions,
    frozenset(("function_declaration", "method_declaration", "func_literal")),
    mentions.scope_of,
    mentions.value_of,
    modules.find,
    modules.successor,
    packages=Packages(modules.package_of, modules.folders, modules.is_optional),
    is_global=lambda outline, name: name in _GLOBALS,
)
