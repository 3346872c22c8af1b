"""Java's packages: a folder under the importer's own source root, and its twin among the tests."""

from connectors.git.languages.interface import Files
from connectors.git.languages.nodes import folder_of, joined
from schemas.domain.work import parents

PACKAGE = "package "
"""Starts the fact that names a file's package."""

_MAIN = "src/main/java/"
_TEST = "src/test/java/"


def find(files: Files, importer: str, written: str) -> str | None:
    places = (joined(root, *written.split(".")) for root in (*parents(importer), ""))
    packages = (f"{place}/".replace(_TEST, _MAIN) for place in places)
    return next((one for one in packages if _has_code(files, one)), None)


def successor(before: Files, after: Files, module: str, new_path: str | None) -> str | None:
    """A package may lie under several source roots, so a class that keeps its package is still found."""
    old = (joined(folder, name) for folder in folders(module) for name in before.listing(folder))
    old_path = next((path for path in old if path.endswith(".java")), None)
    is_kept = new_path and old_path and _declared(before, old_path) == _declared(after, new_path)
    return package_of(after, new_path) if new_path and is_kept else module


def package_of(files: Files, path: str) -> str:
    return f"{folder_of(path)}/".replace(_TEST, _MAIN)


def folders(package: str) -> list[str]:
    return [one.rstrip("/") for one in dict.fromkeys((package, package.replace(_MAIN, _TEST)))]


def _has_code(files: Files, package: str) -> bool:
    return any(name.endswith(".java") for folder in folders(package) for name in files.listing(folder))


def _declared(files: Files, path: str) -> list[str]:
    outline = files.outline(path)
    return [fact for fact in (outline.facts if outline else ()) if fact.startswith(PACKAGE)]
