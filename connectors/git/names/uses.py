"""The names that a changed file's new lines rely on, and that were there before the work began."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from connectors.git.names.keys import NameKeys
from connectors.git.names.references import Reference
from connectors.git.names.resolver import Found, Hop, Resolver
from schemas.domain.names import MAX_NAMES, Call, Use

MAX_LINES = 5
MAX_HOPS = 30
MAX_PLACES = 500


class Relied(NamedTuple):
    uses: tuple[Use, ...]
    places: str


class Reliance:
    """For the file at `path`. `origins` has each changed file's path before the work, which is None for a new one."""

    def __init__(
        self, before: Resolver, after: Resolver, origins: Mapping[str, str | None], path: str, lines: Collection[int]
    ) -> None:
        self._before = before
        self._after = after
        self._origins = origins
        self._path = path
        self._lines = lines
        self._places = set[str]()

    def of(self, references: Iterable[Reference], keys: NameKeys) -> Relied:
        grouped: dict[Reference, list[int]] = {}
        for one in references:
            grouped.setdefault(one._replace(line=0), []).append(one.line)
        lines: dict[Use, set[int]] = {}
        for (expr, _, call, only_call), where in grouped.items():
            *earlier, found = self._after.steps(self._path, expr)
            uses = [self._use(found, call, only_call, keys)]
            constructor = self._after.language.constructor
            if call and constructor and found.at and found.kind == "class" and not found.is_instance:
                uses.append(self._use(self._after.member(found.at, constructor), call, True, keys))
            for use in filter(None, uses):
                lines.setdefault(replace(use, through=self._through(earlier, keys)), set()).update(where)
        uses_at = (replace(use, lines=tuple(sorted(where)[:MAX_LINES])) for use, where in lines.items())
        places = sorted(map(keys.place, self._places))[:MAX_PLACES]
        return Relied(tuple(uses_at)[:MAX_NAMES], "".join(places))

    def _use(self, found: Found, call: Call | None, only_call: bool, keys: NameKeys) -> Use | None:
        if found.status != "found" or len(found.hops) > MAX_HOPS:
            return None
        if call and found.takes_receiver and call.count is not None:
            call = replace(call, count=call.count - 1, kinds=call.kinds[1:]) if call.count else None
        if not self._after.language.checks_calls(self._path):
            call = None
        # Only a call that fits now can be broken by someone else.
        if not (call and any(shape.takes(call) for shape in found.shapes or ())):
            call = None
        chain = list[str]()
        via = starred = None
        places = set[str]()
        for hop in found.hops:
            place = self._origins.get(hop.place, hop.place) if hop.space == "names" else hop.place
            earlier = self._earlier(hop, place) if place else None
            line = self._new_line(hop)
            if place and earlier and not line:
                chain.append(keys(hop.space, place, hop.name))
                packages = self._after.language.packages if place.endswith("/") else None
                places.update([f"{folder}/" for folder in packages.folders(place)] if packages else [place])
                if hop.binding and earlier.binding and hop.binding.shapes != earlier.binding.shapes:
                    call = None
            elif hop.binding or not hop.name:
                # The work's own import stands or falls by itself, and is found where it is written.
                only_call = only_call or not (line or chain)
                via = via or line
            if hop.is_starred and starred is None:
                starred = len(chain)
        if not chain or (only_call and not call):
            return None
        self._places |= places
        return Use("".join(chain), (1,), call and keys.call(call), starred, via, only_call)

    def _through(self, steps: list[Found], keys: NameKeys) -> str:
        """Only the file's own imports. It is rare for a re-export to be given a namesake from elsewhere."""
        hops = (hop for step in steps for hop in step.hops if hop.space == "names" and hop.place == self._path)
        names = {hop.name for hop in hops if hop.binding and hop.binding.kind == "import" and not self._new_line(hop)}
        if not (names and (origin := self._origins.get(self._path, self._path))):
            return ""
        self._places.add(origin)
        return "".join(keys("names", origin, name) for name in sorted(names)[:MAX_HOPS])

    def _earlier(self, hop: Hop, place: str) -> Hop | None:
        """The same hop before the work, unless the work has made it."""
        if not hop.name:
            return None if self._origins.get(hop.place, hop.place) != hop.place else hop
        if hop.file not in self._origins or hop.binding is None:
            return hop
        earlier = self._before.declaration(hop.space, place, hop.name)
        if not (earlier and earlier.binding and earlier.binding.kind == hop.binding.kind):
            return None
        return earlier if hop.binding.kind != "import" or earlier.binding.value == hop.binding.value else None

    def _new_line(self, hop: Hop) -> int | None:
        outline = self._after.tree.outline(self._path) if hop.file == self._path and hop.binding else None
        spans = outline.spans.get((hop.space, hop.name), ()) if outline else ()
        return next((line for line, _ in spans if line in self._lines), None)
