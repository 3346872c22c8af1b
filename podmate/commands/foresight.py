"""Commands that need no server."""

import gc
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from podmate.terminal import json_option, print_json, print_table, say, warn
from schemas.codec import plain
from schemas.collisions import HELD_WORDS, Collision, Side
from schemas.errors import PodmateError
from schemas.text import counted, listed
from schemas.work import in_words

if TYPE_CHECKING:
    from podmate.backtesting import Result
    from streams.rules.workspace import Workspace


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@json_option
def check(paths: tuple[Path, ...], as_json: bool) -> int:
    """Compare these checkouts, or this repository's worktrees, with each other and with the main branch.

    Uncommitted work counts. Exits with 1 if git would conflict, and with 2 if something could not be compared.
    """
    from connectors.git.siblings import Siblings
    from podmate.threads import started

    # Git's first answers take as long as the remaining imports.
    around = None if paths else started(lambda: Siblings.around(Path.cwd()))
    from podmate import checking
    from streams.rules.cards import card_for, ways_out

    siblings = around() if around else None
    workspaces, collisions, problems = checking.check_siblings(siblings) if siblings else checking.check(paths)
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
            warn(f"{workspace.member} is of another repository than the rest, so it shares no file with them.")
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
        if siblings and siblings.here and checking.is_joined(siblings.here):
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

    parties = [*map(party, collision.sides), *[collision.target or "main"] * (collision.kind == "main")]
    git = "conflicts" if collision.conflict else "unknown" if collision.cause == "unknown" else "merges"
    why = collision.cause.replace("_", " ") + (f": {', '.join(collision.symbols[:3])}" if collision.symbols else "")
    why += f", but {HELD_WORDS[collision.held]}" if collision.held else ""
    return collision.severity, collision.path, git, " and ".join(parties), why


@click.command()
@click.argument("repo", type=click.Path(path_type=Path))
@click.option(
    "--pairs", "pairs_file", type=click.File("rb"), help="JSON Lines of commit pairs, in place of the merges."
)
@click.option("--last", type=click.IntRange(1), help="Only this many of the newest merges.")
@json_option
def backtest(repo: Path, pairs_file: IO[bytes] | None, last: int | None, as_json: bool) -> int:
    """Show what Podmate would have said before each merge in REPO's history, beside what git really did."""
    from connectors.git.merges import past_merges
    from podmate import backtesting
    from podmate.pairs import Pair, read_pairs

    git = backtesting.open_repository(repo)
    if pairs_file:
        pairs = read_pairs(pairs_file.read(), pairs_file.name)[:last]
        if not pairs:
            raise PodmateError(f'{pairs_file.name} holds no pairs: write a line of {{"left": ID, "right": ID}} each.')
    else:
        pairs = [Pair(*parents) for parents in past_merges(git, last)]
        if not pairs:
            raise PodmateError(f"{repo} has no merge commits to test on: give pairs of branch tips with --pairs.")
    results = []
    running = backtesting.backtest(git, pairs, with_truth=not (as_json and pairs_file))
    with click.progressbar(running, len(pairs), "Pairs", file=sys.stderr, hidden=as_json, show_pos=True) as bar:
        for result in bar:
            results.append(result)
            if as_json:
                print_json(_line(result))
    failed = [result for result in results if result.error]
    if failed:
        warn(f"{counted(len(failed), 'pair')} could not be read; the first because {failed[0].error}.")
    if not as_json:
        print_scores(results)
    return 2 if failed and (pairs_file or len(failed) == len(results)) else 0


def _line(result: "Result") -> dict[str, object]:
    line: dict[str, object] = {
        "predicted": sorted(result.predicted),
        "left": result.pair.left,
        "right": result.pair.right,
    }
    if result.error:
        return line | {"error": result.error}
    return (
        line
        if result.truth is None or result.pair.conflicts is not None
        else line | {"conflicts": sorted(result.truth)}
    )


def print_scores(results: "list[Result]") -> None:
    from podmate.backtesting import scores

    def share(part: int, rest: int) -> str:
        return f"{part / (part + rest):.1%}" if part + rest else "n/a"

    scored = [result for result in results if result.truth is not None]
    say(
        f"{counted(len(scored), 'pair')} scored, of which {sum(bool(one.truth) for one in scored):,} conflict.",
        bold=True,
    )
    if unlabelled := sum(result.truth is None and not result.error for result in results):
        say(f"{counted(unlabelled, 'pair')} from different bases had no `conflicts` to be scored against.")
    rows = [
        (
            rule,
            unit,
            str(s.caught),
            str(s.missed),
            str(s.false_alarms),
            share(s.caught, s.false_alarms),
            share(s.caught, s.missed),
        )
        for (rule, unit), s in scores(results).items()
    ]
    print_table([("RULE", "PER", "CAUGHT", "MISSED", "FALSE ALARMS", "PRECISION", "RECALL"), *rows])


@click.command()
@click.argument("name", default="intervention")
def schema(name: str) -> None:
    """Print the JSON Schema of an intervention, event, signal, rejection, report, graph, frame or task-answer."""
    from schemas.catalog import CATALOG, json_schema

    if name not in CATALOG:
        raise PodmateError(f"There is no schema called {name}: choose from {', '.join(CATALOG)}.")
    print_json(json_schema(name))
