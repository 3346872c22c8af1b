"""The names that an open file has had. Others may still be changing it under those, and git's merge will follow."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.command import Git
from podmate.laptop.nearby.their_lines import Incomparable, text_of

MAX_CANDIDATES = 20
HISTORY_DAYS = 90


def former_names(root: str, base: str, path: str) -> tuple[str, ...]:
    """Newest first: its name at `base` if we have renamed it since, and those that it had on the main branch before.

    Git sees no rename from a name that is in use again.
    """
    if not base or not (name := path if _is_in(root, base, path) else _renamed_from(root, base, path)):
        return ()
    names = dict.fromkeys((name, *_names_before(root, base, name)))
    return tuple(one for one in names if one != path and not os.path.lexists(os.path.join(root, one)))


@lru_cache(1024)
def _is_in(root: str, commit: str, path: str) -> bool:
    return bool(Git(Path(root)).run("ls-tree", commit, "--", path, ok=(0, 128)))


@lru_cache(1024)
def _names_before(root: str, commit: str, path: str) -> tuple[str, ...]:
    walk = ("--follow", "--first-parent", f"--since={HISTORY_DAYS}.days", "--no-show-signature", "--format=")
    listing = ("--diff-filter=R", "--name-status", "-z")
    return tuple(Git(Path(root)).fields("log", *walk, *listing, commit, "--", path, ok=(0, 128))[1::3])


def _renamed_from(root: str, base: str, path: str) -> str | None:
    """Git's own search for renames would miss a file that has not been added, and would run the user's filters."""
    git = Git(Path(root))
    removed = git.fields("diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", base, ok=(0, 128))
    gone = {*removed, *git.fields("ls-files", "-z", "--deleted")}
    likeliest = sorted(gone, key=lambda one: (os.path.basename(one) != os.path.basename(path), one))[:MAX_CANDIDATES]
    with suppress(Incomparable):
        if likeliest and (text := text_of(Path(root, path))):
            old = {str(n): git.run("cat-file", "blob", f"{base}:{one}", ok=(0, 128)) for n, one in enumerate(likeliest)}
            return next((likeliest[int(n)] for n, _ in scratch_diff.similar(old, {"new": text}, MAX_CANDIDATES)), None)
    return None
