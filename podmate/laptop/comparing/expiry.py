"""When what `podmate check` says would change with the clock alone."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from schemas.domain.work import DORMANT_AFTER

if TYPE_CHECKING:
    from podmate.laptop.comparing.check import Checked

MINUTE, HOUR, DAY = 60, 3_600, 86_400


def next_change(checked: "Checked", fetched_at: float | None, since: float) -> float:
    """For a check that began at `since`. At most an hour on, since a time in the future is read as the present."""
    return min([since + HOUR, *_changes(checked, fetched_at, since)])


def _changes(checked: "Checked", fetched_at: float | None, since: float) -> Iterator[float]:
    checkouts = (workspace.work.checkout for workspace in (*checked.workspaces, *checked.pushed))
    touched = (checkout.touched_at.timestamp() for checkout in checkouts if checkout.touched_at)
    yield from _going_dormant((*touched, *checked.pushed_times), since)
    for side in (side for collision in checked.collisions for side in collision.sides):
        if side.pushed_at:
            yield _next_age(side.pushed_at.timestamp(), since)
    if fetched_at is not None:
        yield max(fetched_at + HOUR, _next_age(fetched_at, since))


def _going_dormant(moments: Iterable[float], since: float) -> Iterator[float]:
    return (at for moment in moments if (at := moment + DORMANT_AFTER.total_seconds()) >= since)


def _next_age(moment: float, since: float) -> float:
    """An age is told in its largest whole unit."""
    age = max(since - moment, 0)
    unit = DAY if age >= DAY else HOUR if age >= HOUR else MINUTE
    return moment + (age // unit + 1) * unit
