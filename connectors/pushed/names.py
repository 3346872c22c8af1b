"""Picks the files of a pushed branch that could break a merge with one's own work, though they share no path."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from connectors.git.languages.table import language_name
from connectors.git.names.keys import NameKeys
from connectors.git.names.relevance import adding_to, has_names, places_of, words_in
from connectors.git.plumbing.objects import Objects
from schemas.domain.names import split_keys
from schemas.domain.work import Work


class Sought(NamedTuple):
    """Where our work's names are from, the words that it takes away in each language, and what it adds to."""

    places: frozenset[str] = frozenset()
    words: frozenset[tuple[str | None, str]] = frozenset()
    added_to: frozenset[str] = frozenset()

    @classmethod
    def by(cls, works: Iterable[Work]) -> "Sought":
        files = [(file.path, file.names) for work in works for file in work.changes.files if file.names]
        return cls(
            frozenset(key for _, names in files for key in split_keys(names.places)),
            frozenset((language_name(path), word) for path, names in files for word in words_in(names.takes)),
            frozenset(adding_to(path) for path, names in files if names.adds),
        )

    def among(self, changed: Mapping[str, Collection[str]], objects: Objects, keys: NameKeys) -> dict[str, list[str]]:
        """Of the paths that each tip has changed. Many branches change the same ones."""
        named = set(filter(has_names, set[str]().union(*changed.values())))
        near = {one for one in named if adding_to(one) in self.added_to or self.places & {*places_of(one, keys)}}

        def mentions(tip: str, path: str) -> bool:
            words = [word.encode() for language, word in self.words if language == language_name(path)]
            data = objects.get(f"{tip}:{path}").data if words and "\n" not in path else None
            return data is not None and any(word in data for word in words)

        return {
            tip: [path for path in paths if path in near or (self.words and path in named and mentions(tip, path))]
            for tip, paths in changed.items()
        }
