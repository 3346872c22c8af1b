"""Which file a Rust path starts from: `crate`, `super`, `self`, or a module that the file declares."""

from connectors.git.languages.interface import Files
from connectors.git.languages.nodes import folder_of, joined
from schemas.domain.work import parents

CHILD = "mod "

_ROOTS = ("lib.rs", "main.rs")


def find(files: Files, importer: str, written: str) -> str | None:
    if written.startswith(CHILD):
        return _at(files, joined(_stem(importer), written.removeprefix(CHILD)))
    if written == "self":
        return importer
    if written == "super":
        above = folder_of(_stem(importer))
        return _at(files, above) or _root(files, above)
    if importer.rpartition("/")[2] in _ROOTS:
        return importer
    is_in_crate = written == "crate" and "/src/bin/" not in f"/{importer}"
    return next(filter(None, (_root(files, folder) for folder in parents(importer))), None) if is_in_crate else None


def successor(before: Files, after: Files, module: str, new_path: str | None) -> str | None:
    """A module is reached only through its `mod` item, so that is what is taken away."""
    return _at(after, _stem(module)) or new_path or f"{_stem(module)}/"


def _root(files: Files, folder: str) -> str | None:
    return next(filter(files.has, (joined(folder, name) for name in _ROOTS)), None)


def _at(files: Files, stem: str) -> str | None:
    return next(filter(files.has, (f"{stem}.rs", joined(stem, "mod.rs"))), None)


def _stem(path: str) -> str:
    """The folder that holds its modules."""
    return folder_of(path) if path.rpartition("/")[2] in (*_ROOTS, "mod.rs") else path.removesuffix(".rs")
