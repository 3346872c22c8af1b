"""`podmate backtest`: what Podmate would have said about a repository's history, beside what git really did.

Each pair is read and compared as `podmate check` does it, but without git's own merge, which is the truth here. So the
prediction has only what two sidecars would have sent.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from connectors.git.diff.listing import Source
from connectors.git.history import merges
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import Location, git_in, worktrees
from connectors.git.work.candidates import Candidates
from connectors.git.work.reader import Reader
from connectors.git.work.together import describe_together
from podmate.tools.backtest.pairs import Pair
from schemas.domain.collisions import Collision
from schemas.domain.sketches import Likeness
from schemas.domain.work import Repo
from schemas.errors import PodmateError
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import between
from streams.rules.prediction.duplicates import likeness_of
from streams.rules.prediction.workspace import Workspace

_KEYED = Keyed(b"history")
_REPO = Repo("history", (_KEYED("history"),))


class Result(NamedTuple):
    """`shared` is what a warning on every shared file name would have said. `error` says why there is no result."""

    pair: Pair
    predicted: frozenset[str] = frozenset()
    shared: frozenset[str] = frozenset()
    truth: frozenset[str] | None = None
    error: str | None = None
    breaks: tuple[Collision, ...] = ()
    duplicate: bool = False
    likeness: Likeness | None = None


@dataclass
class Score:
    caught: int = 0
    false_alarms: int = 0
    missed: int = 0

    def add(self, said: frozenset[str], truth: frozenset[str]) -> None:
        self.caught += len(said & truth)
        self.false_alarms += len(said - truth)
        self.missed += len(truth - said)


class _History:
    """May be used from several threads."""

    def __init__(self, git: Git) -> None:
        self.git = git
        asked = ("--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format")
        git_dir, common_dir, object_format = git.lines("rev-parse", *asked)
        self._location = Location(git.folder.resolve(), Path(git_dir).resolve(), Path(common_dir), object_format)
        self._common = Common.through(git)

    def read(self, left: Source, right: Source) -> tuple[list[Workspace], list[set[str]]]:
        """With all the paths that each side touched."""
        with Objects(self.git) as objects:
            readers = [Reader(self._location, _KEYED, _REPO, self._common, None, one, objects) for one in (left, right)]
            works, problems = describe_together(readers, Candidates(readers, None), True, map)
        if problems:
            raise problems[0]
        sides = [Workspace(name, name, work) for name, work in zip(("left", "right"), works.values(), strict=True)]
        return sides, [{*map(as_text, reader.listing.entries)} for reader in readers]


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
    history = _History(git)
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


def _result(history: _History, sandboxed: Git | None, pair: Pair) -> Result:
    try:
        base = pair.base or (pair.left_base and pair.right_base)
        forks = (base,) if base else merges.merge_bases(history.git, pair.left, pair.right)
        if not forks:
            return Result(pair, error="the two commits have no history in common here")
        ours, theirs = (
            Source(None, tip, tip, forks=(own,) if own else forks)
            for tip, own in ((pair.left, pair.left_base), (pair.right, pair.right_base))
        )
        (first, second), (left, right) = history.read(ours, theirs)
        collisions = between(first, second, Evidence())
        truth = pair.conflicts
        # Between different bases, a plain merge would also count what the main branch did.
        if sandboxed and ours.forks == theirs.forks:
            truth = frozenset(merges.real_conflicts(sandboxed, pair.left, pair.right))
        elif sandboxed and truth is None and pair.right_base:
            with_main, between_them = merges.conflicts_once_updated(sandboxed, pair.left, pair.right, pair.right_base)
            pair = replace(pair, left_vs_main=pair.left_vs_main | with_main)
            truth = frozenset(between_them - with_main)
    except GitFailed as error:
        return Result(pair, error=str(error))
    names = {_name(path) for path in left} & {_name(path) for path in right}
    predicted = frozenset(path for collision in collisions for path in unmerged_paths(collision))
    shared = frozenset(path for path in left | right if _name(path) in names)
    breaks = tuple(one for one in collisions if one.breaks)
    duplicate = any(one.alike for one in collisions)
    return Result(pair, predicted, shared, truth, None, breaks, duplicate, likeness_of(first, second))


def unmerged_paths(collision: Collision) -> tuple[str, ...]:
    """As git would list them."""
    if collision.cause == "rename_rename":
        return collision.path, *(side.path for side in collision.sides)
    return (collision.path,) if collision.conflict else ()


def _name(path: str) -> str:
    return path.rpartition("/")[2]
