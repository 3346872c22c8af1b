"""Which files can bear on names at all, told from their paths, without loading a parser."""

from collections.abc import Collection, Iterable

from connectors.git.languages.table import language_name
from connectors.git.manifests.paths import is_migration, lists_requirements
from connectors.git.names.keys import Keys
from schemas.domain.names import Taken


def has_names(path: str) -> bool:
    return bool(language_name(path)) or is_migration(path) or lists_requirements(path)


def may_hold(path: str, places: Collection[str], keys: Keys) -> bool:
    """Whether it is one of the files that a report's `places` stand for, or is in one of the folders."""
    return keys.place(path) in places or keys.place(f"{path.rpartition('/')[0]}/") in places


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
