"""Finds the default branch. A fetch never updates `origin/HEAD`, which may give a name that the remote has dropped."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from connectors.git.plumbing import reflogs
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.refs import Refs

MAIN_NAMES = ("main", "master", "trunk")
DEVELOP_NAMES = ("develop", "development")

_FETCHED = re.compile(r"^(\w+)\t(not-for-merge)?\tbranch '(\S+)' of ", re.M)


class Default(NamedTuple):
    """`is_gone`: the remote no longer has it, and which branch took its place cannot be told."""

    name: str | None
    is_gone: bool = False


def as_recorded(refs: Refs, config: dict[str, str]) -> str | None:
    """By the names alone, so with no process."""
    for names in (refs.remote_names(), refs.names("refs/heads/")):
        for name in (*refs.defaults, *MAIN_NAMES, "develop", config.get("init.defaultbranch")):
            if name in names:
                return name
    return None


def find_default(git: Git, refs: Refs, common_dir: Path, config: dict[str, str]) -> Default:
    remote = refs.remote_names()
    local = refs.names("refs/heads/")
    name = as_recorded(refs, config) or next((name for name in local if reflogs.founded(git, name)), None)
    if not remote:
        return Default(name or (local[0] if len(local) == 1 else None))
    if name not in remote:
        was_pruned = git.lines("symbolic-ref", "--quiet", f"refs/remotes/{refs.remotes[0]}/HEAD", ok=(0, 1, 128))
        heirs = _continuing(git, refs, name, remote) if name else remote
        return _heir(name, heirs or remote) if was_pruned else Default(name)
    assert name
    # Many remotes keep `master` where it was when they moved on to another name.
    heirs = [heir for heir in ("main", "trunk") if name == "master" and heir in remote]
    if heirs and (ahead := [one for one in _continuing(git, refs, name, heirs) if _tip(refs, one) != _tip(refs, name)]):
        return Default(ahead[0])
    fetched = _last_fetched(refs, common_dir, name)
    heirs = _continuing(git, refs, name, fetched) if fetched else []
    return _heir(name, heirs) if heirs else Default(name)


def _heir(name: str | None, heirs: Sequence[str]) -> Default:
    usual = [heir for heir in (*MAIN_NAMES, *DEVELOP_NAMES) if heir in heirs]
    return Default((usual or heirs)[0]) if usual or len(heirs) == 1 else Default(name, is_gone=True)


def _tip(refs: Refs, name: str) -> str:
    return refs.tips[refs.copies(name)[0]]


def _continuing(git: Git, refs: Refs, name: str, among: Sequence[str]) -> list[str]:
    """Those that have all of its commits."""
    asked = ("--format=%(refname)", "--contains", _tip(refs, name), "refs/remotes")
    holding = set(git.lines("for-each-ref", *asked))
    return [other for other in dict.fromkeys(among) if refs.copies(other)[0] in holding]


def _last_fetched(refs: Refs, common_dir: Path, name: str) -> list[str]:
    """The remote's branches at the last fetch, if that was of them all and did not find this one."""
    prefix = refs.copies(name)[0].removesuffix(name)
    text = ""
    with suppress(OSError, ValueError):
        files = [*common_dir.glob("FETCH_HEAD"), *common_dir.glob("worktrees/*/FETCH_HEAD")]
        text = os.fsdecode(max(files, key=lambda file: file.stat().st_mtime_ns).read_bytes())
    if f"branch '{name}' of " in text:
        return []
    found = [(other, unasked) for tip, unasked, other in _FETCHED.findall(text) if refs.tips.get(prefix + other) == tip]
    return [other for other, _ in found] if any(unasked for _, unasked in found) else []
