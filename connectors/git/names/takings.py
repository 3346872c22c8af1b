"""What a change to one file takes away, reshapes or adds, found by resolving each name before it and after it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from connectors.git.languages.interface import LIST, LISTED, Binding, Outline, Space
from connectors.git.names.keys import NameKeys, label
from connectors.git.names.resolver import UNKNOWN, Found, Hop, Resolver
from connectors.git.names.successors import Successors, exported_by_stars, members_of
from connectors.git.plumbing.raw_diff import Entry
from connectors.git.plumbing.scratch_diff import Edit
from schemas.domain.names import Added, How, Taken
from schemas.domain.work import Hunk

_NOTHING = Outline({"names": {}, "exports": {}}, (), frozenset(), {})


class NameChange(NamedTuple):
    """Where the name has no line any more, `old_line` is the one that it had."""

    taken: Taken
    old_line: int | None = None


def placed(change: NameChange, edits: Iterable[Edit | Hunk]) -> Taken:
    """At the line that took the place of its old one. A deletion is the line before it."""
    if (line := change.old_line) is None:
        return change.taken
    moved = 0
    for edit in edits:
        if edit.start <= line < edit.end:
            return replace(change.taken, line=max(edit.new_start - (edit.new_start == edit.new_end), 1))
        moved = edit.new_end - edit.end if edit.end <= line else moved
    return replace(change.taken, line=max(line + moved, 1))


class Takings:
    """`wanted` picks the keys that matter. `changed` are all the files that the same work has changed."""

    def __init__(
        self,
        before: Resolver,
        after: Resolver,
        entry: Entry,
        changed: list[Entry],
        keys: NameKeys,
        wanted: Callable[[str], bool] = lambda key: True,
    ) -> None:
        self._before = before
        self._after = after
        self._entry = entry
        self._keys = keys
        self._wanted = wanted
        self._successors = Successors(before, after, entry, changed)
        self.changes = list[NameChange]()
        self.adds = list[Added]()

    def find(self) -> "Takings":
        old, new = (version and version.path for version in self._entry)
        was = self._before.tree.outline(old) if old else _NOTHING
        now = self._after.tree.outline(new) if new else _NOTHING
        if was is None or now is None:
            return self
        if old and new:
            self._compare("names", old, new, was, now)
        own = self._after.module_of(new) if new else None
        module = self._before.module_of(old) if old else None
        if old and module:
            is_in_place = old == new and module == own
            heir = (
                module
                if is_in_place
                else self._after.language.successor(self._before.tree, self._after.tree, module, new)
            )
            if heir is None:
                self._lose_module(module, own)
            elif heir == own:
                self._compare("exports", module, heir, was, now)
                self._unlist(module, was, now)
            else:
                self._compare("exports", module, heir, was, self._after.tree.outline(heir) or _NOTHING)
        if own and own != module and self._after.language.packages:
            self._compare("exports", own, own, _NOTHING, now)
        return self

    def _lose_module(self, module: str, now: str | None) -> None:
        name = module.rstrip("/")
        taken = Taken(
            self._keys("exports", module, ""),
            "moved" if now else "removed",
            label(name),
            1,
            label((now or "").rstrip("/")),
        )
        self.changes.append(NameChange(taken))

    def _compare(self, space: Space, place: str, heir: str, was: Outline, now: Outline) -> None:
        old, new = was.bindings[space], now.bindings[space]
        is_replaced = space == "exports" and place != heir
        names = {name for name in old.keys() | new.keys() if is_replaced or old.get(name) != new.get(name)}
        if was.stars != now.stars or is_replaced:
            names |= exported_by_stars(self._before, space, self._entry.old, was, now)
            names |= exported_by_stars(self._after, space, self._entry.new, now, was)
        for name in sorted(name for name in names if name in old and old[name].kind == "class"):
            if at := self._meaning(self._before, space, place, name).at:
                names |= {f"{name}.{member}" for member in members_of(self._before, at)}
        for name in sorted(names):
            if name in new and name not in old and (unique := new[name].unique) is not None:
                self._add(space, place, name, unique, now)
            if self._wanted(key := self._keys(space, place, name)):
                self._judge(Hop(space, place, name, binding=old.get(name)), key, heir, was, now)

    def _unlist(self, module: str, was: Outline, now: Outline) -> None:
        """What is gone altogether has been told already."""
        if not (lists := now.spans.get(("names", LIST))) or LISTED not in now.facts or was.facts == now.facts:
            return
        told = {one.taken.key for one in self.changes}
        for name in sorted(now.bindings["exports"].keys() & was.bindings["exports"].keys()):
            was_listed = LISTED + name in was.facts if LISTED in was.facts else not name.startswith("_")
            if (
                was_listed
                and LISTED + name not in now.facts
                and (key := self._keys("exports", module, name)) not in told
            ):
                self.changes.append(NameChange(Taken(key, "unlisted", label(name), lists[0][0])))

    def _add(self, space: Space, place: str, name: str, unique: str, now: Outline) -> None:
        """The members of a new class go with it."""
        owner = name.rpartition(".")[0]
        if owner and self._meaning(self._before, space, place, owner).status != "found":
            return
        earlier = self._before.declaration(space, place, name)
        packages = self._after.language.packages
        is_optional = space == "exports" and packages and packages.is_optional(self._entry.path, now)
        if earlier and not earlier.binding and not is_optional:
            self.adds.append(Added(self._keys(space, place, name, unique), label(name), now.spans[space, name][0][0]))

    def _judge(self, hop: Hop, key: str, heir: str, was: Outline, now: Outline) -> None:
        space, place, name, _, binding, _ = hop
        before = self._meaning(self._before, space, place, name)
        if before.status != "found":
            return
        owner, dot, word = name.rpartition(".")
        heir_name = (self._successors.renamed(space, owner, was, now) or owner) + dot + word if owner else name
        after = self._meaning(self._after, space, heir, name)
        if owner and after.status == "unknown":
            after = self._meaning(self._after, space, heir, heir_name)
        old_line = was.spans[space, name][0][0] if binding else None
        if after.status in ("missing", "foreign") and word != self._after.language.constructor:
            how, to, line = self._fate(hop, before, was, now)
            is_gone = after.status == "missing" or (how == "renamed" and not self._successors.overrode(hop, was))
            if is_gone and not self._successors.has_namesake(space, name, was, now):
                taken = Taken(key, how, label(name), line or 1, label(to))
                self.changes.append(NameChange(taken, None if line else old_line))
                return
        shapes = self._keys.shapes(after.shapes) if after.shapes and before.shapes != after.shapes else ()
        if shapes and before.kind == after.kind:
            line = now.spans.get((space, heir_name), [(0, 0)])[0][0]
            is_made = word == self._after.language.constructor
            taken = Taken(key, "reshaped", label(owner if is_made else name), line or 1, shapes=shapes)
            self.changes.append(NameChange(taken, None if line else old_line))
        elif len(before.hops) > 1 and _route(before) != _route(after):
            self.changes.append(NameChange(Taken(key)))

    def _meaning(self, resolver: Resolver, space: Space, place: str, name: str) -> Found:
        owner, _, member = name.rpartition(".")
        if not owner:
            return resolver.lookup(space, place, name)
        found = self._meaning(resolver, space, place, owner)
        return resolver.member(found.at, member) if found.at and found.kind == "class" else UNKNOWN

    def _fate(self, hop: Hop, before: Found, was: Outline, now: Outline) -> tuple[How, str, int | None]:
        """With its new name or file, and its line if it still has one here."""
        # An export of the file's own name shares the fate of that name.
        behind = before.hops[1:2] if hop.space == "exports" and _is_import(hop.binding) else ()
        own = next((one for one in behind if one.space == "names" and one.file == before.hops[0].file), hop)
        if renamed := self._successors.renamed(own.space, own.name, was, now):
            return "renamed", renamed, now.spans[own.space, renamed][0][0]
        if _is_import(own.binding):
            return "unimported", "", None
        if own is not hop and own.name in now.bindings["names"]:
            return "hidden", "", now.spans["names", own.name][0][0]
        moved = self._successors.moved(own.space, own.name)
        return "moved" if moved else "removed", moved or "", None


def _route(found: Found) -> list[tuple[str, ...]]:
    return [hop[:3] for hop in found.hops[1:]]


def _is_import(binding: Binding | None) -> bool:
    return binding is None or binding.kind == "import"
