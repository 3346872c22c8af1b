"""Git merges two moves of one submodule when one commit leads to the other."""

from contextlib import suppress
from pathlib import Path

from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.raw_diff import SUBMODULE, Version
from schemas.fields import MAX_COMMITS


def fast_forward(root: Path, old: Version | None, new: Version | None) -> list[str]:
    """The commits that lead from the old version to the new. None, unless the submodule is here to show them."""
    if old and new and old.mode == new.mode == SUBMODULE and (root / new.path / ".git").exists():
        with suppress(GitFailed):
            asked = ("--ancestry-path", f"--max-count={MAX_COMMITS}", f"{old.blob}..{new.blob}", "--")
            return Git(root / new.path).lines("rev-list", *asked)
    return []
