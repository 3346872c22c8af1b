"""Which files can bear on names at all, told from their paths, without loading a parser."""

from collections.abc import Iterable

from connectors.git.languages.table import SHARE_FOLDERS, language_name
from connectors.git.manifests.paths import is_migration, lists_requirements, project_of
from connectors.git.names.keys import NameKeys
from schemas.domain.names import Taken


def has_names(path: str) -> bool:
    return bool(language_name(path)) or is_migration(path) or lists_requirements(path)


def places_of(path: str, keys: NameKeys) -> tuple[str, str]:
    """A report's `places` have one of these if it uses a name that this file may hold."""
    return keys.place(path), keys.place(f"{path.rpartition('/')[0]}/")


def adding_to(path: str) -> str:
    """Two files can add the same thing only if this is the same for both."""
    if lists_requirements(path):
        return f"requirements of {project_of(path)}"
    return f"{path.rpartition('/')[0]}/" if is_migration(path) or language_name(path) in SHARE_FOLDERS else path


def words_in(takes: Iterable[Taken]) -> set[str]:
    """Any file that uses one of these names holds one of the words."""
    return {_word(one.name) for one in takes if one.how != "kept"}


def _word(name: str) -> str:
    if "/" in name or language_name(name):
        folder, _, file = name.rpartition("/")
        stem = file.partition(".")[0]
        return folder.rpartition("/")[2] if stem in ("__init__", "index", "mod") else stem
    # A default export goes by any name.
    return "" if name == "default" else name.rpartition(".")[2]
