"""The work that was lately set aside in a worktree: the unmerged branches that it has left, and its stashes.

Branches and stashes belong to the whole repository, so each is counted for the worktree that had its branch last. The
first worktree takes those that no reflog accounts for, as when an agent's worktree has been removed.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import time

from msgspec.structs import replace

from connectors.git.diff.listing import Source
from connectors.git.diff.report_limits import fitting
from connectors.git.plumbing import reflogs
from connectors.git.plumbing.operations import being_rebased
from connectors.git.plumbing.raw_diff import SHORT
from connectors.git.repo_settings import FILE_NAME, parse_config
from connectors.git.work.reader import Reader
from schemas.domain.sketches import Sketch
from schemas.domain.work import MAX_PARKED, Changes, Parked
from schemas.errors import PodmateError
from schemas.fields import MAX_BODY_BYTES

RECENT_SECONDS = 14 * 86_400
MAX_READ = 10
MAX_FILES = 300
MAX_BYTES = MAX_BODY_BYTES // 16 // MAX_PARKED

_STASHED_ON = re.compile(r"(?:WIP on|On) ([^ :]+):")


class Parking:
    """Remembers what it has read, which changes only when git moves something."""

    def __init__(self) -> None:
        self._known: dict[object, Parked | None] = {}

    def read(self, reader: Reader) -> tuple[Parked, ...]:
        """The local main branch first, and then the newest."""
        known = self._known
        refs = reader.common.refs
        found = []
        remote = hash(tuple(tip for ref, tip in refs.tips.items() if not ref.startswith("refs/heads/")))
        self._known = {}
        local = reader.local_main
        main = local and Source(local.name, local.tip, local.tip)
        local_main = local or (reader.checkout.is_local_main and reader.head)
        aside = sorted(set_aside(reader), key=lambda one: (one[1] == main, one[0], one[1].tree), reverse=True)
        for _, source in aside[:MAX_READ]:
            key = source, remote, reader.tip, local_main, reader.config, reader.personal
            self._known[key] = known[key] if key in known else _parked(reader, source)
            # A branch that the present one is built on is not set aside. But only main's own report shows a landing.
            if (parked := self._known[key]) and (
                parked.how == "stash" or source == main or source.head[:SHORT] not in reader.commits.ids
            ):
                found.append(parked)
        return tuple(found[:MAX_PARKED])


def set_aside(reader: Reader) -> Iterator[tuple[int, Source]]:
    git = reader.git
    location = reader.location
    since = time() - RECENT_SECONDS
    asked = "--format=%(refname)%00%(objectname)%00%(committerdate:unix)%00%(worktreepath)"
    listed = (line.split("\0") for line in git.lines("for-each-ref", asked, "refs/heads", "refs/stash"))
    refs = [[ref.removeprefix("refs/heads/"), *rest] for ref, *rest in listed if len(rest) == 3]
    out = {name for name, _, _, worktree in refs if worktree} | being_rebased(location.common_dir)
    if all(name in out for name, *_ in refs):
        return
    here = (
        "main-worktree/HEAD" if location.git_dir == location.common_dir else f"worktrees/{location.git_dir.name}/HEAD"
    )
    heads = (f"worktrees/{folder.name}/HEAD" for folder in location.common_dir.glob("worktrees/*"))
    left: dict[str, tuple[int, str]] = {}
    for step in reflogs.steps(git, "main-worktree/HEAD", *heads):
        if step.switch:
            left.setdefault(step.switch[0], (step.at, step.ref))

    def was_here(branch: str | None) -> bool:
        if branch in out:
            return branch == reader.branch
        return left.get(branch or "", (0, "main-worktree/HEAD"))[1] == here

    for name, commit, committed_at, worktree in refs:
        at = max(int(committed_at or 0), left.get(name, (0, ""))[0])
        if name == "refs/stash":
            for at, source in _stashes(reader):
                if at >= since and was_here(source.branch):
                    yield at, source
        elif not worktree and name != reader.branch and commit != reader.tip and at >= since and was_here(name):
            yield at, Source(name, commit, commit)


def reader_of(reader: Reader, source: Source, ignore: Iterable[tuple[str, ...]] = ()) -> Reader:
    """It also leaves out what either the worktree or the source ignores."""
    personal = reader.personal._replace(ignore=(*reader.personal.ignore, *ignore, *_own_ignores(reader, source)))
    return Reader(reader.location, reader.keyed, reader.checkout.repo, reader.common, personal, source)


def _stashes(reader: Reader) -> Iterator[tuple[int, Source]]:
    asked = ("--walk-reflogs", f"--max-count={MAX_READ}", "--format=%ct %H %P%x00%s")
    for line in reader.git.lines("log", *asked, "refs/stash", "--", ok=(0, 128)):
        ids, _, subject = line.partition("\0")
        if len(fields := ids.split()) >= 4:
            at, stash, head, _, *untracked = fields
            branch = on[1] if (on := _STASHED_ON.match(subject)) else None
            yield int(at), Source(branch, head, stash, next(iter(untracked), None))


def _parked(reader: Reader, source: Source) -> Parked | None:
    """None where nothing in it is unmerged work of one's own, or it cannot be read."""
    is_stash = source.tree != source.head
    try:
        other = reader_of(reader, source)
        checkout = other.checkout
        if not is_stash and len(checkout.foreign) == len(checkout.commits):
            return None
        wanted = {job.entry.path for job in other.outline()[0][:MAX_FILES]}
        work = other.work(lambda job: job.entry.path in wanted)
    except PodmateError:
        return None
    # What a stash has of its branch's commits is reported with the branch.
    files = fitting([file for file in work.changes.files if not (is_stash and file.commit)], MAX_BYTES)
    if all(file.status == "undone" for file in files):
        return None
    checkout = replace(checkout, fetched_at=None, notes=())
    carried = replace(work.carried, changes=_cut(work.carried.changes), main=_cut(work.carried.main))
    changes = Changes(files, work.changes.moved_dirs)
    # A stash's sketch would have its branch's commits in it.
    sketch = Sketch() if is_stash and checkout.commits else work.sketch
    return Parked("stash" if is_stash else "branch", checkout, changes, _cut(work.main), carried, sketch)


def _cut(changes: Changes) -> Changes:
    return Changes(fitting(changes.files, MAX_BYTES // 2), changes.moved_dirs)


def _own_ignores(reader: Reader, source: Source) -> Iterator[tuple[str, ...]]:
    """What was never reported while it was checked out is not reported now."""
    for commit in filter(None, (source.tree, source.untracked)):
        data = reader.git.run("cat-file", "blob", f"{commit}:{FILE_NAME}", ok=(0, 128))
        if patterns := parse_config(Path(FILE_NAME), data.__bytes__).ignore:
            yield patterns
