"""Where git stopped on a conflict: as the index shows it now, and as the history shows it afterwards.

A conflict may be met and resolved between two looks, or while nothing watches. So each merge and rebase in the reflog
is made again in a sandbox, which also finds the conflicts that `-X theirs` or rerere settled.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Literal, NamedTuple

from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.operations import Operation
from connectors.git.plumbing.reflogs import ReflogEntry
from connectors.git.plumbing.repository import Location
from connectors.git.plumbing.sandbox import Draft, Merged, Sandbox

MAX_PICKS = 100
MAX_MERGES = 20

Kind = Literal["merge", "rebase", "cherry-pick"]


class Met(NamedTuple):
    """`commits` are where the operation began, and what it brought in."""

    operation: Kind
    commits: tuple[str, ...]
    paths: tuple[str, ...]
    at: float


def stopped_now(git: Git, location: Location, head: str | None, operation: Operation | None) -> Met | None:
    """With no operation, it is a stash or a squash that was being applied."""
    name = operation.name if operation else "merge"
    unmerged = [] if name == "revert" or not head else git.fields("ls-files", "-z", "--unmerged")
    if not (head and unmerged):
        return None
    paths = tuple(dict.fromkeys(entry.partition("\t")[2] for entry in unmerged))
    if name == "rebase":
        files = (location.git_dir / folder / "onto" for folder in ("rebase-merge", "rebase-apply"))
        onto = next((file.read_text().strip() for file in files if file.exists()), "")
        return Met("rebase", (head, onto), paths, time.time()) if onto and _brings_news(git, head, onto) else None
    if name == "cherry-pick":
        return Met("cherry-pick", (head, git.commit("CHERRY_PICK_HEAD") or ""), paths, time.time())
    return Met("merge", (head, (operation and git.commit("MERGE_HEAD")) or ""), paths, time.time())


def finished_since(steps: Sequence[ReflogEntry], count: int, contents: Contents, sandbox: Sandbox) -> Iterator[Met]:
    """Among the first `count` steps of HEAD's reflog, which is newest first."""
    merges = [step for step in steps[:count] if _is_a_merge(step)]
    yield from in_merges(contents, sandbox, [step.commit for step in merges[:MAX_MERGES]])
    for place, step in enumerate(steps[:count]):
        if _says(step, "finish"):
            made = [*takewhile(lambda one: not _says(one, "start"), steps[place:])]
            if len(around := steps[place + len(made) :]) > 1:
                with suppress(GitFailed):
                    yield from _in_rebase(contents, sandbox, around[1].commit, around[0], made)


def was_finished(operation: Kind, made: Sequence[ReflogEntry]) -> bool:
    """Rather than given up, by the steps since git was last seen stopped in it, newest first."""
    if operation == "rebase":
        ends = [step for step in made if _says(step, "finish") or _says(step, "abort")]
        return bool(ends) and _says(ends[-1], "finish")
    return bool(made) and made[-1].message.startswith(f"commit ({operation})")


def in_copying(contents: Contents, sandbox: Sandbox, head: str, onto: str) -> Iterator[Met]:
    """For a branch whose commits someone applied there, as a rebase or a squash does."""
    if paths := _conflicts(contents, sandbox.merge([(onto, head)])):
        yield Met("cherry-pick", (head, onto), paths, time.time())


def in_merges(contents: Contents, sandbox: Sandbox, commits: Sequence[str]) -> Iterator[Met]:
    rows = contents.git.lines("log", "--no-walk", "--merges", "--format=%ct %P", *commits, "--") if commits else []
    pairs = [(int(at), (first, second)) for at, first, second, *_ in map(str.split, rows)]
    for (at, parents), merged in zip(pairs, sandbox.merge([parents for _, parents in pairs]), strict=True):
        if paths := _conflicts(contents, [merged]):
            yield Met("merge", parents, paths, at)


def merges_that_landed(git: Git, head: str, tip: str) -> list[str]:
    """Those on the way from a branch's last commit into the main branch, whoever made them."""
    on_main = git.lines("rev-list", "--first-parent", "--parents", tip, "--not", head, "--")
    if not on_main or on_main[-1].split()[1:2] == [head]:
        return []
    first_parents = {line.split()[0] for line in on_main}
    merges = git.lines("rev-list", "--merges", "--ancestry-path", "--reverse", "--topo-order", f"{head}..{tip}", "--")
    beside = [*takewhile(lambda commit: commit not in first_parents, merges)]
    return merges[: len(beside) + 1][-MAX_MERGES:]


def _in_rebase(
    contents: Contents, sandbox: Sandbox, old: str, start: ReflogEntry, made: list[ReflogEntry]
) -> Iterator[Met]:
    """A rebased commit keeps its author and that date, and so is found again to be applied where its copy was."""
    git = contents.git
    new = [*dict.fromkeys(step.commit for step in made if step.commit != start.commit)][:MAX_PICKS]
    if not (new and _brings_news(git, old, start.commit)):
        return
    shown = "--format=%H %P%x00%at %ae%x00%s"
    originals = _rows(git.lines("log", "--reverse", "--no-merges", shown, old, "--not", start.commit, "--"))
    picks = []
    for (_, *onto), author, subject in _rows(git.lines("log", "--no-walk=unsorted", shown, *new[::-1], "--")):
        alike = [row for row in originals if row[1] == author and len(row[0]) == 2]
        if onto and (original := next((row for row in alike if row[2] == subject), next(iter(alike), None))):
            originals.remove(original)
            picks.append((original[0][1], onto[0], original[0][0]))
    if not picks:
        return
    trees = iter(git.lines("rev-parse", *(f"{commit}^{{tree}}" for pick in picks for commit in pick)))
    triples = [*zip(trees, trees, trees, strict=True)]
    bases = sandbox.commit([Draft([], base) for base, _, _ in triples])
    sides = sandbox.commit(
        [Draft([base], tree) for base, (_, *two) in zip(bases, triples, strict=True) for tree in two]
    )
    if paths := _conflicts(contents, sandbox.merge([*zip(sides[::2], sides[1::2], strict=True)])):
        yield Met("rebase", (old, start.commit), paths, start.at)


def _rows(lines: list[str]) -> list[tuple[list[str], str, str]]:
    fields = (line.split("\0") for line in lines)
    return [(row[0].split(), row[1], row[2]) for row in fields if len(row) == 3]


def _conflicts(contents: Contents, merges: Sequence[Merged | None]) -> tuple[str, ...]:
    """The sandbox has none of the user's merge drivers, which may have settled a file."""
    paths = [*dict.fromkeys(one.path for merged in merges if merged for one in merged.conflicts)]
    attributes = contents.attributes(paths)
    return tuple(
        path for path in paths if contents.settings.driver_for(attributes[path]) not in contents.settings.drivers
    )


def _brings_news(git: Git, head: str, onto: str) -> bool:
    """Reordering one's own commits meets no one else's work."""
    return bool(git.lines("rev-list", "--max-count=1", onto, "--not", head, "--"))


def _is_a_merge(step: ReflogEntry) -> bool:
    return step.message.startswith("commit (merge)") or (step.made_it and ": Merge made" in step.message)


def _says(step: ReflogEntry, stage: str) -> bool:
    action = step.message.partition(": ")[0]
    return action.startswith(("rebase", "pull")) and action.endswith(f"({stage})")
