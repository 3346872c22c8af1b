"""A throw-away repository that borrows the user's objects, where git can really merge.

It has the user's attributes and merge settings, but no driver, filter, hook or remote. So nothing done in it can run a
program of theirs, fetch, or write to their repository.
"""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.merge_settings import MergeSettings
from connectors.git.plumbing.repository import Location
from schemas.domain.kinds import GitCause
from schemas.domain.merges import Unmerged

# By a word in the kind of conflict, which git promises not to change. The first that fits a path is its cause.
_CAUSES: dict[str, GitCause] = {
    "rename/rename": "rename_rename",
    "rename/delete": "rename_delete",
    "modify/delete": "modify_delete",
    "file/directory": "file_directory",
    "directory rename": "directory_rename",
    "distinct modes": "file_type",
    "submodule": "submodule",
    "collision": "both_added",
    "binary": "binary",
    "CONFLICT": "same_lines",
}


class Merged(NamedTuple):
    """`tree` holds git's markers where it conflicts."""

    tree: str
    conflicts: tuple[Unmerged, ...]


class Draft(NamedTuple):
    """A commit to make: `tree`, or else the first parent's, with these `git fast-import` commands applied."""

    parents: Sequence[str]
    tree: str | None = None
    edits: Iterable[bytes] = ()


class Sandbox:
    def __init__(self, locations: Sequence[Location], settings: MergeSettings, borrowed: Iterable[Path] = ()) -> None:
        """`borrowed` are the `objects` of other sandboxes."""
        self.folder = Path(tempfile.mkdtemp(prefix="podmate-"))
        weakref.finalize(self, rmtree, self.folder, ignore_errors=True)
        self.objects = self.folder / "objects"
        self.imported_bytes = 0
        repositories = dict.fromkeys(location.common_dir for location in locations)
        stores = [*(folder / "objects" for folder in repositories), *borrowed]
        (self.folder / "refs").mkdir()
        self._write("HEAD", b"ref: refs/heads/unborn\n")
        self._write("objects/info/alternates", b"".join(os.fsencode(store) + b"\n" for store in stores))
        if shallow := b"".join(_read(folder / "shallow") for folder in repositories):
            self._write("shallow", shallow)
        self.act_as(locations[0], settings)

    def act_as(self, checkout: Location, settings: MergeSettings) -> None:
        """From now on, merge as git would in that checkout."""
        self._root = checkout.root
        self._settings = settings
        self._write("config", _config(settings, checkout.object_format).encode())
        self._write("info/attributes", _read(checkout.common_dir / "info/attributes"))
        # Some gits' `merge-tree` reads no `core` setting, so these two go in the file that it reads by default.
        self._write("git/attributes", b"* text=auto\n" * settings.autocrlf + _read(_global_attributes(settings)))

    def mark_conflicts_as(self, style: str) -> None:
        """One of the values of `merge.conflictStyle`, until the next `act_as`."""
        if style in ("diff3", "zdiff3"):
            self._write("config", _read(self.folder / "config") + f"conflictStyle={style}\n".encode())

    def git(self) -> Git:
        env = {
            "GIT_DIR": str(self.folder),
            "GIT_WORK_TREE": str(self._root),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "XDG_CONFIG_HOME": str(self.folder),
        }
        return Git(self._root, env=env)

    def commit(self, drafts: Sequence[Draft]) -> list[str]:
        """The new commits' ids, which depend on nothing but the drafts."""
        if not drafts:
            return []
        with tempfile.TemporaryFile(dir=self.folder) as script:
            for mark, draft in enumerate(drafts, 1):
                script.writelines(_commands(mark, draft))
            self.imported_bytes += script.tell()
            script.seek(0)
            return self.git().run("fast-import", "--quiet", "--force", stdin=script).decode().split()

    def merge(self, pairs: Sequence[tuple[str, str]]) -> list[Merged | None]:
        """Each second commit into the first. None where git cannot: it is older than 2.39, or lacks an object."""
        # When it renormalizes, one process keeps the attributes that it found in an earlier merge.
        if len(pairs) > 1 and self._settings.renormalize:
            return [merged for pair in pairs for merged in self.merge([pair])]
        options = [f"-Xdiff-algorithm={self._settings.algorithm}"] * (self._settings.algorithm != "histogram")
        stdin = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
        try:
            fields = iter(self.git().fields("merge-tree", "--stdin", *options, stdin=stdin) if pairs else ())
        except GitFailed:
            return [merged for pair in pairs for merged in self.merge([pair])] if pairs[1:] else [None]
        return [_merged(fields, pair) for pair in pairs]

    def _write(self, name: str, data: bytes) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(data)


def _config(settings: MergeSettings, object_format: str) -> str:
    # The user's own default driver is left out like any other.
    default = settings.default_driver if settings.default_driver in ("binary", "union") else "text"
    return (
        f"[core]\nrepositoryFormatVersion=1\ncompression=0\nfsync=none\n[extensions]\nobjectFormat={object_format}\n"
        f"[fastimport]\nunpackLimit=0\n[merge]\nrenames={settings.renames}\nrenameLimit={settings.rename_limit}\n"
        f"directoryRenames={settings.directory_renames}\nrenormalize={settings.renormalize}\ndefault={default}\n"
    )


def _global_attributes(settings: MergeSettings) -> Path:
    usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "attributes")
    return Path(os.path.expanduser(settings.attributes_file or usual))


def _read(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""


def _commands(mark: int, draft: Draft) -> Iterator[bytes]:
    yield b"reset refs/heads/draft\ncommit refs/heads/draft\nmark :%d\n" % mark
    # Git looks for merge bases from the newest commit down. Behind an old date, it would walk the whole history first.
    yield b"committer Podmate <> 4000000000 +0000\ndata 0\n"
    for place, parent in enumerate(dict.fromkeys(draft.parents)):
        yield f"{'merge' if place else 'from'} {parent}\n".encode()
    if draft.tree:
        yield f'M 040000 {draft.tree} ""\n'.encode()
    yield from draft.edits
    yield b"\nget-mark :%d\n" % mark


def _merged(fields: Iterator[str], pair: tuple[str, str]) -> Merged:
    def name(path: str) -> str:
        """Git moves a file aside to `name~commit` when something else has its name."""
        return as_text(path.removesuffix(f"~{pair[0]}").removesuffix(f"~{pair[1]}"))

    is_clean = next(fields) == "1"
    tree = next(fields)
    stages = [field.split(" ", 2)[2].partition("\t") for field in takewhile(bool, fields)]
    in_base = {name(path) for stage, _, path in stages if stage == "1"}
    told = []
    # Some gits print advice on submodules where the list ends.
    for count in () if is_clean else takewhile(str.isdecimal, fields):
        *paths, kind, _ = (next(fields) for _ in range(int(count) + 2))
        told.append((kind, [*map(name, paths)]))
    found: dict[str, Unmerged] = {}
    for word, cause in _CAUSES.items():
        for kind, paths in told:
            if kind.startswith("CONFLICT") and word in kind:
                is_new = cause in ("same_lines", "binary") and paths[0] not in in_base
                found.setdefault(paths[0], Unmerged(paths[0], "both_added" if is_new else cause, frozenset(paths)))
    return Merged(tree, tuple(found.values()))
