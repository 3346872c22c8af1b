"""Finds the commit on the main branch that is most like a piece of work, among those since its base."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from connectors.git.diff.describe import Describer
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.plumbing import raw_diff
from connectors.git.plumbing.command import Git, pathspec
from connectors.git.plumbing.raw_diff import SHORT, Entry
from connectors.git.sketches.sketcher import Sketcher
from schemas.domain.sketches import Twin, as_bits, likeness
from schemas.fields import MAX_SPANS

MAX_COMMITS = 20
"""The newest that touch the work's files. A merge is one commit, with all that it brought."""


class MainCommit(NamedTuple):
    bits: int
    paths: frozenset[str]
    origin: str


def origins(git: Git, keyed: Keyed, revisions: Iterable[str], *asked: str) -> dict[str, str]:
    """For the commits that `git log` lists, a hash of what a cherry-pick keeps: the author, time and subject."""
    stdin = os.fsencode("".join(f"{revision}\n" for revision in revisions))
    fields = git.fields("log", "-z", "--stdin", "--encoding=UTF-8", "--format=%H %at %an %ae %s", *asked, stdin=stdin)
    listed = (one.partition(" ") for one in fields)
    return {commit: keyed("origin", rest) for commit, _, rest in listed}


class Twins:
    """`known` is by commit, and may outlast the reader."""

    def __init__(self, describer: Describer, base: str, tip: str) -> None:
        self.known: dict[str, MainCommit] = {}
        self._describer = describer
        self._range = tip, f"^{base}"
        self._listed: tuple[frozenset[str], dict[str, str]] = frozenset(), {}

    def of(self, bits: int, paths: frozenset[str], own: Collection[str], landed: Collection[str]) -> Twin | None:
        """`paths` are those that both have changed. A commit is the work's own if it has one of the `own` origins, or
        touches a file in which some of the work has `landed`.
        """
        if paths != self._listed[0]:
            asked = "--first-parent", "--no-follow", f"--max-count={MAX_COMMITS}", *pathspec(paths)
            self._listed = paths, origins(self._describer.contents.git, self._describer.keyed, self._range, *asked)
        commits = self._listed[1]
        self._read({commit: origin for commit, origin in commits.items() if commit not in self.known})
        for commit in self.known.keys() - commits.keys():
            del self.known[commit]
        others = {
            commit: likeness(bits, one.bits)
            for commit in commits
            if (one := self.known[commit]).paths & paths and one.origin not in own and one.paths.isdisjoint(landed)
        }
        best = max(others, key=lambda commit: others[commit].score(), default=None)
        if best is None or not others[best].is_alike:
            return None
        shared = sorted(map(as_text, self.known[best].paths & paths))
        return Twin(best[:SHORT], tuple(shared[:MAX_SPANS]), as_bits(self.known[best].bits))

    def _read(self, commits: dict[str, str]) -> None:
        sketcher = Sketcher(self._describer)
        changed = defaultdict[str, list[Entry]](list)
        git = self._describer.contents.git
        for commit, entry in raw_diff.commit_entries(git, [*commits], ["--diff-merges=first-parent"]):
            changed[commit].append(entry)
        counted = {commit: sketcher.counted(changed[commit]) for commit in commits}
        marks = sketcher.marks([entry for entries in counted.values() for entry in entries], {})
        for commit, entries in counted.items():
            paths = frozenset(entry.path for entry in entries if entry in marks)
            self.known[commit] = MainCommit(joined(marks.get(entry, 0) for entry in entries), paths, commits[commit])


def joined(marks: Iterable[int]) -> int:
    return reduce(or_, marks, 0)
