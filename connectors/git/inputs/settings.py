"""The files outside a repository from which git takes settings, attributes and patterns to ignore."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from connectors.files.stamps import CannotStamp, Stamps
from connectors.git.plumbing.command import Git

_NAMING_FILES = ("GIT_CONFIG", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE")


def stamp_settings(stamps: Stamps, roots: list[Path]) -> list[tuple[str, str]]:
    """Returns every setting that any of the worktrees has."""
    first = Git(roots[0])
    for path in _usual_files():
        _stamp(stamps, roots, path)
    found = _read(stamps, first, roots)
    if any(name.startswith(("extensions.worktreeconfig", "includeif.")) for name, _ in found):
        found += (setting for root in roots[1:] for setting in _read(stamps, Git(root), [root]))
    return found


def _read(stamps: Stamps, git: Git, roots: list[Path]) -> list[tuple[str, str]]:
    """Again for as long as it finds files of settings that had no stamp yet, since those may name others."""
    fields = git.fields("config", "-z", "--list", "--show-origin")
    found = []
    sources = set[str]()
    for origin, field in zip(fields[::2], fields[1::2], strict=True):
        name, _, value = field.partition("\n")
        found.append((name, value))
        source = origin.removeprefix("file:") if origin.startswith("file:") else ""
        if os.path.isabs(source):
            sources.add(source)
        if name.startswith(("include.", "includeif.")) and name.endswith(".path"):
            sources.add(os.path.join(os.path.dirname(source), _expanded(git, value)))
        elif name in ("core.excludesfile", "core.attributesfile") and value:
            _stamp(stamps, roots, _expanded(git, value))
    are_new = [_stamp(stamps, [git.folder], source) for source in sources]
    return _read(stamps, git, roots) if any(are_new) else found


def _stamp(stamps: Stamps, roots: list[Path], path: str) -> bool:
    """A relative path starts at each worktree."""
    are_new = [stamps.target(os.fsencode(os.path.join(root, path))) for root in roots]
    return any(are_new)


def _expanded(git: Git, path: str) -> str:
    if path.startswith("%(prefix)/"):
        return git.lines("-c", f"podmate.file={path}", "config", "--type=path", "podmate.file")[0]
    return os.path.expanduser(path)


def _usual_files() -> Iterator[str]:
    """Git lists only those that hold a setting."""
    yield from filter(None, map(os.environ.get, _NAMING_FILES))
    yield os.path.expanduser("~/.gitconfig")
    own = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    yield from (os.path.join(own, "git", name) for name in ("config", "attributes", "ignore"))
    yield from ("/etc/gitconfig", "/etc/gitattributes", *_system_files())


def _system_files() -> list[str]:
    """Their place was chosen when git was built. Every version tells it to an editor, or names the folder it lacks."""
    git = Git(Path("/"), env={"GIT_EDITOR": "echo"})
    git.env.pop("GIT_CONFIG_SYSTEM", None)
    git.env.pop("GIT_CONFIG", None)
    with git.start("config", "--system", "--edit", stderr=subprocess.STDOUT) as process:
        said = os.fsdecode(process.communicate()[0])
    if missing := re.fullmatch(r"fatal: Invalid path '(.*)': No such file or directory\n", said):
        return [missing[1]]
    if process.returncode or not os.path.isabs(path := said.removesuffix("\n")):
        raise CannotStamp
    return [path, os.path.join(os.path.dirname(path), "gitattributes")]
