"""Git will merge two workspaces, and the result will not build."""

from collections.abc import Iterable, Iterator
from itertools import product

from msgspec.structs import replace

from schemas.domain.breakages import next_step, what_breaks, why_it_breaks
from schemas.domain.collisions import Breakage, Card, Collision, Held, Side, both_names, side_names
from schemas.domain.kinds import Kind
from schemas.domain.names import keys_in
from schemas.domain.work import Parked, Work
from schemas.fields import MAX_SPANS
from streams.rules.detectors.interface import Detector, Evidence, Key, key_with
from streams.rules.detectors.phrases import local_rebase, on_main_now, repair
from streams.rules.prediction.breaks import Break, NamedFiles, Place, breaks
from streams.rules.prediction.collisions import Borrowed, held_back
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace

Found = tuple[Break, Collision, Held | None]


def between(first: Workspace, second: Workspace, evidence: Evidence) -> list[Collision]:
    return one_for_each_name(_between(first, second, evidence.borrowed))


def _between(first: Workspace, second: Workspace, borrowed: Borrowed) -> Iterator[Found]:
    for ours, theirs in product((first, *first.parked), (second, *second.parked)):
        mine, other = ours.work.checkout, theirs.work.checkout
        if mine.root != other.root or not (ours.has_names and theirs.has_names):
            continue
        views = (ours, theirs), (theirs, ours)
        for found in breaks(*(NamedFiles(a.work.changes.files, a.footprint.apart_from(b.footprint)) for a, b in views)):
            places = (found.changed, found.used) if found.is_ours else (found.used, found.changed)
            parts = [*zip((ours, theirs), places, strict=True)]
            if not any(_is_inherited(*part) for part in parts):
                sides = tuple(side_at(*part) for part in parts)
                reasons = [held_as(*part, borrowed) for part in parts]
                held: Held | None = "review" if "review" in reasons else reasons[0] or reasons[1]
                collision = collision_for("build", found, ours, sides, (ours if found.is_ours else theirs).id)
                yield found, collision, "other_target" if mine.release != other.release else held


def side_at(workspace: Workspace, place: Place) -> Side:
    lines = () if place.file.status == "deleted" else tuple((line, line) for line in place.lines)
    return replace(workspace.side(place.file, ()), lines=lines)


def held_as(workspace: Workspace, place: Place, borrowed: Borrowed) -> Held | None:
    if workspace.work.checkout.received and is_borrowed(place.file, place.hunks, borrowed(workspace)):
        return "review"
    return "parked" if workspace.is_parked else None


def collision_for(kind: Kind, found: Break, workspace: Workspace, sides: tuple[Side, ...], by: str) -> Collision:
    checkout = workspace.work.checkout
    return Collision(
        kind=kind,
        repo=checkout.repo.name,
        repo_id=checkout.repo.marks[0],
        path=found.used.file.path if found.is_about_a_use else max(found.changed.file.path, found.used.file.path),
        severity="info" if found.changed.file.quiet and found.used.file.quiet else "critical",
        cause=found.cause,
        conflict=False,
        sides=sides,
        symbols=(found.name,),
        target=checkout.target,
        breakage=Breakage(by if found.is_about_a_use else "", found.to),
    )


def one_for_each_name(found: Iterable[Found]) -> list[Collision]:
    """A name that is used in several places is one cause. It is told by its first file, and names the others."""
    groups: dict[str, list[Found]] = {}
    for one in sorted(found, key=_telling_order):
        groups.setdefault(one[0].name, []).append(one)
    return [_joined(groups[name]) for name in sorted(groups)]


def _telling_order(found: Found) -> tuple[object, ...]:
    one, collision, held = found
    places = sorted((place.file.path, place.lines) for place in (one.changed, one.used))
    return (
        bool(held),
        collision.severity == "info",
        one.cause == "dropped_import",
        collision.path,
        one.is_import,
        places,
    )


def _joined(group: list[Found]) -> Collision:
    lead, collision, held = group[0]
    assert collision.breakage
    alike = [(one, other) for one, other, why in group if why == held and one.is_ours == lead.is_ours]
    here = [other for one, other in alike if other.path == collision.path and one.is_import == lead.is_import]
    sides = []
    for at, side in enumerate(collision.sides):
        lines = {span for other in here if other.sides[at].path == side.path for span in other.sides[at].lines}
        sides.append(replace(side, lines=tuple(sorted(lines)[:MAX_SPANS])))
    others = {other.path for one, other in alike if one.is_about_a_use} - {collision.path}
    breakage = replace(collision.breakage, also=tuple(sorted(others)[:MAX_SPANS]))
    return held_back(replace(collision, sides=tuple(sides), breakage=breakage), held)


def _is_inherited(workspace: Workspace, place: Place) -> bool:
    inherited = workspace.work.checkout.inherited
    return bool(inherited) and is_borrowed(place.file, place.hunks, inherited)


def _marked(work: Work, marks: str) -> frozenset[str]:
    lines: tuple[Work | Parked, ...] = (work, *work.parked)
    named = (keys_in(file.names) for line in lines for file in line.changes.files if file.names)
    return frozenset(mark + key for some in named for mark, keys in zip(marks, some, strict=True) for key in keys)


def _key(collision: Collision) -> Key:
    """Once one side has landed, it goes on as the other's break with the main branch."""
    if collision.landed:
        return Key("main_build", collision.symbols[0], frozenset([collision.sides[-1].workspace]))
    return key_with(collision, collision.symbols[0])


def _card(collision: Collision) -> Card:
    if collision.breakage and collision.breakage.merged:
        said = what_breaks(collision), why_it_breaks(collision)
        to = (collision.sides[-1].member,)
        if collision.breakage.on_main:
            return Card(*said, repair(collision), "rebase_on_main", to=to)
        step = f"{side_names(collision.sides)[-1]}: you have both changes now, so bring them in line."
        return Card(*said, step, "ping_teammate", to=to)
    if collision.landed:
        message = f"{on_main_now(collision)} {what_breaks(collision)}"
        step = f"Fetch and rebase onto {collision.target or 'main'}, and bring your change in line with it."
        step = local_rebase(collision) if collision.unpushed else step
        return Card(message, why_it_breaks(collision), step, "rebase_on_main", to=(collision.sides[-1].member,))
    message = what_breaks(collision)
    message += "".join(f" {side.checkout} is {side.member}'s branch." for side in collision.sides if side.pushed_at)
    spoken = f"{both_names(collision.sides)} have changes that git will merge, and that will not build together."
    voice = spoken if collision.severity == "critical" else None
    return Card(message, why_it_breaks(collision), next_step(collision), "ping_teammate", voice)


DETECTOR = Detector(
    _card,
    _key,
    between=between,
    # What one takes meets what another uses, and what one adds meets what another adds.
    claims=lambda work: _marked(work, "tua"),
    contests=lambda work: _marked(work, "uta"),
)
