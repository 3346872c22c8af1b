"""The packages that a source file imports. Only what looks like a package's name is ever returned."""

import re

READ_BYTES = 16_384

_JS = rb"""(?:^(?:import|export|\})[^\n'"]*\bfrom\s*|^import\s*|^[\w {},:$]*=\s*require\(\s*)['"]([^'"\n]+)['"]"""
_C = rb"""^#\s*include\s*<([^>\n]+)>"""
_JVM = rb"^import\s+(?:static\s+)?((?:[a-z_]\w*\.)*[a-z_]\w*)\b"
_PATTERNS = {
    "py pyi": rb"^[ \t]*(?:from\s+([\w.]+)\s+import\b|import\s+([\w.]+)(?:\s+as\s+\w+|,[\w., ]*)?[ \t]*(?:#.*)?\r?$)",
    "js jsx mjs cjs ts mts cts tsx vue svelte": _JS,
    "go": rb"""^(?:import\s+|\t)(?:[\w.]+\s+)?"([^"\n]+)"[ \t]*(?://.*)?\r?$""",
    "rs": rb"^(?:pub\s+)?use\s+(?!crate\b|self\b|super\b)(\w+)",
    "java kt scala": _JVM,
    "rb rake": rb"""^require\s+['"]([^'"\n]+)['"]""",
    "c h cc cpp cxx hh hpp hxx": _C,
    "cs": rb"^using\s+([\w.]+);",
    "php": rb"^use\s+(\w+\\\w+)",
    "swift": rb"^import\s+(\w+)",
}
_BY_EXTENSION = {extension: pattern for some, pattern in _PATTERNS.items() for extension in some.split()}
_GO_DECLARATION = re.compile(rb"^(?:func|var|const|type)\b", re.MULTILINE)
_PACKAGE = re.compile(rb"@?\w[\w./\\-]{0,79}")


def extension_of(path: str) -> str | None:
    """None for a file whose imports cannot be read."""
    extension = path.rpartition(".")[2].lower()
    return extension if extension in _BY_EXTENSION else None


def imports(path: str, source: bytes) -> list[str]:
    """In order, from the top of the file, and without relative ones."""
    if (extension := extension_of(path)) is None:
        return []
    top = source[:READ_BYTES]
    if extension == "go":
        # After the imports, a string on a line of its own is data.
        top = _GO_DECLARATION.split(top, 1)[0]
    names = (next(filter(None, match.groups())) for match in re.finditer(_BY_EXTENSION[extension], top, re.MULTILINE))
    return list(dict.fromkeys(name.decode() for name in names if _PACKAGE.fullmatch(name)))
