"""A hook's check before `git commit`. It is told at every commit, whatever the session has heard before."""

import os
from contextlib import closing

from connectors.files.places import Worktree, folder_for, worktree_around
from connectors.hooks import messages
from connectors.hooks.calls import DIALECTS, Call
from connectors.nearby import told
from connectors.nearby.database import FILE_NAME
from connectors.nearby.findings import FileConflict
from connectors.nearby.store import Nearby

PATIENCE_SECONDS = 7
MAX_WORKTREES = 3

# No alias can replace one of git's own commands, so these need no asking.
_NO_ALIAS = """add am apply bisect blame branch cat-file checkout cherry-pick clean clone config describe diff fetch
grep init log ls-files ls-tree merge merge-base mv pull push rebase reflog remote reset restore rev-list rev-parse
revert rm show stash status submodule switch tag worktree"""


def commit_warning(call: Call, here: Worktree | None) -> str:
    folders = [one.folder for one in dict.fromkeys(call.git) if _commits(one.folder, one.command)]
    trees = [tree for folder in folders if (tree := worktree_around(os.path.realpath(folder)))]
    roots = [tree.root for tree in trees]
    if call.agent == "codex" and here and here in trees:
        # Codex does not tell a hook which folder it will run the command in.
        roots += _edited(call, here)
    if not roots:
        return ""
    import time
    from pathlib import Path

    from podmate.laptop.nearby.conflicts import standing

    roots = [*dict.fromkeys(roots)][:MAX_WORKTREES]
    deadline = time.monotonic() + PATIENCE_SECONDS
    found = []
    for root in roots:
        clashes, gaps, *_ = standing(Path(root), deadline - time.monotonic())
        loud = [clash for clash in clashes if not clash.quiet]
        if not DIALECTS[call.agent].takes_context_before and (tree := worktree_around(root)):
            loud = _held_over(call, tree, loud)
        found.append(messages.at_commit(os.path.basename(root), loud, gaps, messages.MAX_CHARACTERS // len(roots)))
    return "\n".join(dict.fromkeys(filter(None, found)))


def _held_over(call: Call, tree: Worktree, clashes: list[FileConflict]) -> list[FileConflict]:
    """For a model that hears only afterwards. By then, work that was committed on the main branch has landed."""
    name = f"commit {call.session} {tree.root}"
    with closing(Nearby(folder_for(tree))) as nearby:
        before = [FileConflict(**clash) for clash in nearby.memo(name).value or ()]
        nearby.keep_memos([(name, None, clashes if call.is_before else [])])
    return clashes if call.is_before else clashes or before


def _commits(folder: str, command: str) -> bool:
    if command == "commit" or command in _NO_ALIAS.split():
        return command == "commit"
    from contextlib import suppress
    from pathlib import Path

    from connectors.git.plumbing.command import Git
    from schemas.errors import PodmateError

    with suppress(PodmateError):
        return "commit" in " ".join(Git(Path(folder)).lines("config", f"alias.{command}", ok=(0, 1))).split()
    return False


def _edited(call: Call, here: Worktree) -> list[str]:
    if not os.path.exists(os.path.join(folder_for(here), FILE_NAME)):
        return []
    with closing(Nearby(folder_for(here))) as nearby:
        return [root for root in told.met(nearby, call.session, "edited") if os.path.exists(os.path.join(root, ".git"))]
