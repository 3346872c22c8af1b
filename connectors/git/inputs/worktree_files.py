"""The files and folders of a worktree that git does not ignore. A folder counts even while it is empty."""

import os
from pathlib import Path

from connectors.files.places import worktree_at
from connectors.files.stamps import CannotStamp, Stamps
from connectors.git.inputs.git_folders import stamp_git_folders
from connectors.git.plumbing.command import Git
from connectors.git.repo_settings import FILE_NAME

# These have their effect even where they are ignored themselves.
_SETTINGS = (b".gitignore", b".gitattributes", b".gitmodules")


class WorktreeFiles:
    """Make it once the git folder and the settings have their stamps, since it asks git what is tracked."""

    def __init__(self, root: Path, is_sparse: bool) -> None:
        self._top = os.path.join(os.fsencode(root), b"")
        self._git = Git(root, env={"GIT_LITERAL_PATHSPECS": "0"})
        if is_sparse:
            self._git.divert_writes()
        self._unseen = {*self._git.run("ls-files", "-z").split(b"\0")[:-1]}
        self._files = set[bytes]()
        self._folders: dict[bytes, dict[bytes, bool]] = {}
        self._tracked_folders = set[bytes]()
        for path in self._unseen:
            while (path := path.rpartition(b"/")[0]) and path not in self._tracked_folders:
                self._tracked_folders.add(path)

    def __len__(self) -> int:
        return len(self._unseen) + len(self._tracked_folders)

    def stamp(self, stamps: Stamps) -> None:
        """Git is asked about what is untracked, a level at a time, so that an ignored folder is never entered."""
        stamps.target(self._top + os.fsencode(FILE_NAME))
        if os.path.isfile(self._top + b".git"):
            stamps.target(self._top + b".git")
        untracked = self._enter(stamps, b"")
        while untracked:
            if len(untracked) > stamps.room:
                raise CannotStamp
            counted = self._not_ignored(untracked)
            untracked = [below for path in counted for below in self._take(stamps, path)]
        # They are missing, behind a link, or spelled otherwise on a file system that ignores case.
        for path in self._unseen:
            stamps.entry(self._top + path)

    def is_saved(self, changed: bytes) -> bool:
        """Whether it is one of the files, and not one that says how others are read."""
        return changed in self._files and os.path.basename(changed).lower() not in _SETTINGS

    def has_same_names(self, changed: bytes) -> bool:
        """Whether it is one of the folders, and holds what it did. So it does after a save by renaming."""
        return changed in self._folders and self._folders[changed] == _names_in(changed)

    def _enter(self, stamps: Stamps, folder: bytes) -> list[bytes]:
        """`folder` is empty, or ends in a slash. Returns what is untracked in it, and in its tracked folders."""
        stamps.entry(full := self._top + folder[:-1])
        self._folders[full] = _names_in(full)
        untracked = []
        for name, is_folder in self._folders[full].items():
            if name == b".git":
                continue
            path = folder + name
            if is_folder and path in self._tracked_folders:
                untracked += self._enter(stamps, path + b"/")
            elif path in self._unseen or name in _SETTINGS:
                self._unseen.discard(path)
                untracked += self._take(stamps, path + b"/" * is_folder)
            else:
                untracked.append(path + b"/" * is_folder)
        return untracked

    def _take(self, stamps: Stamps, path: bytes) -> list[bytes]:
        full = self._top + path.removesuffix(b"/")
        stamps.entry(full)
        if not path.endswith(b"/"):
            self._files.add(full)
            return []
        if os.path.lexists(full + b"/.git"):
            # A submodule, or another repository. Git looks only at whether it is one, and at its commits.
            stamps.target(full + b"/.git")
            if (inner := worktree_at(os.fsdecode(full))) is None or not os.path.isdir(f"{inner.common_dir}/objects"):
                raise CannotStamp
            stamp_git_folders(stamps, inner)
            return []
        return self._enter(stamps, path)

    def _not_ignored(self, paths: list[bytes]) -> list[bytes]:
        """A leading dot keeps a name from being read as magic. With its slash, a folder would match `folder/*`."""
        named = {b"./" + path.removesuffix(b"/"): path for path in paths}
        stdin = b"\0".join([*named, b""])
        ignored = {*self._git.run("check-ignore", "--no-index", "-z", "--stdin", stdin=stdin, ok=(0, 1)).split(b"\0")}
        return [path for name, path in named.items() if name not in ignored]


def _names_in(folder: bytes) -> dict[bytes, bool]:
    """With whether each is a folder."""
    with os.scandir(folder) as entries:
        return {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
