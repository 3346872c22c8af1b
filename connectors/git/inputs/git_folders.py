"""The files in a git folder: refs and their logs, indexes, settings, and whatever an operation leaves there."""

import os
from contextlib import suppress

from connectors.files.places import Worktree
from connectors.files.stamps import Stamps

# No reading looks into these, and some are huge. A submodule's folder is reached from its checkout.
_UNREAD = (b"objects/", b"hooks/", b"modules/", b"lfs/", b"annex/", b"rr-cache/", b"fsmonitor--daemon/")


def stamp_git_folders(stamps: Stamps, tree: Worktree) -> None:
    """Those of the repository's other worktrees too."""
    for folder in (tree.common_dir, tree.git_dir):
        _stamp_all(stamps, os.fsencode(folder) + b"/", _UNREAD)
    _stamp_objects(stamps, os.fsencode(tree.common_dir) + b"/objects")


def _stamp_all(stamps: Stamps, folder: bytes, skipped: tuple[bytes, ...] = ()) -> None:
    for name in stamps.listing(folder):
        if not name.endswith(b"/"):
            stamps.target(folder + name)
        elif name not in skipped:
            _stamp_all(stamps, folder + name)


def _stamp_objects(stamps: Stamps, folder: bytes) -> None:
    """An object never changes. It only comes or goes, which its folder shows."""
    if not stamps.target(folder):
        return
    with suppress(FileNotFoundError):
        for name in os.listdir(folder):
            stamps.target(os.path.join(folder, name))
        stamps.target(alternates := folder + b"/info/alternates")
        with open(alternates, "rb") as file:
            for line in file.read().splitlines():
                _stamp_objects(stamps, os.path.realpath(os.path.join(folder, line)))
