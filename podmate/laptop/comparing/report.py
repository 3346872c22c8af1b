"""How `podmate check` reads."""

import time
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple

from connectors.files.home import repository_folder
from connectors.files.own_folder import home
from connectors.pushed.fetching import fetched_at
from podmate.laptop.comparing.check import Checked, is_joined
from podmate.laptop.comparing.lines import Lines
from podmate.laptop.comparing.naming import Named
from podmate.terminal import ago
from schemas.codec import plain
from schemas.domain.alike import COMPARE, why_alike
from schemas.domain.breakages import what_breaks
from schemas.domain.collisions import HELD_WORDS, Collision, Side, pair_of, side_names
from schemas.domain.kinds import KINDS
from schemas.domain.work import in_words
from schemas.text import counted, fetched, listed
from streams.rules.cards.wording import card_for, ways_out
from streams.rules.prediction.workspace import Workspace

FRESH_SECONDS = 3_600
MINOR_ROWS = 10
"""Of the overlaps with pushed branches that are only `info`. A busy repository has hundreds."""


class Output(NamedTuple):
    """`is_complete`: everything could be compared. `fetched_at` is given if the lines turn on it."""

    lines: Lines
    code: int
    is_complete: bool
    fetched_at: float | None


def report(checked: Checked, named: Named, tells_fetch: bool, as_json: bool) -> Output:
    """`tells_fetch`: say how old the remote's branches are."""
    lines = Lines()
    last_fetch = _last_fetch(checked, named) if tells_fetch and not as_json else None
    _warn_of_gaps(lines, checked)
    counting = [one for one in checked.collisions if not (one.held and _is_with_pushed(one))]
    conflicts = sum(collision.conflict for collision in counting)
    breaks = sum(collision.breaks for collision in counting)
    uncompared = _uncompared(checked, counting)
    if as_json:
        for collision in checked.collisions:
            said = {"breaks": collision.breaks, "duplicate": bool(collision.alike), "engineers": collision.engineers}
            said["message"] = _message(collision)
            lines.json(plain(collision) | said)
        if uncompared:
            lines.warn(f"{uncompared}.")
    elif checked.workspaces:
        _list_collisions(lines, checked.collisions)
        if last_fetch is not None:
            seconds = time.time() - last_fetch
            if checked.unmerged or named.refs or seconds > FRESH_SECONDS:
                lines.say(f"The remote's branches were {fetched(seconds)}. To fetch them first, add --fetch.")
        if named.checkouts.here and not named.refs and is_joined(named.checkouts.here):
            apart = ", apart from their pushed branches" * bool(checked.unmerged)
            lines.say(f"Teammates' work was not compared{apart}: `podmate status` shows that.")
        if conflicts or breaks:
            found = (
                f"git will conflict in {counted(conflicts, 'place')}" * bool(conflicts),
                f"the merge will not build in {counted(breaks, 'place')}" * bool(breaks),
            )
            verdict = ", and ".join(filter(None, (*found, uncompared)))
        else:
            verdict = f"{uncompared}, so a conflict could go unseen" if uncompared else "no conflict found"
            if any(one.conflict or one.breaks for one in checked.collisions):
                verdict += ", except with the branches marked `info`"
        lines.say(f"{_compared(checked)} compared: {verdict}.", bold=True)
    code = 2 if checked.problems else 1 if conflicts or breaks else 2 if uncompared else 0
    return Output(lines, code, not uncompared, last_fetch)


def _warn_of_gaps(lines: Lines, checked: Checked) -> None:
    for problem in checked.problems:
        lines.warn(problem)
    own_notes = {note for workspace in checked.workspaces for note in workspace.work.checkout.notes}
    for workspace in (*checked.workspaces, *_live(checked)):
        for note in workspace.work.checkout.notes:
            if workspace in checked.workspaces or note not in own_notes:
                lines.warn(f"{workspace.member}: {note}")
    for theirs, ours in product(checked.pushed, checked.workspaces):
        mine = ours.work.checkout
        if not theirs.concerns(ours) and theirs.work.checkout.head not in (*mine.commits, *mine.former):
            name = theirs.work.checkout.name
            lines.warn(f"{ours.member} is built on {name}, which has been rewritten. To compare the two, name it.")
    marks = [set(workspace.work.checkout.repo.marks) for workspace in checked.workspaces]
    for workspace, own in zip(checked.workspaces, marks, strict=True):
        if len(marks) > 1 and sum(not own.isdisjoint(other) for other in marks) == 1:
            lines.warn(f"{workspace.member} belongs to a different repository, so it was not compared with the others.")


def _live(checked: Checked) -> list[Workspace]:
    return [one for one in checked.pushed if not one.held_as(datetime.now(UTC))]


def _is_with_pushed(collision: Collision) -> bool:
    return any(side.pushed_at for side in collision.sides)


def _message(collision: Collision) -> str:
    ages = [
        f" The last commit on {side.checkout} was {ago(side.pushed_at)}." for side in collision.sides if side.pushed_at
    ]
    return card_for(collision).message + "".join(ages)


def _list_collisions(lines: Lines, collisions: list[Collision]) -> None:
    minor = [one for one in collisions if one.severity == "info" and _is_with_pushed(one) and one.cause != "unknown"]
    left_out = set(map(id, minor[MINOR_ROWS:]))
    if shown := [one for one in collisions if id(one) not in left_out]:
        lines.table([("SEVERITY", "PATH", "GIT", "BETWEEN", "WHY"), *map(_row, shown)])
    if left_out:
        lines.say(f"And {len(left_out):,} more at `info` with pushed branches: --json lists them.")
    for one in shown:
        if one.breaks and not one.held:
            lines.say(what_breaks(one))
    alike = {pair_of(one): one for one in shown if one.alike and not one.held}
    for one in alike.values():
        assert one.alike
        lines.say(f"{' and '.join(side_names(one.sides))}: {why_alike(one.alike, one.target)} {COMPARE}")
    for way in dict.fromkeys(f"{one.path}: {way}" if one.driver else way for one in shown for way in ways_out(one)):
        lines.say(way)


def _last_fetch(checked: Checked, named: Named) -> float | None:
    here = named.home or named.checkouts.here
    times = [at.timestamp() for one in checked.workspaces if (at := one.work.checkout.fetched_at)]
    return max(*times, fetched_at(repository_folder(Path(home()), here.common_dir))) if here and times else None


def _compared(checked: Checked) -> str:
    refs = sum(workspace.id.startswith("ref:") for workspace in checked.workspaces)
    checkouts = len(checked.workspaces) - refs
    parts = [
        counted(checkouts, "checkout") * bool(checkouts),
        counted(refs, "ref") * bool(refs),
        f"{checked.unmerged:,} pushed branch{'es' * (checked.unmerged != 1)}" * bool(checked.unmerged),
    ]
    return listed([part for part in parts if part])


def _uncompared(checked: Checked, collisions: list[Collision]) -> str:
    files = len({collision.path for collision in collisions if collision.cause == "unknown"})
    partly = sum(bool(workspace.work.checkout.notes) for workspace in (*checked.workspaces, *_live(checked)))
    parts = [
        counted(files, "file") * bool(files),
        f"part of {counted(partly, 'checkout')}" * bool(partly),
        counted(len(checked.problems), "other checkout") * bool(checked.problems),
    ]
    named = [part for part in parts if part]
    return f"{listed(named)} could not be compared" if named else ""


def _party(side: Side, collision: Collision) -> str:
    where = in_words(side.lines, 2) if side.lines else side.status
    if collision.breaks and side.path != collision.path:
        where = f"{side.path}, {where}"
    if side.pushed_at:
        return f"{side.checkout} ({where}; {side.member}, {ago(side.pushed_at)})"
    return f"{side.member} ({where})"


def _row(collision: Collision) -> tuple[str, ...]:
    parties = [_party(side, collision) for side in collision.sides]
    parties += [collision.target or "main"] * KINDS[collision.kind].is_private
    git = "conflicts" if collision.conflict else "unknown" if collision.cause == "unknown" else "merges"
    git += ", breaks" * collision.breaks
    why = collision.cause.replace("_", " ") + (f": {', '.join(collision.symbols[:3])}" if collision.symbols else "")
    why += f", but {HELD_WORDS[collision.held]}" if collision.held else ""
    return collision.severity, collision.path, git, " and ".join(parties), why
