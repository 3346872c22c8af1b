"""How old things are. Times are rounded down, so that a report does not change with the clock alone."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from time import time

from connectors.git.plumbing import reflogs
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.refs import Refs
from connectors.git.plumbing.repository import Location
from schemas.domain.work import parents

FETCH_STEP = 600
TOUCH_STEP = 3_600


def fetched_at(git: Git, location: Location, refs: Refs, target: str) -> datetime | None:
    """When a fetch, a push or the clone last showed the target's tip. None if unknown, or with no remote."""
    if f"refs/remotes/{target}" not in refs.tips:
        return None
    return refs.once(("fetched", target), lambda: _rounded(_last_shown(git, location, refs, target), FETCH_STEP))


def _last_shown(git: Git, location: Location, refs: Refs, target: str) -> float:
    ref = f"refs/remotes/{target}"
    common_dir = location.common_dir
    logged = reflogs.steps_in(git, location, ref, f"refs/remotes/{target.partition('/')[0]}/HEAD")
    # A clone is logged under the remote's HEAD alone. Whatever else sets that says nothing of the target.
    shown = (step for step in logged if step.ref == ref or step.message.startswith("clone:"))
    newest: float = next((step.at for step in shown if not step.message.startswith("remote: renamed")), 0)
    # This is a file in every ref format. A fetch that failed, or was of another branch, writes it too.
    for path in (common_dir / "FETCH_HEAD", *common_dir.glob("worktrees/*/FETCH_HEAD")):
        with suppress(OSError):
            if _modified(path) > newest and refs.tips[ref].encode() in path.read_bytes():
                newest = _modified(path)
    return newest


def touched_at(root: Path, paths: Iterable[str], committed_at: int) -> datetime | None:
    """When the newest of these files was written or removed, or the last commit was made."""
    newest = float(committed_at)
    this_hour = time() // TOUCH_STEP * TOUCH_STEP
    for path in paths:
        if newest >= this_hour:
            break
        newest = max(newest, next(filter(None, (_modified(root / name) for name in (path, *parents(path), "."))), 0))
    return _rounded(newest, TOUCH_STEP)


def _modified(path: Path) -> float:
    try:
        return path.lstat().st_mtime
    except OSError:
        return 0


def _rounded(seconds: float, step: int) -> datetime | None:
    return datetime.fromtimestamp(min(seconds, time()) // step * step, UTC) if seconds > 0 else None
