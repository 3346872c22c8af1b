"""Which language a file is in. To add one, give it a line here and a module that has a `LANGUAGE`."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from connectors.git.languages.interface import Language

_BY_EXTENSION = {
    "py": "python",
    **dict.fromkeys(("ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"), "typescript"),
    "go": "go",
    "java": "java",
    "rs": "rust",
}
SHARE_FOLDERS = ("go", "java")
"""Those that have `packages`, known here without importing them."""


def language_name(path: str) -> str | None:
    return _BY_EXTENSION.get(path.rpartition(".")[2])


@cache
def language(name: str) -> "Language":
    """Imported at first use."""
    found: Language = import_module(f"{__package__}.{name}").LANGUAGE
    return found
