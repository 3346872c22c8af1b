"""A deleted file that its users will still find: it is now generated, installed, or written in a kindred language."""

from contextlib import suppress

from connectors.git.languages.nodes import joined
from connectors.git.manifests.paths import lists_requirements
from connectors.git.names.trees import Tree
from schemas.domain.work import parents
from schemas.text import lines_of

_ON_THE_JVM = ("kt", "scala", "groovy")


def lives_on(path: str, before: Tree, after: Tree) -> bool:
    return _is_generated(path, after) or _is_translated(path, before, after) or _is_installed(path, before, after)


def _is_generated(path: str, after: Tree) -> bool:
    from pathspec import GitIgnoreSpec

    for folder in (*parents(path), ""):
        with suppress(ValueError):
            lines = lines_of(after.text(joined(folder, ".gitignore")) or b"")
            if GitIgnoreSpec.from_lines(lines).match_file(path[len(folder) :].lstrip("/")):
                return True
    return False


def _is_translated(path: str, before: Tree, after: Tree) -> bool:
    stem, _, extension = path.rpartition("/")[2].partition(".")
    names = {f"{stem}.{other}" for other in _ON_THE_JVM}
    changed = (*before.changed, *after.changed) if extension == "java" else ()
    return any(one.rpartition("/")[2] in names and after.has(one) for one in changed)


def _is_installed(path: str, before: Tree, after: Tree) -> bool:
    """A copy of a Python package, in whose place the project now requires the package itself."""
    if not path.endswith(".py"):
        return False
    from connectors.git.manifests.requirements import listed_in

    gone = [path.removesuffix(".py"), *(one for one in parents(path) if before.has(f"{one}/__init__.py"))][-1]
    folders = (*parents(gone), "")
    if after.listing(gone):
        return False
    name = gone.rpartition("/")[2].lower().replace("_", "-")
    files = (joined(folder, one) for folder in (*folders, "requirements") for one in after.listing(folder))
    for file in filter(lists_requirements, files):
        with suppress(ValueError):
            if any(one.name == name for one in listed_in(file, after.text(file) or b"").requirements):
                return True
    return False
