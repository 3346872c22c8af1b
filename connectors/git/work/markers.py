"""The files as git would leave them, markers and all, if the other side landed and this work then merged that."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.sandbox import Draft, Merged, Sandbox
from connectors.git.work.reader import Reader
from connectors.git.work.shown import Shown
from connectors.git.work.snapshots import Snapshot, quoted
from schemas.domain.kinds import GitCause
from schemas.errors import PodmateError


class Marked(NamedTuple):
    """There is no `cause` where git merges it, and no `text` where it leaves no file of text."""

    cause: GitCause | None
    text: bytes | None


def with_markers(
    ours: Reader, theirs: Reader | Shown | None, paths: Collection[str], labels: tuple[str, str]
) -> dict[str, Marked]:
    """With no `theirs`, the other side is the main branch. `labels` name the two sides in the markers."""
    readers = [ours, theirs] if isinstance(theirs, Reader) else [ours]
    borrowed = [reader.sandbox().objects for reader in readers if reader.has_merged_base]
    sandbox = Sandbox([reader.location for reader in readers], ours.contents.settings, borrowed)
    sandbox.mark_conflicts_as(ours.common.settings.get("merge.conflictstyle", "merge"))
    drafts = [Snapshot(reader, paths).draft() for reader in readers]
    own, other = [*sandbox.commit([*drafts, *_drafts(ours, theirs)]), ours.tip or ours.base][:2]
    if theirs and ours.tip:
        landed = _merged(sandbox, ours.tip, other)
        # Where it cannot land, the two are merged as they are.
        if all(conflict.names.isdisjoint(paths) for conflict in landed.conflicts):
            (other,) = sandbox.commit([Draft([ours.tip, other], landed.tree)])
    merged = _merged(sandbox, own, other)
    found = {}
    with Objects(sandbox.git()) as objects:
        for path in paths:
            conflict = next((one for one in merged.conflicts if path in one.names), None)
            name = conflict.path if conflict else path
            content = objects.get(f"{merged.tree}:{name}") if conflict and "\n" not in name else None
            text = content.data if content and not content.binary else None
            for commit, label in zip((own, other), labels, strict=True):
                text = text and text.replace(commit.encode(), label.encode())
            found[path] = Marked(conflict.cause if conflict else None, text)
    return found


def _merged(sandbox: Sandbox, first: str, second: str) -> Merged:
    (merged,) = sandbox.merge([(first, second)])
    if merged is None:
        raise PodmateError("Git could not merge the two here: that needs git 2.39 or newer, and all their history.")
    return merged


def _drafts(ours: Reader, theirs: Reader | Shown | None) -> Iterator[Draft]:
    """A teammate's files go on top of the latest of their history that this clone has."""
    if isinstance(theirs, Shown):
        stdin = "".join(f"{commit}^{{commit}}\n" for commit in (*theirs.commits, theirs.base) if commit).encode()
        rows = (line.split() for line in ours.git.run("cat-file", "--batch-check", stdin=stdin).decode().splitlines())
        parent = next((row[0] for row in rows if row[1:2] == ["commit"]), ours.tip or ours.base)
        yield Draft([parent], None, _edits(theirs))


def _edits(theirs: Shown) -> Iterator[bytes]:
    for file in theirs.files:
        if not file.left_out:
            yield b"D %s\n" % quoted(file.old_path)
            if file.after is not None:
                yield b"M %s inline %s\ndata %d\n%s\n" % (
                    file.mode.encode(),
                    quoted(file.path),
                    len(file.after),
                    file.after,
                )
