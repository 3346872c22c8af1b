"""The order in which to report worktrees that have changed together.

Each report is compared with the others' last ones. If a worktree that has taken in another's work came first, it would
meet an older state of that very work, and look like its duplicate or its rival.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

from schemas.domain.work import Work


def givers_first(works: Mapping[Path, Work], moved_at: Callable[[Path], int]) -> list[Path]:
    """A cherry-pick or a squash shares no commit with its source, so there the order in which HEAD moved decides."""
    made = {root: {*work.checkout.commits} - {*work.checkout.received} for root, work in works.items()}

    def has_taken(root: Path, givers: list[Path]) -> bool:
        work = works[root]
        return bool(work.changes.files) and any(not made[one].isdisjoint(work.checkout.received) for one in givers)

    # With no changes it can meet nothing.
    left = sorted(works, key=lambda root: (bool(works[root].changes.files), moved_at(root)))
    order = list[Path]()
    while left:
        order.append(next((root for root in left if not has_taken(root, left)), left[0]))
        left.remove(order[-1])
    return order
