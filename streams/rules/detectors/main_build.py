"""Git will merge a workspace with what the main branch has gained, and the result will not build."""

from collections.abc import Iterator

from msgspec.structs import replace

from schemas.domain.breakages import what_breaks, why_it_breaks
from schemas.domain.collisions import Card, Collision
from schemas.domain.names import Gained, Names
from schemas.domain.work import Changes, FileChange
from streams.rules.detectors.build import Found, collision_for, held_as, one_for_each_name, side_at
from streams.rules.detectors.interface import Detector, Evidence, key_with
from streams.rules.detectors.phrases import local_rebase, repair
from streams.rules.prediction.breaks import NamedFiles, breaks
from streams.rules.prediction.collisions import Borrowed, as_unpushed
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.workspace import Workspace


def with_main(workspace: Workspace, evidence: Evidence, unfetched: Changes | None = None) -> list[Collision]:
    """`unfetched` are changes on it that a teammate reported, in place of those that we know of."""
    lines = (one for one in (workspace, *workspace.parked) if one.has_names)
    found = [one for ours in lines for one in _with_remote(ours, unfetched or _gained(ours), evidence.borrowed)]
    return one_for_each_name([*found, *(() if unfetched else _with_local(workspace, evidence.borrowed))])


def _gained(ours: Workspace) -> Changes:
    gained: dict[str, list[Gained]] = {}
    for file in ours.work.changes.files:
        for one in file.names.main if file.names else ():
            gained.setdefault(one.path, []).append(one)
    files = ours.on_main | {path: _as_changed(path, parts, ours.on_main.get(path)) for path, parts in gained.items()}
    return Changes(tuple(files.values()), ours.work.main.moved_dirs) if gained else Changes()


def _with_remote(ours: Workspace, changes: Changes, borrowed: Borrowed) -> Iterator[Found]:
    if changes.files:
        yield from _against(ours, ours.footprint, NamedFiles(changes.files, Footprint(changes)), borrowed)


def _with_local(workspace: Workspace, borrowed: Borrowed) -> Iterator[Found]:
    """The two may share some of its commits."""
    for ours, main in workspace.behind_local_main:
        theirs = NamedFiles(main.work.changes.files, main.footprint.apart_from(ours.footprint))
        for found, collision, held in _against(ours, ours.footprint.apart_from(main.footprint), theirs, borrowed):
            yield found, as_unpushed(collision, main), held


def _against(ours: Workspace, footprint: Footprint, main: NamedFiles, borrowed: Borrowed) -> Iterator[Found]:
    for found in breaks(NamedFiles(ours.work.changes.files, footprint), main):
        own, theirs = (found.changed, found.used) if found.is_ours else (found.used, found.changed)
        collision = collision_for("main_build", found, ours, (side_at(ours, own),), ours.id if found.is_ours else "")
        assert collision.breakage
        breakage = replace(collision.breakage, on_main=theirs.file.path, main_line=theirs.lines[0])
        yield found, replace(collision, path=own.file.path, breakage=breakage), held_as(ours, own, borrowed)


def _as_changed(path: str, parts: list[Gained], known: FileChange | None) -> FileChange:
    takes = tuple(dict.fromkeys(one for part in parts for one in part.takes))
    uses = tuple(dict.fromkeys(one for part in parts for one in part.uses))
    adds = tuple(dict.fromkeys(one for part in parts for one in part.adds))
    return replace(known or FileChange(path, "modified"), names=Names(takes, uses, adds))


def _card(collision: Collision) -> Card:
    target = collision.target or "main"
    spoken = f"{collision.sides[0].member}, your changes will not build with the main branch."
    step = f"Rebase onto {target} or merge it, and bring your change in line with it."
    if collision.breakage and collision.breakage.merged:
        step = repair(collision)
    elif collision.unpushed:
        step = local_rebase(collision)
    voice = spoken if collision.severity == "critical" else None
    return Card(what_breaks(collision), why_it_breaks(collision), step, "rebase_on_main", voice)


DETECTOR = Detector(_card, lambda collision: key_with(collision, collision.symbols[0]), alone=with_main)
