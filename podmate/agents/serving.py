"""`podmate mcp`: the tools, wired to the repository around the current folder."""

import os
from pathlib import Path

from connectors.git.keys import as_text
from connectors.git.repository import worktrees
from connectors.hooks.cache import Neighbour
from connectors.hooks.wording import quoted
from connectors.mcp.results import MAX_LISTED, Work, Working, Workspace
from connectors.mcp.server import build
from connectors.mcp.tools import Seat, Tools
from podmate.agents.asking import Elsewhere, ask_pod, client_for, worktree_of
from podmate.agents.beside import Beside, read_beside
from podmate.joined import find_joined, joined
from schemas.errors import PodmateError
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
    if here:
        try:
            pod = ask_pod(here, location, sorted(paths))
        except PodmateError as error:
            caveat = str(error)
    if here and pod:
        neighbours += _teammates(pod)
        places |= {
            place.workspace: Workspace.of(place.member, place.checkout, place.branch, place.reported_at.timestamp())
            for place in pod.found.places
            if place.workspace not in pod.ours
        }
        reporting = {here.link.membership.member, *(place.member for place in pod.found.places)}
        silent = [member for member in pod.found.members if member not in reporting]
        caveat = f"Nothing is known of {counted(len(silent), 'member')} in this repository." if silent else ""
    else:
        caveat = f"Only this machine's worktrees were seen, and no teammate's. {caveat}"
    busy = {one.workspace for one in neighbours}
    neighbours.sort(key=lambda one: (not one.conflict, one.path))
    found = f"Unpushed work in these paths: {counted(len(busy), 'other workspace')}." if busy else "No work was found."
    unread = f"{counted(len(problems), 'local worktree')} could not be read: `podmate check` says why." * bool(problems)
    return Working(
        message=" ".join(filter(None, (found, caveat, unread))),
        source="pod" if pod else "local",
        work=[*map(Work.by, neighbours[:MAX_LISTED])],
        omitted=len(neighbours[MAX_LISTED:]),
        # The pod's answer may have been cut short too, and then no one is known to be clear.
        clear=[place for key, place in places.items() if key not in busy and (not pod or pod.found.complete)][
            :MAX_LISTED
        ],
        not_reporting=silent[:MAX_LISTED],
    )


def _teammates(pod: Elsewhere) -> list[Neighbour]:
    places = {place.workspace: place for place in pod.found.places}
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
            reported_at=place.reported_at.timestamp(),
        )
        for one in pod.found.touches
        if one.workspace not in pod.ours and one.commit not in pod.checkout.commits and (place := places[one.workspace])
    ]


def _from_top(root: Path, path: str) -> str:
    if not path.strip() or len(path) > MAX_PATH or "\0" in path:
        raise PodmateError(f"Each of `paths` must be a file or folder, in up to {MAX_PATH:,} characters.")
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        raise PodmateError(f"{quoted(path)} is outside this worktree: give paths from its top.")
    if any(mark in path for mark in "*?") and not real.exists():
        raise PodmateError(f"{quoted(path)} looks like a pattern: give its folder instead.")
    return real.relative_to(root).as_posix()
