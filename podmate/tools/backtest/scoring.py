"""`podmate backtest`: what Podmate would have said about a repository's history, beside what git really did.

The prediction sees only what two sidecars would have sent. Git's merge is run apart from it, for the truth.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from typing import NamedTuple

from connectors.git.history import merges
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.repository import git_in, worktrees
from connectors.git.work.commits import History
from podmate.tools.backtest.pairs import Pair
from schemas.errors import PodmateError
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.merge import foresee


class Result(NamedTuple):
    """`shared` is what a warning on every shared file name would have said. `error` says why there is no result."""

    pair: Pair
    predicted: frozenset[str] = frozenset()
    shared: frozenset[str] = frozenset()
    truth: frozenset[str] | None = None
    error: str | None = None


@dataclass
class Score:
    caught: int = 0
    false_alarms: int = 0
    missed: int = 0

    def add(self, said: frozenset[str], truth: frozenset[str]) -> None:
        self.caught += len(said & truth)
        self.false_alarms += len(said - truth)
        self.missed += len(truth - said)


def open_repository(path: Path) -> Git:
    """Any repository will do, bare or read-only. In a checkout, its top folder, where `.gitattributes` applies."""
    try:
        bare, *top = git_in(path).lines("rev-parse", "--is-bare-repository", "--show-cdup")
    except GitFailed as error:
        if path.is_dir() and "not a git repository" not in str(error):
            raise
        raise PodmateError(f"{path} is not a git repository: give the path of one.") from None
    if bare == "false" and not top:
        # In a checkout's own git folder, some gits refuse to read attributes.
        path = next(iter(worktrees(path.resolve())), path)
    return git_in(path / "".join(top))


def backtest(git: Git, pairs: Sequence[Pair], with_truth: bool) -> Iterator[Result]:
    """A result for each pair, in order."""
    pool = ThreadPoolExecutor((cpu_count() or 1) + 1)
    history = History(git)
    sandboxed = merges.sandbox(git) if with_truth else None
    try:
        yield from pool.map(lambda pair: _result(history, sandboxed, pair), pairs)
    finally:
        pool.shutdown(cancel_futures=True)


def scores(results: Sequence[Result]) -> dict[tuple[str, str], Score]:
    """By rule, and by whether a whole pair or each file is counted."""
    table = {(rule, unit): Score() for unit in ("pair", "file") for rule in ("Podmate", "Shared file name")}
    for result in results:
        if result.truth is not None:
            unscored = result.pair.left_vs_main | result.pair.undecided
            truth = result.truth - unscored
            for rule, said in (
                ("Podmate", result.predicted - unscored),
                ("Shared file name", result.shared - unscored),
            ):
                table[rule, "file"].add(said, truth)
                table[rule, "pair"].add(*(frozenset(["any"] if paths else []) for paths in (said, truth)))
    return table


def _result(history: History, sandboxed: Git | None, pair: Pair) -> Result:
    try:
        base = pair.base or (pair.left_base and pair.right_base) or history.merge_base(pair.left, pair.right)
        if base is None:
            return Result(pair, error="the two commits have no history in common here")
        ranges = (pair.left_base or base, pair.left), (pair.right_base or base, pair.right)
        changes, (left, right) = history.read_pair(*ranges)
        merging = history.settings.reported
        clashes = foresee(*(Footprint(side, start, merging) for side, (start, _) in zip(changes, ranges, strict=True)))
        truth = pair.conflicts
        # Between different bases, a plain merge would also count what the main branch did.
        if sandboxed and ranges[0][0] == ranges[1][0]:
            truth = frozenset(merges.real_conflicts(sandboxed, pair.left, pair.right))
    except GitFailed as error:
        return Result(pair, error=str(error))
    names = {_name(path) for path in left} & {_name(path) for path in right}
    predicted = frozenset(path for clash in clashes for path in clash.unmerged_paths)
    return Result(pair, predicted, frozenset(path for path in left | right if _name(path) in names), truth)


def _name(path: str) -> str:
    return path.rpartition("/")[2]
