"""`podmate backtest`."""

import sys
from pathlib import Path
from typing import IO

import click

from connectors.git.history.merges import has_lately_merged, past_merges
from connectors.git.plumbing.command import Git
from connectors.pushed.concurrent import concurrent_pairs, fetch_command
from podmate.terminal import json_option, print_json, print_table, say, warn
from podmate.tools.backtest import scoring
from podmate.tools.backtest.pairs import Pair, read_pairs
from podmate.tools.backtest.scoring import Result, scores
from schemas.errors import PodmateError
from schemas.text import counted

MOST_PAIRS = 1_000


@click.command()
@click.argument("repo", type=click.Path(path_type=Path))
@click.option(
    "--pairs", "pairs_file", type=click.File("rb"), help="JSON Lines of commit pairs, in place of the merges."
)
@click.option("--last", type=click.IntRange(1), help="Only this many of the newest merges or pairs.")
@json_option
def backtest(repo: Path, pairs_file: IO[bytes] | None, last: int | None, as_json: bool) -> int:
    """Show what Podmate would have said before each merge in REPO's history, beside what git really did.

    With no recent merge commits, it pairs the pull requests and pushed branches that were open at the same time.
    """
    git = scoring.open_repository(repo)
    if pairs_file:
        pairs = read_pairs(pairs_file.read(), pairs_file.name)[:last]
        if not pairs:
            raise PodmateError(f'{pairs_file.name} holds no pairs: write a line of {{"left": ID, "right": ID}} each.')
    else:
        pairs = _from_history(git, repo.resolve(), last)
    results = []
    running = scoring.backtest(git, pairs, with_truth=not (as_json and pairs_file))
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


def _from_history(git: Git, repo: Path, last: int | None) -> list[Pair]:
    """A team that squashes or rebases has no merge commits, or only a few from before it did."""
    merged = [Pair(*parents) for parents in past_merges(git, last)]
    if merged and has_lately_merged(git):
        return merged
    pairs = [
        Pair(left.tip, right.tip, None, left.base, right.base)
        for left, right in concurrent_pairs(git, last or MOST_PAIRS)
    ]
    if not (pairs or merged):
        raise PodmateError(
            f"{repo} has no merge commits, and no two pull requests or pushed branches that were open at the same "
            f"time. To bring its pull requests, run this there: {fetch_command(git)}"
        )
    if pairs:
        warn(
            "No merge commit is recent, so these are pull requests and pushed branches that were open at the same time."
        )
    return pairs or merged


def _line(result: Result) -> dict[str, object]:
    line: dict[str, object] = {
        "predicted": sorted(result.predicted),
        "breaks": sorted({path for one in result.breaks for path in one.broken_paths}),
        "duplicate": result.duplicate,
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


def print_scores(results: list[Result]) -> None:
    def share(part: int, rest: int) -> str:
        return f"{part / (part + rest):.1%}" if part + rest else "n/a"

    scored = [result for result in results if result.truth is not None]
    say(
        f"{counted(len(scored), 'pair')} scored, of which {sum(bool(one.truth) for one in scored):,} conflict.",
        bold=True,
    )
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
    if broken := sum(bool(result.breaks) for result in results):
        say(f"In {counted(broken, 'pair')}, Podmate would also have warned that the merge does not build: see --json.")
    if alike := sum(result.duplicate for result in results):
        say(f"In {counted(alike, 'pair')}, the two sides look like the same change: see --json.")
