"""`podmate check`."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import click

from podmate.terminal import json_option, print_json, print_table, say, warn
from schemas.codec import plain
from schemas.domain.collisions import HELD_WORDS, Collision, Side
from schemas.domain.kinds import KINDS
from schemas.domain.work import in_words
from schemas.text import counted, listed

if TYPE_CHECKING:
    from streams.rules.prediction.workspace import Workspace


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@json_option
def check(paths: tuple[Path, ...], as_json: bool) -> int:
    """Compare these checkouts, or this repository's worktrees, with each other and with the main branch.

    Uncommitted work counts. Exits with 1 if git would conflict, and with 2 if something could not be compared.
    """
    from connectors.git.work.worktrees import Checkouts

    # Git's first answers take as long as the remaining imports.
    with ThreadPoolExecutor(1) as pool:
        finding = pool.submit(Checkouts.named, paths) if paths else pool.submit(Checkouts.around, Path.cwd())
        from podmate.laptop.check import check, is_joined
        from streams.rules.cards.wording import card_for, ways_out

    workspaces, collisions, problems = check(siblings := finding.result())
    # Spares a collection as the process exits.
    gc.freeze()
    for problem in problems:
        warn(problem)
    for workspace in workspaces:
        for note in workspace.work.checkout.notes:
            warn(f"{workspace.member}: {note}")
    marks = [set(workspace.work.checkout.repo.marks) for workspace in workspaces]
    for workspace, own in zip(workspaces, marks, strict=True):
        if len(marks) > 1 and sum(not own.isdisjoint(other) for other in marks) == 1:
            warn(f"{workspace.member} belongs to a different repository, so it was not compared with the others.")
    conflicts = sum(collision.conflict for collision in collisions)
    uncompared = _uncompared(workspaces, collisions, problems)
    if as_json:
        for collision in collisions:
            print_json(plain(collision) | {"engineers": collision.engineers, "message": card_for(collision).message})
        if uncompared:
            warn(f"{uncompared}.")
    elif workspaces:
        if collisions:
            print_table([("SEVERITY", "PATH", "GIT", "BETWEEN", "WHY"), *map(_row, collisions)])
        for way in dict.fromkeys(
            f"{collision.path}: {way}" if collision.driver else way
            for collision in collisions
            for way in ways_out(collision)
        ):
            say(way)
        if siblings.here and is_joined(siblings.here):
            say("Teammates' work was not compared: `podmate status` shows that.")
        if conflicts:
            verdict = ", and ".join(filter(None, (f"git will conflict in {counted(conflicts, 'place')}", uncompared)))
        else:
            verdict = f"{uncompared}, so a conflict could go unseen" if uncompared else "no conflict found"
        say(f"{counted(len(workspaces), 'checkout')} compared: {verdict}.", bold=True)
    return 2 if problems else 1 if conflicts else 2 if uncompared else 0


def _uncompared(workspaces: "list[Workspace]", collisions: list[Collision], problems: list[str]) -> str:
    files = len({collision.path for collision in collisions if collision.cause == "unknown"})
    partly = sum(bool(workspace.work.checkout.notes) for workspace in workspaces)
    parts = [
        files and counted(files, "file"),
        partly and f"part of {counted(partly, 'checkout')}",
        problems and counted(len(problems), "other checkout"),
    ]
    named = [part for part in parts if isinstance(part, str)]
    return f"{listed(named)} could not be compared" if named else ""


def _row(collision: Collision) -> tuple[str, ...]:
    def party(side: Side) -> str:
        return f"{side.member} ({in_words(side.lines, 2) if side.lines else side.status})"

    parties = [*map(party, collision.sides), *[collision.target or "main"] * KINDS[collision.kind].is_private]
    git = "conflicts" if collision.conflict else "unknown" if collision.cause == "unknown" else "merges"
    why = collision.cause.replace("_", " ") + (f": {', '.join(collision.symbols[:3])}" if collision.symbols else "")
    why += f", but {HELD_WORDS[collision.held]}" if collision.held else ""
    return collision.severity, collision.path, git, " and ".join(parties), why
