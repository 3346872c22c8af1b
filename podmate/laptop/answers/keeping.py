"""Keeps an answer with the stamps of all that it came from. Those are taken first, so a save meanwhile voids it."""

import marshal
import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from connectors.files.home import link_file, repository_folder, write_private
from connectors.files.main_worktree import REMEMBERED
from connectors.files.own_folder import home
from connectors.files.stamps import TICK_NS, CannotStamp, Stamp, Stamps, stamp_of, still_hold
from connectors.git.inputs.repository import Stamped, stamp_repository, stamp_saves
from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.command import GitFailed
from connectors.pushed.fetching import STAMP
from podmate.laptop.answers.kept import Kept, path_for
from podmate.laptop.answers.question import LOADED_NS, Question
from podmate.laptop.comparing.expiry import next_change
from schemas.domain.work import parents

if TYPE_CHECKING:
    from podmate.laptop.comparing.check import Checked
    from podmate.laptop.comparing.naming import Named
    from podmate.laptop.comparing.report import Output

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
        self._began = self._since = time.time()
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

    def resume(self, question: Question) -> dict[Path, set[str]] | None:
        """Goes on to a later question. Gives each worktree's saved files, or None if more than that has happened."""
        self._question = question
        self._since = time.time()
        self._failures = GitFailed.count
        earlier, self._stamped = self._stamped, None
        with suppress(CannotStamp):
            if earlier:
                self._stamped, saved = stamp_saves(self._stamps, earlier, Path(question.folder))
                return saved
        return None

    def is_undisturbed(self) -> bool:
        """Whether all is still as it was stamped, and so as it was read."""
        with suppress(CannotStamp):
            return still_hold(self._stamps.packed())
        return False

    def keep(self, named: "Named", checked: "Checked", output: "Output") -> bool:
        """Not if anything failed or could not be compared, which may pass by itself, as a full disk does."""
        if self.has_git_failed or not (output.is_complete and self._covers(named)):
            return False
        with suppress(CannotStamp, OSError):
            self._stamp_deleted(checked)
            self._stamp_attributes(checked, named.checkouts.roots)
            code = [*map(os.fsencode, loaded_code())]
            for path in code:
                self._stamps.target(path)
            if _are_as_loaded(map(self._stamps.of_target, code)):
                answer = output.code, output.lines.as_bytes()
                until = next_change(checked, output.fetched_at, self._since)
                kept: Kept = answer, self._since, until, self._stamps.packed(), checked.verdicts
                os.makedirs(home(), 0o700, exist_ok=True)
                # Replacing a file makes ext4 write the new one out at once.
                (file := Path(path_for(self._question))).unlink(missing_ok=True)
                write_private(file, marshal.dumps(kept))
                _drop_oldest(file.parent)
                return True
        return False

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
        paths = {path for file in files for path in (file.path, file.old_path) if path}
        for folder in {folder for path in paths for folder in parents(path)}:
            for root in roots:
                self._stamps.afterwards(os.fsencode(f"{root}/{folder}"), b".gitattributes", int(self._began * 1e9))


def loaded_code() -> list[str]:
    """Podmate's own modules, and the folder that changes whenever a dependency is installed."""
    modules = (module for name, module in sys.modules.copy().items() if name.partition(".")[0] in _PACKAGES)
    files = (getattr(module, "__file__", None) for module in modules)
    return [*filter(None, files), _COMMAND, str(Path(msgspec.__file__).parents[1])]


def is_code_current() -> bool:
    """Whether a new process would run the code that this one does."""
    return _are_as_loaded(map(stamp_of, loaded_code()))


def _are_as_loaded(stamps: Iterable[Stamp | None]) -> bool:
    return all(stamp and stamp[0] < LOADED_NS - TICK_NS for stamp in stamps)


def _own_files(own: Path, common_dir: Path) -> list[Path]:
    folder = repository_folder(own, common_dir)
    named = [own / "machine", link_file(own, common_dir), folder / STAMP, folder / REMEMBERED]
    return [*named, *PersonalFiles(own, common_dir).paths]


def _drop_oldest(folder: Path) -> None:
    if len(paths := [*folder.iterdir()]) > MOST_ANSWERS:
        for path in sorted(paths, key=os.path.getmtime)[:-MOST_ANSWERS]:
            path.unlink(missing_ok=True)
