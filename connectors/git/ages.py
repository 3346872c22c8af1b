"""How old things are. Times are rounded down, so that a report does not change with the clock alone."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from time import time

from connectors.git.command import Git
from connectors.git.refs import Refs
from connectors.git.repository import Location
from schemas.work import parents

FETCH_STEP = 600
TOUCH_STEP = 3_600


def fetched_at(git: Git, location: Location, refs: Refs, target: str) -> datetime | None:
    """When a fetch, a push or the clone last showed the target's tip. None if unknown, or with no remote."""
    common_dir, tip = location.common_dir, refs.tips.get(f"refs/remotes/{target}")
    if tip is None:
        return None
    logs, remote = common_dir / "logs/refs/remotes", target.partition("/")[0]
    times = [_modified(logs / target), _modified(logs / remote / "HEAD")]
    for path in (common_dir / "FETCH_HEAD", *common_dir.glob("worktrees/*/FETCH_HEAD")):
        # A fetch that failed, or was of another branch, writes this file too.
        with suppress(OSError):
            if _modified(path) > max(times) and tip.encode() in path.read_bytes():
                times.append(_modified(path))
    return _rounded(max(times), FETCH_STEP)


def touched_at(root: Path, paths: Iterable[str], committed_at: int) -> datetime | None:
    """When the newest of these files was written or removed, or the last commit was made."""
    newest, this_hour = float(committed_at), time() // TOUCH_STEP * TOUCH_STEP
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
