"""One worktree's conflicts as they stand, whatever has become of their cards: for a commit, a push and MCP."""

import time
from pathlib import Path
from typing import NamedTuple

from connectors.files.home import link_file
from connectors.files.places import home, worktree_around
from connectors.git.keyed_hashes import as_text
from connectors.git.work.worktrees import Checkouts
from connectors.nearby.findings import FileConflict, Gap
from podmate.laptop.check import Checked, check
from podmate.laptop.nearby.deadline import begin, result
from podmate.laptop.nearby.worktrees import clashes_of, gaps_in
from schemas.errors import PodmateError


class Standing(NamedTuple):
    """It is clear only with no clashes and no gaps. `in_conflict` are all of this machine's worktrees that have one."""

    clashes: list[FileConflict]
    gaps: list[Gap]
    in_conflict: set[str]


def standing(root: Path, seconds: float) -> Standing:
    """This machine's worktrees and the main branch are read now. Whatever fails or is late becomes a gap."""
    deadline = time.monotonic() + seconds
    tree = worktree_around(str(root))
    here = begin(lambda: check(Checkouts.around(root)))
    pod = None
    if tree and link_file(Path(home()), Path(tree.common_dir)).exists():
        from podmate.laptop.nearby.teammates import compared_with_teammates

        pod = begin(lambda: compared_with_teammates(root, seconds / 2))
    try:
        late = "This machine's worktrees took too long: run `podmate check`."
        clashes, gaps, in_conflict = _own(result(here, deadline - time.monotonic(), late), root)
    except (PodmateError, OSError) as error:
        clashes = []
        gaps = [Gap(str(error))]
        in_conflict = set()
    try:
        if pod:
            late = "Teammates' work took too long: run `podmate status`."
            teammates, theirs = result(pod, deadline - time.monotonic(), late)
            known = {clash[:2] for clash in clashes if not clash.unknown}
            clashes += [clash for clash in theirs if clash[:2] not in known]
            clashes = [clash._replace(quiet=True) if teammates.mutes(clash) else clash for clash in clashes]
            gaps += teammates.gaps()
    except (PodmateError, OSError) as error:
        gaps.append(Gap(str(error)))
    return Standing(sorted(clashes, key=lambda clash: (clash.unknown, clash.quiet, clash[:2])), gaps, in_conflict)


def _own(checked: Checked, root: Path) -> Standing:
    ours = as_text(str(root))
    sides = (side for one in checked.collisions if one.conflict and not one.held for side in one.sides)
    return Standing(clashes_of(checked.collisions, ours), gaps_in(checked, ours), {side.workspace for side in sides})
