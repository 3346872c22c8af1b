"""Keeps an answer with the stamps of all that it came from. Those are taken first, so a save meanwhile voids it."""

import marshal
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from connectors.files.home import link_file, repository_folder, write_private
from connectors.files.main_worktree import REMEMBERED
from connectors.files.own_folder import home
from connectors.files.stamps import TICK_NS, CannotStamp, Stamps, stamp_of
from connectors.git.inputs.repository import Stamped, stamp_repository
from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.command import GitFailed
from connectors.pushed.fetching import STAMP
from podmate.laptop.answers.kept import Kept, path_for
from podmate.laptop.answers.question import LOADED_NS, Question
from podmate.laptop.comparing.expiry import next_change

if TYPE_CHECKING:
    from podmate.laptop.comparing.check import Checked
    from podmate.laptop.comparing.naming import Named
    from podmate.laptop.comparing.report import Report

MOST_FILES = 10_000
"""In all the worktrees and the git folder. Stamping more would be felt in every check that follows a save."""

MOST_ANSWERS = 50
_PACKAGES = ("podmate", "connectors", "streams", "schemas")
_COMMAND = str(Path(__file__).parents[2] / "cli" / "member" / "check.py")
"""A kept answer stands in for it, though `watch` never loads it."""


class Keeper:
    """Make it before anything is read."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._since = time.time()
        self._failures = GitFailed.count
        self._stamps = Stamps(MOST_FILES)
        self._stamped: Stamped | None = None
        with suppress(CannotStamp):
            stamped = stamp_repository(self._stamps, Path(question.folder))
            for path in _own_files(Path(home()).absolute(), Path(stamped.here.common_dir)):
                self._stamps.target(os.fsencode(path))
            # An answer must not become a file in a checkout.
            if not any(map(Path(home()).resolve().is_relative_to, stamped.roots)):
                self._stamped = stamped

    @property
    def can_keep(self) -> bool:
        return self._stamped is not None

    @property
    def has_git_failed(self) -> bool:
        return GitFailed.count != self._failures

    def keep(self, named: "Named", checked: "Checked", report: "Report") -> None:
        """Not if anything failed or could not be compared, which may pass by itself, as a full disk does."""
        if self.has_git_failed or not (report.is_complete and self._covers(named)):
            return
        with suppress(CannotStamp, OSError):
            self._stamp_deleted(checked)
            self._stamp_attributes(checked, named.checkouts.roots)
            for path in loaded_code():
                self._stamps.target(os.fsencode(path))
            if is_code_current():
                answer = report.code, report.lines.as_bytes()
                until = next_change(checked, report.fetched_at, self._since)
                kept: Kept = answer, self._since, until, self._stamps.packed(), checked.verdicts
                os.makedirs(home(), 0o700, exist_ok=True)
                write_private(file := Path(path_for(self._question)), marshal.dumps(kept))
                _drop_oldest(file.parent)

    def _covers(self, named: "Named") -> bool:
        """Whether git found the worktrees that were found without it."""
        roots, here, *_ = named.checkouts
        stamped = self._stamped
        return bool(stamped and here and (*map(str, here[:3]),) == stamped.here and {*roots} == {*stamped.roots})

    def _stamp_deleted(self, checked: "Checked") -> None:
        """Such a file may still be there, and be ignored. Its time then says whether the work is dormant."""
        for workspace in checked.workspaces:
            for file in workspace.work.changes.files:
                if file.status == "deleted":
                    self._stamps.entry(os.fsencode(os.path.join(workspace.id, file.path)))

    def _stamp_attributes(self, checked: "Checked", roots: Iterable[Path]) -> None:
        """A worktree may ignore a folder in which others have work, and git reads its attributes all the same."""
        works = [workspace.work for workspace in (*checked.workspaces, *checked.pushed)]
        files = (file for work in works for file in (*work.changes.files, *work.main.files))
        paths = {os.path.dirname(path) for file in files for path in (file.path, file.old_path) if path}
        folders = {folder for path in map(Path, paths) for folder in (path, *path.parents) if folder.name}
        for root, folder in product(roots, folders):
            self._stamps.afterwards(os.fsencode(root / folder), b".gitattributes", int(self._since * 1e9))


def loaded_code() -> list[str]:
    """Podmate's own modules, and the folder that changes whenever a dependency is installed."""
    modules = (module for name, module in sys.modules.copy().items() if name.partition(".")[0] in _PACKAGES)
    files = (getattr(module, "__file__", None) for module in modules)
    return [*filter(None, files), _COMMAND, str(Path(msgspec.__file__).parents[1])]


def is_code_current() -> bool:
    """Whether a new process would run the code that this one does."""
    return all((stamp := stamp_of(path)) and stamp[0] < LOADED_NS - TICK_NS for path in loaded_code())


def _own_files(own: Path, common_dir: Path) -> list[Path]:
    folder = repository_folder(own, common_dir)
    named = [own / "machine", link_file(own, common_dir), folder / STAMP, folder / REMEMBERED]
    return [*named, *PersonalFiles(own, common_dir).paths]


def _drop_oldest(folder: Path) -> None:
    if len(paths := [*folder.iterdir()]) > MOST_ANSWERS:
        for path in sorted(paths, key=os.path.getmtime)[:-MOST_ANSWERS]:
            path.unlink(missing_ok=True)
