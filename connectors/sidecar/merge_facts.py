"""What git really did in a repository: where it stopped on a conflict, and which work has reached the main branch.

It is remembered in one file for all the worktrees, since one may be merged and removed while nothing watches. What
happened before a worktree was first seen is not looked for.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from time import time

from msgspec import Struct
from msgspec.structs import replace

from connectors.files.home import write_private
from connectors.git.history import stops
from connectors.git.history.stops import Met
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing import reflogs
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.plumbing.reflogs import ReflogEntry
from connectors.git.work.reader import Reader
from connectors.sidecar.landings import ENDED_SECONDS
from schemas.codec import decode, encode
from schemas.domain.work import MAX_FINISHED, MAX_STOPPED_PATHS, MAX_STOPS, Parked, Stop, Work
from schemas.errors import Undecodable

REPORTED_SECONDS = 3 * 86_400
"""Long enough for the report to get through, since only the latest is kept while offline."""

MAX_GAINED = 2_000


class _Piece(Struct, frozen=True):
    """Work as it was last seen, in the worktree at `root`, when the main branch was at `tip`."""

    root: str
    head: str
    tip: str
    has_commits: bool
    is_parked: bool
    gone_at: float | None = None
    made: tuple[str, ...] = ()


class _Worktree(Struct, frozen=True):
    """`steps` are the newest of HEAD's reflog. `under_way` is the id of the stop that git is in."""

    steps: tuple[str, ...] = ()
    stops: tuple[Stop, ...] = ()
    under_way: str | None = None


class _Memory(Struct, frozen=True):
    worktrees: dict[str, _Worktree] = {}
    pieces: dict[str, _Piece] = {}
    finished: dict[str, float] = {}


class MergeFacts:
    """`path` is where to remember. It is only read, unless `saves`. `is_foretold` knows of this laptop's own cards."""

    def __init__(
        self, path: Path | None = None, saves: bool = True, is_foretold: Callable[[str], bool] = lambda _: False
    ) -> None:
        self._path = path if saves else None
        self._is_foretold = is_foretold
        self._memory = _Memory()
        self._looked: dict[str, tuple[object, str, set[str]]] = {}
        with suppress(OSError, Undecodable):
            self._memory = decode(path.read_bytes(), _Memory) if path else self._memory

    def added(self, reader: Reader, work: Work, stamp: object) -> Work:
        """`stamp` changes whenever the index or HEAD does. A plain save starts no process here."""
        root = as_text(str(reader.location.root))
        lines: list[Work | Parked] = [*work.parked, work]
        present = {line.checkout.piece: line for line in lines if any(f.status != "undone" for f in line.changes.files)}
        last = self._looked.get(root)
        if last != (position := (stamp, work.checkout.tip, {*present})):
            with suppress(GitFailed):
                self._look(reader, root, present, has_moved=last is None or last[0] != stamp)
                self._looked[root] = position
        since = time() - REPORTED_SECONDS
        recent = (one for one in self._memory.worktrees.get(root, _Worktree()).stops if one.at.timestamp() > since)
        # The member may have made a path private since.
        shown = (replace(one, paths=_shown(reader, one.paths), foretold=_shown(reader, one.foretold)) for one in recent)
        finished = tuple(piece for piece, at in self._memory.finished.items() if at > since)
        return replace(work, stops=tuple(one for one in shown if one.paths), finished=finished)

    def _look(self, reader: Reader, root: str, present: dict[str, Work | Parked], has_moved: bool) -> None:
        before = self._memory
        known = before.worktrees.get(root)
        made = list[ReflogEntry]()
        found = list[Met]()
        if has_moved or known is None:
            steps = reflogs.steps_in(reader.git, reader.location, "HEAD")
            made = steps[: _count_new(steps, known.steps)] if known else []
            known = self._with_live(reader, replace(known or _Worktree(), steps=_names(steps[:3])), made)
            if any(step.made_it or "(finish)" in step.message for step in made):
                found += stops.finished_since(steps, len(made), reader.contents, reader.sandbox())
        pieces = {}
        finished = dict(before.finished)
        for name, piece in before.pieces.items():
            if piece.root != root and Path(piece.root).exists():
                pieces[name] = piece
            elif name not in present and time() - (piece.gone_at or time()) < ENDED_SECONDS:
                if piece.root == root and not (piece.is_parked or piece.gone_at):
                    own = takewhile(lambda step: not step.switch, reversed(made))
                    piece = replace(piece, made=tuple(step.commit for step in own if step.made_it)[-5:])
                if _has_landed(reader, name, piece, found):
                    finished[name] = time()
                elif all(other.partition(":")[2] != name.partition(":")[2] for other in present):
                    pieces[name] = replace(piece, gone_at=piece.gone_at or time(), tip=reader.tip or piece.tip)
        for name, line in present.items():
            checkout = line.checkout
            pieces[name] = _Piece(root, checkout.head, checkout.tip, bool(checkout.commits), isinstance(line, Parked))
            finished.pop(name, None)
        for met in found:
            known = self._with_stop(reader, known, met, resolved=True)
        worktrees = {path: one for path, one in before.worktrees.items() if Path(path).exists()} | {root: known}
        self._memory = _Memory(worktrees, pieces, dict([*finished.items()][-MAX_FINISHED:]))
        if self._path and self._memory != before:
            # Without it, a card at worst ends by what is left to see.
            with suppress(OSError):
                write_private(self._path, encode(self._memory))

    def _with_live(self, reader: Reader, known: _Worktree, made: list[ReflogEntry]) -> _Worktree:
        operation = reader.listing.operation
        met = stops.stopped_now(reader.git, reader.location, reader.head, operation)
        if known.under_way and not operation and not (met and _id(reader, met) == known.under_way):
            over = (
                replace(one, resolved=_was_resolved(reader, one, made)) if one.id == known.under_way else one
                for one in known.stops
            )
            known = replace(known, stops=tuple(over), under_way=None)
        return (
            replace(self._with_stop(reader, known, met, resolved=False), under_way=_id(reader, met)) if met else known
        )

    def _with_stop(self, reader: Reader, known: _Worktree, met: Met, resolved: bool) -> _Worktree:
        """A rebase stops again at each commit that conflicts."""
        id_ = _id(reader, met)
        commits = tuple(commit[:SHORT] for commit in met.commits if commit)
        at = datetime.fromtimestamp(int(min(max(met.at, 0), time())), UTC)
        stop = next((one for one in known.stops if one.id == id_), Stop(id_, met.operation, at, (), commits))
        new = [path for path in _shown(reader, met.paths) if path not in stop.paths][
            : MAX_STOPPED_PATHS - len(stop.paths)
        ]
        foretold = (*stop.foretold, *filter(self._is_foretold, new))
        stop = replace(stop, paths=(*stop.paths, *new), foretold=foretold, resolved=resolved)
        return replace(known, stops=(*(one for one in known.stops if one.id != id_), stop)[-MAX_STOPS:])


def _was_resolved(reader: Reader, stop: Stop, made: list[ReflogEntry]) -> bool:
    """A stash or a squash has no operation to finish. It was given up if it has left its files as they were."""
    if stop.commits[1:]:
        return stops.was_finished(stop.operation, made)
    changed = reader.git.fields("diff", "--name-only", "--no-renames", "-z", stop.commits[0], "--")
    return not {*stop.paths}.isdisjoint(map(as_text, changed))


def _has_landed(reader: Reader, name: str, piece: _Piece, found: list[Met]) -> bool:
    """As it was, rebased, squashed, or with commits that were never seen. Adds the conflicts on its way to `found`."""
    git = reader.git
    is_complete = reader.unmerged.is_on_target and name.partition(":")[2] == (reader.checkout.branch or "")
    if not (reader.tip and piece.tip) or reader.tip.startswith(piece.tip):
        return is_complete
    with suppress(GitFailed):
        gained = _log(git, reader.tip, "--not", piece.tip)
        head = next((commit for commit in gained if commit.startswith(piece.head)), None) if piece.has_commits else None
        if last := next((commit for commit in reversed(piece.made) if commit in gained), head):
            found += stops.in_merges(reader.contents, reader.sandbox(), stops.merges_that_landed(git, last, reader.tip))
            return True
        # A commit that was rebased or squashed keeps its author, date and subject.
        own = [*_log(git, "--no-merges", piece.head, "--not", piece.tip).items()] if piece.has_commits else []
        if own and own[0][1] in gained.values():
            copies = [commit for commit, who in gained.items() if who in {who for _, who in own}]
            if not piece.made and (onto := git.commit(f"{copies[-1]}^")):
                found += stops.in_copying(reader.contents, reader.sandbox(), own[0][0], onto)
            return True
    return is_complete


def _log(git: Git, *which: str) -> dict[str, str]:
    """By commit, newest first: its author, date and subject."""
    lines = git.lines("log", "--format=%H %at %ae %s", f"--max-count={MAX_GAINED}", *which, "--")
    return dict(line.partition(" ")[::2] for line in lines)


def _shown(reader: Reader, paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(as_text(path) for path in paths if not reader.config.ignores(path))


def _id(reader: Reader, met: Met) -> str:
    return reader.keyed("stop", *met.commits)


def _names(steps: list[ReflogEntry]) -> tuple[str, ...]:
    return tuple(f"{step.commit[:SHORT]} {step.at}" for step in steps)


def _count_new(steps: list[ReflogEntry], known: tuple[str, ...]) -> int:
    """None is, if the reflog has been cleared."""
    names = _names(steps)
    return next((place for place in range(len(names) + 1) if names[place : place + 3] == known), 0)
