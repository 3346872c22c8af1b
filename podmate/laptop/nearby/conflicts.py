"""One worktree's conflicts as they stand, whatever has become of their cards: for a commit, a push and MCP."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from connectors.files.home import link_file
from connectors.files.own_folder import home
from connectors.files.places import Worktree, folder_for, worktree_around
from connectors.git.keyed_hashes import as_text
from connectors.git.work.worktrees import Checkouts
from connectors.nearby.database import FILE_NAME
from connectors.nearby.findings import FileConflict, Gap
from connectors.nearby.mutes import muting
from connectors.nearby.store import Nearby
from podmate.laptop.comparing.check import Checked, check
from podmate.laptop.comparing.naming import Named
from podmate.laptop.comparing.pushed import Scope
from podmate.laptop.nearby.deadline import begin, result
from podmate.laptop.nearby.worktrees import clashes_of, gaps_in
from schemas.errors import PodmateError


class Standing(NamedTuple):
    """It is clear only with no clashes and no gaps. `in_conflict` are all of this machine's worktrees that have one.

    `may_be_alike`: it looks like other work here, or it has teammates, of whom only the server can say.
    """

    clashes: list[FileConflict]
    gaps: list[Gap]
    in_conflict: set[str]
    may_be_alike: bool = False


def standing(root: Path, seconds: float) -> Standing:
    """This machine's worktrees and the main branch are read now. Whatever fails or is late becomes a gap."""
    deadline = time.monotonic() + seconds
    tree = worktree_around(str(root))
    here = begin(lambda: check(Named(Checkouts.around(root)), Scope()))
    pod = None
    if tree and link_file(Path(home()), Path(tree.common_dir)).exists():
        from podmate.laptop.nearby.teammates import compared_with_teammates

        pod = begin(lambda: compared_with_teammates(root, seconds / 2))
    try:
        late = "This machine's worktrees took too long: run `podmate check`."
        clashes, gaps, in_conflict, is_alike = _own(result(here, deadline - time.monotonic(), late), root)
    except (PodmateError, OSError) as error:
        clashes = []
        gaps = [Gap(str(error))]
        in_conflict = set()
        is_alike = False
    try:
        if pod:
            late = "Teammates' work took too long: run `podmate status`."
            teammates, theirs = result(pod, deadline - time.monotonic(), late)
            reported = {place.branch for place in teammates.near.values()}
            clashes = [clash for clash in clashes if not (clash.pushed and clash.branch in reported)]
            known = {clash.key for clash in clashes if not clash.unknown}
            # The local main branch, which alone has a name and no workspace, was compared here.
            clashes += [one for one in theirs if one.key not in known and (one.workspace or not one.checkout)]
            clashes = [clash._replace(quiet=True) if teammates.mutes(clash) else clash for clash in clashes]
            gaps += teammates.gaps()
    except (PodmateError, OSError) as error:
        gaps.append(Gap(str(error)))
    if tree:
        clashes = _with_own_mutes(clashes, tree)
    clashes = sorted(clashes, key=lambda clash: (clash.unknown, clash.quiet, clash[:2]))
    return Standing(clashes, gaps, in_conflict, is_alike or bool(pod))


def _own(checked: Checked, root: Path) -> Standing:
    ours = as_text(str(root))
    sides = (side for one in checked.collisions if (one.conflict or one.breaks) and not one.held for side in one.sides)
    is_alike = any(side.workspace == ours for one in checked.collisions if one.alike for side in one.sides)
    in_conflict = {side.workspace for side in sides}
    return Standing(clashes_of(checked.collisions, ours), gaps_in(checked, ours), in_conflict, is_alike)


def _with_own_mutes(clashes: list[FileConflict], tree: Worktree) -> list[FileConflict]:
    with suppress(sqlite3.Error, OSError):
        if clashes and os.path.exists(os.path.join(folder_for(tree), FILE_NAME)):
            with closing(Nearby(folder_for(tree))) as nearby:
                is_muted = muting(nearby, tree.root, None)
                return [clash._replace(quiet=True) if is_muted(clash) else clash for clash in clashes]
    return clashes
