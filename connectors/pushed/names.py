"""Picks the files of a pushed branch that could break a merge with one's own work, though they share no path."""

from collections.abc import Iterable
from typing import NamedTuple

from connectors.git.languages.table import language_name
from connectors.git.names.keys import Keys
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

    def among(self, paths: Iterable[str], tip: str, objects: Objects, keys: Keys) -> list[str]:
        def is_sought(path: str) -> bool:
            if adding_to(path) in self.added_to or not self.places.isdisjoint(places_of(path, keys)):
                return True
            words = [word.encode() for language, word in self.words if language == language_name(path)]
            data = objects.get(f"{tip}:{path}").data if words and "\n" not in path else None
            return data is not None and any(word in data for word in words)

        return [path for path in paths if has_names(path) and is_sought(path)]
