"""Follows a name through imports, re-exports and base classes to its definition, and notes each hop on the way."""

from collections.abc import Callable
from functools import reduce
from typing import Literal, NamedTuple

from connectors.git.languages.interface import (
    CALL,
    EACH,
    IMPORT,
    INSTANCE,
    LISTED,
    MANY,
    OPEN,
    OPEN_MEMBERS,
    Binding,
    Expr,
    Language,
    Outline,
    Space,
)
from connectors.git.names.sources import merged
from connectors.git.names.trees import Tree
from schemas.domain.names import Shape

MAX_DEPTH = 40


class Hop(NamedTuple):
    """A name that was looked up in a file's `names` or a module's `exports`. With no name, the module itself.

    `binding` is None where it was found further on. `file` is the one that declares it.
    """

    space: Space
    place: str
    name: str
    file: str = ""
    binding: Binding | None = None
    is_starred: bool = False


class Found(NamedTuple):
    """`at` is the definition or the module, if that is known. `foreign`: missing, unless an unknown base has it."""

    status: Literal["found", "missing", "foreign", "unknown"]
    hops: tuple[Hop, ...] = ()
    at: Hop | None = None
    is_instance: bool = False
    takes_receiver: bool = False
    depth: int = 0
    """Of the collections around an instance."""

    def after(self, *hops: Hop) -> "Found":
        return self._replace(hops=(*hops, *self.hops))

    @property
    def kind(self) -> str | None:
        return None if self.at is None else self.at.binding.kind if self.at.binding else "module"

    @property
    def shapes(self) -> tuple[Shape, ...] | None:
        return self.at.binding.shapes if self.at and self.at.binding else None


MISSING, FOREIGN, UNKNOWN = Found("missing"), Found("foreign"), Found("unknown")


class Resolver:
    """For one language, in files that do not change while it is in use."""

    def __init__(self, tree: Tree, language: Language) -> None:
        self.tree = tree
        self.language = language
        self._known: dict[tuple[str, ...], Found] = {}
        self._depth = 0

    def steps(self, path: str, expr: Expr) -> list[Found]:
        """What each step of an expression in this file comes to."""
        found = [self.module(path, expr[0][1:]) if expr[0].startswith(IMPORT) else self.lookup("names", path, expr[0])]
        for step in expr[1:]:
            found.append(self._step(found[-1], step))
        return found

    def module(self, importer: str, written: str) -> Found:
        key = "import", importer, written
        return self._once(key, UNKNOWN, lambda: self._as_module(self.language.find(self.tree, importer, written)))

    def module_of(self, path: str) -> str:
        return self.language.packages.of(self.tree, path) if self.language.packages else path

    def lookup(self, space: Space, place: str, name: str) -> Found:
        """A name in a file, or one that a module exports. Two modules may have each other's wildcards."""
        found = self._once((space, place, name), MISSING, lambda: self._lookup(space, place, name))
        inner = self.language.submodule(self.tree, place, name) if space == "exports" and not found.at else None
        return self._as_module(inner).after(*found.hops) if inner else found

    def member(self, owner: Hop, name: str) -> Found:
        return self._once((*owner[:3], name), UNKNOWN, lambda: self._member(owner, name))

    def declaration(self, space: Space, place: str, name: str) -> Hop | None:
        """As the file or the module itself has it. None if a file that might have it cannot be read."""
        outlines = self.outlines(space, place, name.removesuffix(f".{self.language.constructor}").rpartition(".")[2])
        found = {
            path: one.bindings[space][name] for path, one in outlines.items() if one and name in one.bindings[space]
        }
        if not found:
            return None if None in outlines.values() else Hop(space, place, name, place)
        binding = reduce(merged, found.values())
        if not self.language.checks_calls(min(found)):
            binding = binding._replace(shapes=None)
        return Hop(space, place, name, min(found), binding)

    def outlines(self, space: Space, place: str, word: str) -> dict[str, Outline | None]:
        packages = self.language.packages
        if space == "names" or not place.endswith("/"):
            return {place: self.tree.outline(place)}
        if packages is None:
            return {place: None}
        near = (path for one in packages.folders(place) for path in self.tree.mentioning(one, self.language.name, word))
        found = {path: self.tree.outline(path) for path in near}
        return {path: one for path, one in found.items() if one is None or self.module_of(path) == place}

    def bases(self, owner: Hop) -> list[Hop | None]:
        written = owner.binding.bases if owner.binding else ()
        found = (self.steps(owner.file, one)[-1] if one else UNKNOWN for one in written)
        return [one.at if one.kind == "class" and not one.is_instance else None for one in found]

    def _once(self, key: tuple[str, ...], in_a_circle: Found, find: Callable[[], Found]) -> Found:
        if key in self._known:
            return self._known[key]
        if self._depth >= MAX_DEPTH:
            return UNKNOWN
        self._known[key] = in_a_circle
        self._depth += 1
        found = self._known[key] = find()
        self._depth -= 1
        if found.status == "missing" and self._depth:
            # That may be only because the circle was cut.
            del self._known[key]
        return found

    def _as_module(self, module: str | None) -> Found:
        if module is None or self.tree.store.hides(module):
            return UNKNOWN
        hop = Hop("exports", module, "", module)
        return Found("found", (hop,), hop)

    def _lookup(self, space: Space, place: str, name: str) -> Found:
        if (hop := self.declaration(space, place, name)) is None:
            return UNKNOWN
        if hop.binding:
            return self._followed(hop, hop.binding)
        outline = None if place.endswith("/") else self.tree.outline(place)
        if outline is None:
            return MISSING
        found = self.lookup("exports", self.module_of(place), name) if self.language.packages else MISSING
        if found.status == "found":
            return found.after(hop)
        is_open = found.status != "missing" or OPEN[space] in outline.facts
        for star in (star for star in outline.stars if star.space == space):
            source = self.steps(place, star.module)[-1]
            found = self._step(source, name) if self._offers(source, name) else MISSING
            if found.status == "found":
                return found.after(hop._replace(is_starred=True))
            is_open = is_open or found.status != "missing"
        return UNKNOWN if is_open or (space == "names" and self.language.is_global(outline, name)) else MISSING

    def _offers(self, source: Found, name: str) -> bool:
        outline = self.tree.outline(source.at.place) if source.at and source.kind == "module" else None
        return not (outline and LISTED in outline.facts) or LISTED + name in outline.facts

    def _followed(self, hop: Hop, binding: Binding) -> Found:
        if binding.kind not in ("import", "value") or binding.value is None:
            return Found("found", (hop,), hop if binding.kind != "value" else None)
        steps = self.steps(hop.file, binding.value)
        is_alias = {CALL, INSTANCE, EACH}.isdisjoint(binding.value)
        trail = [one for step in steps for one in step.hops] if is_alias else []
        return steps[-1]._replace(status="found", hops=(hop, *trail))

    def _step(self, found: Found, step: str) -> Found:
        if (at := found.at) is None:
            return UNKNOWN
        if step in (MANY, EACH) or found.depth:
            depth = found.depth + {MANY: 1, EACH: -1}.get(step, -MAX_DEPTH)
            return found._replace(hops=(), depth=depth) if found.is_instance and depth >= 0 else UNKNOWN
        if step not in (CALL, INSTANCE):
            if found.kind != "class":
                return self.lookup("exports", at.place, step) if found.kind == "module" else UNKNOWN
            member = self.member(at, step)
            return member._replace(takes_receiver=member.kind == "method" and not found.is_instance)
        if found.kind == "class":
            return UNKNOWN if found.is_instance else Found("found", (), at, is_instance=True)
        if step == CALL and at.binding and (result := at.binding.value):
            return self._once((CALL, *at[:3]), UNKNOWN, lambda: self.steps(at.file, result)[-1]._replace(hops=()))
        return UNKNOWN

    def _member(self, owner: Hop, name: str) -> Found:
        if (hop := self.declaration(owner.space, owner.place, f"{owner.name}.{name}")) is None:
            return UNKNOWN
        is_overloaded = self.language.inherits_overloads and name != self.language.constructor
        if hop.binding and not (is_overloaded and hop.binding.shapes):
            return self._followed(hop, hop.binding)
        inherited = MISSING
        for base in self.bases(owner):
            if (inherited := self.member(base, name) if base else FOREIGN).status != "missing":
                break
        if hop.binding:
            known = inherited.status == "missing" and not self.language.is_inherent(name)
            return Found("found", (hop,), hop if known else hop._replace(binding=hop.binding._replace(shapes=None)))
        if inherited.status == "found":
            return inherited.after(hop)
        outline = self.tree.outline(owner.file)
        is_open = not (outline and owner.binding) or owner.binding.is_open or OPEN_MEMBERS in outline.facts
        return UNKNOWN if is_open or self.language.is_inherent(name) else inherited
