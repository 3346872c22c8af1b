"""Python."""

import builtins

from connectors.git.languages.interface import Language
from connectors.git.languages.python import declarations, mentions, modules

# Those of Python 2, and of every module.
_GLOBALS = {*dir(builtins), "basestring", "long", "unichr", "unicode", "xrange", "__file__", "__path__"}

LANGUAGE = Language(
    "python",
    declarations.declarations,
    frozenset(("identifier", "string_content")),
    mentions.mentions,
    frozenset(("function_definition", "lambda")),
    mentions.scope_of,
    mentions.value_of,
    modules.find,
    modules.successor,
    modules.submodule,
    is_global=lambda outline, name: name in _GLOBALS,
    is_inherent=lambda member: hasattr(object, member),
    constructor="__init__",
)
