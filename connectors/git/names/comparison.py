"""The names of each changed file, given a repository's files before some work and after it."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from connectors.git.languages.table import language_name
from connectors.git.manifests.paths import is_migration, lists_requirements
from connectors.git.names.deletions import lives_on
from connectors.git.names.keys import NameKeys
from connectors.git.names.references import References
from connectors.git.names.resolver import Resolver
from connectors.git.names.sources import SourceFile, declare_alike, is_parsed, language_for
from connectors.git.names.takings import NameChange, Takings
from connectors.git.names.trees import Tree
from connectors.git.names.uses import Reliance, Relied
from connectors.git.plumbing.raw_diff import Entry, Version
from schemas.domain.names import Added


class Effect(NamedTuple):
    """What a change does to other files' names. `unparsed`: the file does not parse, so that is not known."""

    changes: list[NameChange]
    adds: list[Added]
    unparsed: bool = False


class Comparison:
    def __init__(self, before: Tree, after: Tree, entries: list[Entry], keys: NameKeys) -> None:
        self.before = before
        self.after = after
        self._entries = entries
        self._keys = keys
        self._origins = {new.path: old and old.path for old, new in entries if new}

    def effect(self, entry: Entry, wanted: Callable[[str], bool] = lambda key: True) -> Effect:
        path = entry.path
        adds = list[Added]()
        if is_migration(path) or lists_requirements(path):
            from connectors.git.names.manifests import added_by

            try:
                adds = added_by(entry, self.before, self.after, self._keys)
            except ValueError:
                return Effect([], [], unparsed=True)
        if not _is_source(entry) or (not entry.changes_place and self.declare_the_same(*entry)):
            return Effect([], adds)
        if not entry.new and lives_on(path, self.before, self.after):
            return Effect([], adds)
        if entry.new and self.after.outline(path) is None:
            return Effect([], [], unparsed=self.is_half_typed(path))
        if not (entry.old or language_for(path).packages):
            return Effect([], adds)
        found = Takings(*self._resolvers(path), entry, self._entries, self._keys, wanted).find()
        return Effect(found.changes, adds + found.adds)

    def relied_on(self, entry: Entry, lines: Collection[int], references: References) -> Relied:
        source = self._source(entry.new) if lines and _is_source(entry) else None
        if not (found := references.on(source, lines) if source else []):
            return Relied((), "")
        return Reliance(*self._resolvers(entry.path), self._origins, entry.path, lines).of(found, self._keys)

    def declare_the_same(self, one: Version | None, other: Version | None) -> bool:
        first, second = self._text(one), self._text(other)
        if one is None or other is None or first is None or second is None:
            return False
        return declare_alike(one, first, other, second)

    def is_half_typed(self, path: str) -> bool:
        """For a changed file that does not parse. The grammar may never have known its syntax."""
        is_new = not self.before.has(path)
        return self._source(self.after.version(path)) is not None and (is_new or self.before.outline(path) is not None)

    def _text(self, version: Version | None) -> bytes | None:
        return self.after.store.text(version) if version and language_name(version.path) else None

    def _source(self, version: Version | None) -> SourceFile | None:
        data = self._text(version)
        return SourceFile(version.path, data) if version and data is not None and is_parsed(data) else None

    def _resolvers(self, path: str) -> tuple[Resolver, Resolver]:
        """New ones for each file, so that the trees see all that its answer depends on."""
        return Resolver(self.before, language_for(path)), Resolver(self.after, language_for(path))


def _is_source(entry: Entry) -> bool:
    languages = {*map(language_name, entry.paths)}
    return len(languages) == 1 and None not in languages
