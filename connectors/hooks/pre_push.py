"""Adds Podmate to git's pre-push hook, beside whatever is there, and takes it out again.

A shell script gains one line, and so keeps the name, arguments and input that hook runners such as husky rely on.
Anything else is moved aside, and run after Podmate by a script of ours.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from connectors.git.plumbing.command import Git
from connectors.hooks import user_files
from connectors.hooks.install import command_line
from schemas.errors import PodmateError

_MARK = b"# added by podmate"
_OUR_LINE = re.compile(rb"(?m)^.* " + _MARK + rb"\r?\n")
_SHELL = re.compile(rb"#!.*[/ ](ba|da|z|k)?sh\b.*\n")
_HEADER = b"#!/bin/sh\n"
_ASIDE = ".before-podmate"
_RUN_ASIDE = b'if [ -x "$0%s" ]; then exec "$0%s" "$@"; fi\n' % (_ASIDE.encode(), _ASIDE.encode())


def hook_path(root: Path) -> Path:
    """Where git looks, which `core.hooksPath` may have moved."""
    folder = root / Git(root).lines("rev-parse", "--git-path", "hooks")[0]
    if folder.exists() and not folder.is_dir():
        raise PodmateError(f"Git's hooks are switched off here, since core.hooksPath is {folder}.")
    return folder / "pre-push"


def install(path: Path, program: Sequence[str]) -> bool:
    """False if it was there already."""
    # It must not read the list of refs, nor fail once Podmate has been removed.
    line = os.fsencode(command_line(program, "pre-push")) + b" </dev/null 2>/dev/null || true " + _MARK + b"\n"
    before = _script(path)
    aside = path.with_name(path.name + _ASIDE)
    if before is not None and line in before and os.access(path, os.X_OK):
        return False
    if before is not None and os.access(path, os.X_OK) and (first := _SHELL.match(before)):
        user_files.replace(path, first[0] + line + _OUR_LINE.sub(b"", before[first.end() :]), 0o755)
        return True
    if occupied := os.path.lexists(path):
        if os.path.lexists(aside):
            raise PodmateError(f"Both {path} and {aside.name} exist, so they were left as they are: remove one.")
        path.rename(aside)
    user_files.replace(path, _HEADER + line + _RUN_ASIDE * occupied, 0o755)
    return True


def is_installed(path: Path) -> bool:
    return bool(_OUR_LINE.search(_script(path) or b""))


def uninstall(path: Path) -> bool:
    """False if it was not there."""
    before = _script(path)
    aside = path.with_name(path.name + _ASIDE)
    if before is None or not _OUR_LINE.search(before):
        return False
    if (rest := _OUR_LINE.sub(b"", before)) not in (_HEADER, _HEADER + _RUN_ASIDE):
        user_files.replace(path, rest, 0o755)
    elif _RUN_ASIDE in before and os.path.lexists(aside):
        aside.replace(path)
    else:
        path.unlink()
    return True


def _script(path: Path) -> bytes | None:
    """None for a link too: its target is shared with others, or committed."""
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None
