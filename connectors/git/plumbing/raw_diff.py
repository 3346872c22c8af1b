"""Which files differ between two trees, as git's raw diff lists them."""

from collections.abc import Iterator
from typing import NamedTuple

from connectors.git.plumbing.command import Git, pathspec

SHORT = 12
"""How much of a commit's id is reported."""

SUBMODULE = "160000"
SYMLINK = "120000"
RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")


class Version(NamedTuple):
    """A file at one moment. `on_disk`: its content is in the worktree, and perhaps not in git's objects."""

    path: str
    mode: str
    blob: str
    on_disk: bool = False


class Entry(NamedTuple):
    old: Version | None
    new: Version | None

    @property
    def path(self) -> str:
        version = self.new or self.old
        assert version
        return version.path

    @property
    def paths(self) -> set[str]:
        return {version.path for version in self if version}

    @property
    def changes_place(self) -> bool:
        """Added, deleted or renamed."""
        return not (self.old and self.new and self.old.path == self.new.path)

    @property
    def unchanged(self) -> bool:
        return bool(self.old and self.new and self.old[:3] == self.new[:3]) or not (self.old or self.new)


def is_attributes_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitattributes"


def parse_entry(header: str, path: str) -> Entry:
    """Git gives zeros for the id of a worktree file that it has not hashed; that becomes an empty `blob`."""
    old_mode, new_mode, old_blob, new_blob, _ = header.lstrip(":").split(" ")
    return Entry(
        Version(path, old_mode, old_blob) if old_mode.strip("0") else None,
        Version(path, new_mode, new_blob if new_blob.strip("0") else "") if new_mode.strip("0") else None,
    )


def parse_entries(fields: list[str]) -> dict[str, Entry]:
    return {path: parse_entry(header, path) for header, path in zip(fields[::2], fields[1::2], strict=True)}


def between(git: Git, old: str, new: str) -> dict[str, Entry]:
    if old == new:
        return {}
    return parse_entries(git.fields("diff-tree", "-r", *RAW, "--ignore-submodules=none", old, new, "--"))


def in_tree(git: Git, tree: str, paths: set[str]) -> dict[str, Version]:
    found = {}
    for line in git.fields("ls-tree", "-r", "-z", tree, *pathspec(paths)):
        header, _, path = line.partition("\t")
        if path in paths:
            mode, _, blob = header.split()
            found[path] = Version(path, mode, blob)
    return found


def commit_entries(git: Git, commits: list[str], limit: list[str]) -> Iterator[tuple[str, Entry]]:
    """What each commit changed. A merge is compared with each of its parents."""
    if not commits:
        return
    arguments = ("diff-tree", "--stdin", "-r", "-m", "--root", *RAW, *limit)
    fields = iter(git.fields(*arguments, stdin="".join(f"{commit}\n" for commit in commits).encode()))
    commit = ""
    for field in fields:
        if field.startswith(":"):
            yield commit, parse_entry(field, next(fields))
        else:
            commit = field
