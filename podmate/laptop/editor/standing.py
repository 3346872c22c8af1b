"""What takes a whole worktree to know: its saved files that conflict, and its merges that will not build."""

from contextlib import suppress
from pathlib import Path

from connectors.nearby.findings import FileConflict, Neighbour
from podmate.laptop.editor.marks import Break
from podmate.laptop.nearby.conflicts import standing
from podmate.laptop.nearby.their_lines import Incomparable, text_of

PATIENCE_SECONDS = 20


def clashes_in(root: str) -> tuple[list[FileConflict], bool]:
    """With whether it may look like other work. With no `watch`, this also brings teammates' work into the store."""
    found = standing(Path(root), PATIENCE_SECONDS)
    return [one for one in found.clashes if not (one.quiet or one.unknown)], found.may_be_alike


def breaks_in(root: str, clashes: list[FileConflict]) -> dict[str, list[Break]]:
    """By path."""
    found: dict[str, list[Break]] = {}
    for clash in clashes:
        if clash.breaks:
            with suppress(Incomparable, OSError):
                saved = text_of(Path(root, clash.path))
                found.setdefault(clash.path, []).append(Break(other_side(clash), clash.line or 1, clash.breaks, saved))
    return found


def other_side(clash: FileConflict) -> Neighbour:
    checkout = clash.checkout or "main"
    one = Neighbour(clash.workspace, clash.member, checkout, clash.branch, clash.path, "modified", None, [], [])
    return one._replace(reported_at=clash.reported_at, pushed=checkout if clash.pushed else None)
