"""One worktree's view of the work in another on the same machine, by the pipeline's own rules."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from connectors.git.keys import as_text
from connectors.hooks.cache import Neighbour
from podmate.checking import check_beside
from schemas.fields import MAX_SPANS, MAX_SYMBOLS
from schemas.work import spans, symbol_name
from streams.rules.collisions import Workspace, between
from streams.rules.lines import is_borrowed
from streams.rules.reviews import Reviews


class Beside(NamedTuple):
    """`roots` are the other worktrees that could be read, with their branches."""

    neighbours: list[Neighbour]
    roots: dict[str, str | None]
    problems: list[str]


def seen_from(ours: Workspace, theirs: Workspace, root: str) -> list[Neighbour]:
    """Without the work that we have too, as a commit in common or as the same content."""
    checkout, mine = theirs.work.checkout, {file.path: file.digest for file in ours.work.changes.files}
    borrowed = Reviews([ours, theirs])
    conflicts = {
        one.sides[-1].path for one in between(ours, theirs, borrowed) if one.conflict and one.severity != "info"
    }
    return [
        Neighbour(
            root,
            None,
            checkout.name,
            checkout.branch,
            file.path,
            file.status,
            file.old_path,
            [list(span) for span in spans(file.hunks[:MAX_SPANS])],
            sorted({symbol_name(name) for hunk in file.hunks for name in hunk.symbols + hunk.defines})[:MAX_SYMBOLS],
            conflict=file.path in conflicts,
        )
        for file in theirs.footprint.apart_from(ours.footprint).changes.files
        if file.status != "undone"
        and not is_borrowed(file, (), borrowed(theirs))
        and (mine.get(file.path) != file.digest or file.path in conflicts)
    ]


def read_beside(root: str, others: list[str], concerns: Callable[[str], bool]) -> Beside:
    """Reads these worktrees now, as far as the paths that `concerns` picks."""
    checked = check_beside(Path(root), list(map(Path, others)), concerns)
    by_id = {workspace.id: workspace for workspace in checked.workspaces}
    ours = by_id.get(as_text(root))
    read = {other: by_id[as_text(other)] for other in others if ours and as_text(other) in by_id}
    neighbours = [one for other, theirs in read.items() if ours for one in seen_from(ours, theirs, other)]
    return Beside(neighbours, {other: theirs.work.checkout.branch for other, theirs in read.items()}, checked.problems)
