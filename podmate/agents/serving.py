"""`podmate mcp`: the tools, wired to the repository around the current folder."""

import os
from datetime import UTC, datetime
from pathlib import Path

from connectors.git.keys import as_text
from connectors.git.repository import worktrees
from connectors.hooks.cache import Neighbour
from connectors.hooks.wording import main_age, quoted
from connectors.mcp.results import MAX_LISTED, Work, Working, Workspace
from connectors.mcp.server import build
from connectors.mcp.tools import Seat, Tools
from podmate.agents.asking import Elsewhere, ask_pod, client_for, worktree_of
from podmate.agents.beside import Beside, read_beside
from podmate.joined import find_joined, joined
from schemas.errors import PodmateError
from schemas.neighbours import Place
from schemas.presence import SILENT_AFTER
from schemas.text import counted
from schemas.work import parents

MAX_PATH = 1_000


def serve() -> None:
    build(Tools(_seat, _working)).run("stdio")


def _seat() -> Seat:
    here = joined()
    return Seat(client_for(here), here.workspace(worktree_of(here).root))


def _working(given: list[str]) -> Working:
    """This machine's worktrees are read now, and the pod is asked about the rest."""
    here = find_joined()
    location = worktree_of(here)
    paths = {_from_top(location.root, path) for path in given}

    def concerns(path: str) -> bool:
        return not paths.isdisjoint((".", path, *parents(path)))

    others = [str(root) for root in worktrees(location.common_dir) if root != location.root]
    neighbours, roots, problems = read_beside(str(location.root), others, concerns) if others else Beside([], {}, [])
    places = {root: Workspace.of(None, as_text(Path(root).name), branch, None) for root, branch in roots.items()}
    pod, silent, caveat = None, list[str](), "This repository has not joined a pod."
    old = set[str]()
    if here:
        try:
            pod = ask_pod(here, location, sorted(paths))
        except PodmateError as error:
            caveat = str(error)
    if here and pod:
        neighbours += _teammates(pod)
        places |= {
            place.workspace: Workspace.of(place.member, place.checkout, place.branch, *_times(place))
            for place in pod.found.places
            if place.workspace not in pod.ours
        }
        reporting = {here.link.membership.member, *(place.member for place in pod.found.places)}
        silent = [member for member in pod.found.members if member not in reporting]
        since = datetime.now(UTC) - SILENT_AFTER
        old = {place.workspace for place in pod.found.places if place.reported_at < since} - pod.ours
        caveat = f"Nothing is known of {counted(len(silent), 'member')} in this repository. " * bool(silent)
        caveat += f"{counted(len(old), 'workspace')} stopped reporting, and may have newer work. " * bool(old)
        if fetched_at := pod.checkout.fetched_at:
            caveat += f"This worktree's main branch was {main_age(fetched_at.timestamp())}."
    else:
        caveat = f"Only this machine's worktrees were seen, and no teammate's. {caveat}"
    busy = {one.workspace for one in neighbours}
    neighbours.sort(key=lambda one: (not one.conflict, one.path))
    found = f"Unpushed work in these paths: {counted(len(busy), 'other workspace')}." if busy else "No work was found."
    unread = f"{counted(len(problems), 'local worktree')} could not be read: `podmate check` says why." * bool(problems)
    # The pod's answer may have been cut short too, and then no one is known to be clear.
    idle = [key for key in places if key not in busy and (not pod or pod.found.complete)]
    return Working(
        message=" ".join(filter(None, (found, caveat.strip(), unread))),
        source="pod" if pod else "local",
        work=[*map(Work.by, neighbours[:MAX_LISTED])],
        omitted=len(neighbours[MAX_LISTED:]),
        clear=[places[key] for key in idle if key not in old][:MAX_LISTED],
        out_of_date=[places[key] for key in idle if key in old][:MAX_LISTED],
        not_reporting=silent[:MAX_LISTED],
    )


def _teammates(pod: Elsewhere) -> list[Neighbour]:
    places = {place.workspace: place for place in pod.found.places}
    known = {*pod.checkout.commits, *pod.checkout.former}
    conflicts = {
        (workspace, path)
        for conflict in pod.found.conflicts
        if pod.workspace in conflict.workspaces and not conflict.quiet
        for workspace, path in zip(conflict.workspaces, conflict.paths, strict=True)
    }
    return [
        Neighbour(
            one.workspace,
            place.member,
            place.checkout,
            place.branch,
            one.path,
            one.status,
            one.old_path,
            [list(span) for span in one.lines],
            list(one.symbols),
            conflict=(one.workspace, one.path) in conflicts,
            reported_at=_times(place)[0],
            fetched_at=_times(place)[1],
        )
        for one in pod.found.touches
        if one.workspace not in pod.ours
        and one.commit not in known
        and one.commit not in (place := places[one.workspace]).foreign
    ]


def _times(place: Place) -> tuple[float, float | None]:
    return place.reported_at.timestamp(), place.fetched_at.timestamp() if place.fetched_at else None


def _from_top(root: Path, path: str) -> str:
    if not path.strip() or len(path) > MAX_PATH or "\0" in path:
        raise PodmateError(f"Each of `paths` must be a file or folder, in up to {MAX_PATH:,} characters.")
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        raise PodmateError(f"{quoted(path)} is outside this worktree: give paths from its top.")
    if any(mark in path for mark in "*?") and not real.exists():
        raise PodmateError(f"{quoted(path)} looks like a pattern: give its folder instead.")
    return real.relative_to(root).as_posix()
