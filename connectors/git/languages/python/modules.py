"""Which file a Python import means. `sys.path` is not known, so the usual places around the importer are tried."""

import sys

from connectors.git.languages.interface import OPEN, Files
from connectors.git.languages.nodes import folder_of, joined
from schemas.domain.work import parents

_INIT = "__init__.py"


def find(files: Files, importer: str, written: str) -> str | None:
    dotted = written.lstrip(".")
    if dots := len(written) - len(dotted):
        above = [*parents(importer), ""]
        return _at(files, joined(above[dots - 1], *dotted.split("."))) if dots <= len(above) else None
    if dotted.partition(".")[0] in sys.stdlib_module_names:
        return None
    roots = (folder for folder in (*parents(importer), "") if not (folder and files.has(joined(folder, _INIT))))
    places = (joined(root, inner, *dotted.split(".")) for root in roots for inner in ("", "src", "lib"))
    found = [module for place in places if (module := _at(files, place))]
    # A folder with no `__init__.py` is the last that Python tries.
    return min(found, key=lambda module: module.endswith("/"), default=None)


def submodule(files: Files, module: str, name: str) -> str | None:
    return _at(files, joined(folder_of(module), name)) if module.endswith(("/", _INIT)) else None


def successor(before: Files, after: Files, module: str, new_path: str | None) -> str | None:
    """A module keeps its name when it becomes a package, or when its whole package moves, as into `src`."""
    stem = _stem(module)
    if found := _at(after, stem):
        return found
    if new_path and _dotted(before, module) == _dotted(after, new_path):
        return new_path
    if found := find(after, module, _dotted(before, module)):
        return found
    for package in (joined(folder, _INIT) for folder in parents(stem)):
        # It may put anything in `sys.modules`.
        if (outline := after.outline(package)) and OPEN["names"] in outline.facts:
            return f"{stem}/"
    return None


def _at(files: Files, stem: str) -> str | None:
    for path in (joined(stem, _INIT), f"{stem}.py"):
        if files.has(path):
            return path
    if any(files.has(f"{stem}.{compiled}") for compiled in ("pyi", "pyx")):
        return f"{stem}/"
    return f"{stem}/" if any(name.endswith((".py", "/")) for name in files.listing(stem)) else None


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


def _dotted(files: Files, path: str) -> str:
    packages = [folder for folder in parents(path) if files.has(joined(folder, _INIT))]
    stem = _stem(path)
    inner = stem[len(folder_of(packages[-1])) :] if packages else f"/{stem}".rpartition("/src/")[2]
    return inner.strip("/").replace("/", ".")
