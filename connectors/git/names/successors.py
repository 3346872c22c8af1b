"""Where a name that is gone has got to, and which names a change to a wildcard or a class bears on."""

import re
from itertools import islice

from connectors.git.languages.interface import Outline, Space
from connectors.git.languages.table import language_name
from connectors.git.names.references import local_declarations
from connectors.git.names.resolver import Hop, Resolver
from connectors.git.names.sources import SourceFile
from connectors.git.plumbing.raw_diff import Entry, Version

ALIKE = 0.6
"""The share of their words that two definitions have in common, if one is the other under a new name."""

MAX_COMPARED = 50

_TOKEN = re.compile(rb"\w+|[^\w\s]+")
_OVERRIDE = re.compile(rb"\b[Oo]verride\b")


class Successors:
    """For the names in one changed file."""

    def __init__(self, before: Resolver, after: Resolver, entry: Entry, changed: list[Entry]) -> None:
        self._before = before
        self._after = after
        self._entry = entry
        self._changed = changed
        self._lines: dict[Version | None, list[bytes]] = {}
        self._renamed: dict[tuple[Space, str], str | None] = {}

    def renamed(self, space: Space, name: str, was: Outline, now: Outline) -> str | None:
        if (space, name) not in self._renamed:
            self._renamed[space, name] = self._likest(space, name, was, now)
        return self._renamed[space, name]

    def moved(self, space: Space, name: str) -> str | None:
        """Another file of the same work that has gained it."""
        store = self._after.tree.store
        self._after.tree.seen.add("")
        for old, new in self._changed:
            is_here = new == self._entry.new and (space == "names" or not self._entry.changes_place)
            if not new or is_here or language_name(new.path) != self._after.language.name:
                continue
            has_it = store.may_have(new, name.rpartition(".")[2]) and _defines(self._after, new, space, name)
            if has_it and not (old and old.path == new.path and _defines(self._before, old, space, name)):
                return new.path
        return None

    def has_namesake(self, space: Space, name: str, was: Outline, now: Outline) -> bool:
        """Whether the bare word now means something else here, as an import does that has moved into a function."""
        language = self._after.language
        path = self._entry.path
        owner, _, word = name.rpartition(".")
        if not (language.has_bare_members if owner else space == "names" or language.packages):
            return False
        if language.is_global(was, word) and language.packages:
            return True
        old, new = map(self._after.tree.store.text, self._entry)
        if not (old and new and word.encode() in new):
            return False
        members = now.bindings["exports"].keys() - was.bindings["exports"].keys() if language.has_bare_members else ()
        if any(one.endswith(f".{word}") for one in members) or (owner and self._after.lookup("names", path, word).hops):
            return True
        count = local_declarations(SourceFile(path, new), word)
        return count > 0 and count > local_declarations(SourceFile(path, old), word)

    def overrode(self, hop: Hop, was: Outline) -> bool:
        """Whether a member's old text shows that a base class has it too."""
        spans = was.spans.get((hop.space, hop.name))
        first, last = spans[0] if spans else (1, 0)
        lines = (self._after.tree.store.text(self._entry.old) or b"").split(b"\n")[max(first - 2, 0) : last]
        calls_it = rb"\bsuper\b[^.\n]*\.%s\b" % re.escape(hop.name.rpartition(".")[2].encode())
        return bool(re.search(calls_it, b"\n".join(lines)) or _OVERRIDE.search(b"\n".join(lines[:2])))

    def _likest(self, space: Space, name: str, was: Outline, now: Outline) -> str | None:
        old, new = was.bindings[space], now.bindings[space]
        if name in new or name not in old or old[name].kind == "import" or not self._entry.new:
            return None
        owner = name.rpartition(".")[0]
        fresh = (one for one in new if one not in old and one.rpartition(".")[0] == owner)
        words = self._words(self._entry.old, name, was.spans[space, name][0])
        scores = {}
        for other in islice((one for one in fresh if new[one].kind == old[name].kind), MAX_COMPARED):
            theirs = self._words(self._entry.new, other, now.spans[space, other][0])
            scores[other] = len(words & theirs) / (len(words | theirs) or 1)
        return max((one for one in scores if scores[one] >= ALIKE), key=scores.__getitem__, default=None)

    def _words(self, version: Version | None, name: str, span: tuple[int, int]) -> set[bytes]:
        if version not in self._lines:
            self._lines[version] = (self._after.tree.store.text(version) or b"").split(b"\n")
        found = _TOKEN.findall(b"\n".join(self._lines[version][span[0] - 1 : span[1]]))
        return {*found} - {name.rpartition(".")[2].encode()}


def _defines(resolver: Resolver, version: Version, space: Space, name: str) -> bool:
    outline = resolver.tree.outline(version.path)
    binding = outline.bindings[space].get(name) if outline else None
    return binding is not None and binding.kind != "import"


def exported_by_stars(resolver: Resolver, space: Space, file: Version | None, has: Outline, lacks: Outline) -> set[str]:
    """The names that the wildcards bring in which one version of a file has, and the other lacks."""
    found = set[str]()
    seen = set[str]()
    waiting = (
        [(file.path, star) for star in has.stars if star.space == space and star not in lacks.stars] if file else []
    )
    while waiting:
        path, star = waiting.pop()
        source = resolver.steps(path, star.module)[-1]
        if source.at and source.kind == "class":
            found |= members_of(resolver, source.at)
        elif source.at and source.at.place not in seen:
            seen.add(source.at.place)
            for inner, outline in resolver.outlines("exports", source.at.place, "").items():
                if outline:
                    found.update(name for name in outline.bindings["exports"] if "." not in name)
                    waiting += [(inner, one) for one in outline.stars if one.space == "exports"]
    return found


def members_of(resolver: Resolver, owner: Hop) -> set[str]:
    """With those that it inherits."""
    found = set[str]()
    classes = [owner]
    for one in classes:
        for outline in filter(None, resolver.outlines(one.space, one.place, one.name.rpartition(".")[2]).values()):
            names = (name.rpartition(".") for name in outline.bindings[one.space])
            found.update(member for holder, _, member in names if holder == one.name)
        classes += [base for base in resolver.bases(one) if base and base not in classes]
    return found
