"""The sentence for each thing that an agent can be told of."""

import time
from collections.abc import Sequence
from itertools import pairwise

from connectors.nearby.findings import CardUpdate, FileConflict, Gap, Neighbour, Notice, Silence
from connectors.nearby.quoting import quoted
from schemas.text import ago, fetched, listed

SPANS_SHOWN = 8
SYMBOLS_SHOWN = 5
OLD_SECONDS = 86_400
"""A night away from the desk is not worth an agent's attention."""


def age(reported_at: float) -> str:
    return ago(time.time() - reported_at)


def main_age(fetched_at: float) -> str:
    return fetched(time.time() - fetched_at)


def spans(lines: Sequence[Sequence[int]], most: int = SPANS_SHOWN) -> str:
    """Too many are joined across their smallest gaps, since one that was left out would pass for free lines."""
    if len(lines) > most:
        widest = sorted(pairwise(sorted(map(tuple, lines))), key=lambda pair: pair[0][1] - pair[1][0])[: most - 1]
        firsts = sorted([min(first for first, _ in lines), *(after[0] for _, after in widest)])
        lasts = sorted([max(last for _, last in lines), *(before[1] for before, _ in widest)])
        return f"parts of {spans([*zip(firsts, lasts, strict=True)], most)}"
    shown = [str(first) if first == last else f"{first}-{last}" for first, last in lines]
    return f"{'line' if ''.join(shown[:1]).isdigit() and len(shown) == 1 else 'lines'} {listed(shown, most)}"


def work(path: str, one: Neighbour) -> str:
    did = [f"{one.status} it"] if one.status in ("added", "deleted") else []
    if one.old_path:
        did = [f"renamed it to {quoted(one.path, 160)}" if path != one.path else f"moved {quoted(one.old_path)} here"]
    if one.lines and one.status in ("modified", "renamed"):
        did.append(f"changed {spans(one.lines)} of {'their' if one.workspace else 'its'} copy")
    text = f"- {quoted(path, 160)}: {_who(one)} {' and '.join(did) or 'changed it'}"
    if one.symbols:
        text += f", in {listed([quoted(symbol, 50) for symbol in one.symbols], SYMBOLS_SHOWN)}"
    if one.reported_at:
        is_old = one.fetched_at and time.time() - one.fetched_at >= OLD_SECONDS
        main = f"; their main branch was {main_age(one.fetched_at)}" if is_old and one.fetched_at else ""
        text += f" ({'last commit' if one.pushed else 'reported'} {age(one.reported_at)}{main})"
    return f"{text}.{_verdict(one)}{_ways_out(one)}"


def clash(one: FileConflict) -> str:
    branch = f" on branch {quoted(one.branch, 40)}" if one.branch else ""
    if one.pushed:
        other = f"the pushed branch {quoted(one.checkout or '', 60)} of {quoted(one.member or '', 40)}"
        other += f" (last commit {age(one.reported_at)})" if one.reported_at else ""
    elif one.member:
        other = f"the work of {quoted(one.member, 40)}{branch}"
        other += f" (reported {age(one.reported_at)})" if one.reported_at else ""
    elif one.workspace:
        other = f"the worktree {quoted(one.checkout or '', 40)}{branch}"
    elif one.checkout:
        other = f"the main branch {quoted(one.checkout, 40)}"
    else:
        other = "the main branch. It needs a fetch and a rebase"
    if one.breaks:
        return (
            f"- {quoted(one.path, 100)}: this worktree's changes will not build with {other}: {quoted(one.breaks, 400)}"
        )
    verdict = "could not be compared, and may conflict" if one.unknown else "will conflict"
    return f"- {quoted(one.path, 100)}: this worktree's changes {verdict} with {other}.{_ways_out(one)}"


def card(one: Notice) -> str:
    return f"- {one.heading} {quoted(one.id)}: {quoted(one.message, 300)} Suggested: {quoted(one.next_step, 200)}"


def update(one: CardUpdate) -> str:
    return f"- {quoted(one.message, 400)}" + (f" Suggested: {quoted(one.command, 200)}" if one.command else "")


def gap(one: Gap) -> str:
    if one.checkout is None:
        return f"some work was not compared ({quoted(one.note, 200)})"
    whose = f"{quoted(one.member, 40)} (checkout {quoted(one.checkout, 40)})" if one.member else None
    return (
        f"some work of {whose or f'the worktree {quoted(one.checkout, 40)}'} was not compared ({quoted(one.note, 160)})"
    )


def silence(one: Silence) -> str:
    checkout = f" (checkout {quoted(one.checkout, 40)})" if one.checkout else ""
    state = f"last reported {age(one.reported_at)}" if one.reported_at else "has paused sharing"
    return f"{quoted(one.member)}{checkout} {state}"


def _who(one: Neighbour) -> str:
    if not one.workspace:
        return f"the main branch {quoted(one.checkout)}"
    if one.pushed:
        return f"{quoted(one.member or '')} on the pushed branch {quoted(one.checkout)}"
    branch = f"on branch {quoted(one.branch)}" if one.branch else "on a detached HEAD"
    if one.member is None:
        return f"the worktree {quoted(one.checkout)} {branch}"
    return f"{quoted(one.member)} (checkout {quoted(one.checkout, 40)}) {branch}"


def _verdict(one: Neighbour) -> str:
    if one.at is not None:
        return f" Git will conflict with this edit{f', at {spans(one.at)} of your copy' if one.at else ''}."
    if one.conflict:
        return " Git will conflict with this worktree's changes."
    return " That could not be compared with this worktree's changes, and may conflict." * one.unknown


def _ways_out(one: Neighbour | FileConflict) -> str:
    text = f" The merge driver {quoted(one.driver, 40)} may settle it." if one.driver else ""
    for whose, command in (("this worktree's", one.rebase), ("their", one.their_rebase)):
        if command:
            text += f" Some of {whose} commits have landed already, and this leaves them out: {quoted(command, 200)}."
    return text
