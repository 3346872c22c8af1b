"""Whether git will conflict with an edit that has not been made yet, and so is in no report and in no worktree.

The file as the edit leaves it is compared with each party's by the pipeline's own rule for lines. Only the hunks that
the edit has a part in count: what conflicted before is not this edit's doing.
"""

from pathlib import Path

from connectors.git.plumbing import scratch_diff
from connectors.git.repo_settings import read_config
from connectors.hooks.edits import Rewrite
from connectors.nearby.findings import Neighbour
from podmate.laptop.nearby.main_branch import MainBranch
from podmate.laptop.nearby.their_lines import Incomparable, TheirLines, on_main, text_of
from schemas.domain.work import FileChange, spans
from streams.rules.prediction.lines import touching


def contested(
    folder: str, root: str, path: str, rewrite: Rewrite, is_before: bool, main: MainBranch, neighbours: list[Neighbour]
) -> list[Neighbour]:
    if read_config(Path(root)).is_quiet(path, generated=False) or Path(root, path).is_symlink():
        return neighbours
    edit = _Edit(folder, root, path, rewrite, is_before)
    found = []
    for one in (*on_main(main, path), *neighbours):
        try:
            judged = one if one.apart else edit.judged(one, main)
        except Incomparable:
            judged = one._replace(unknown=not one.conflict)
        if judged.workspace or judged.gravity:
            found.append(judged)
    return found


class _Edit(TheirLines):
    def __init__(self, folder: str, root: str, path: str, rewrite: Rewrite, is_before: bool) -> None:
        super().__init__(folder, root, path)
        self.rewrite = rewrite
        self.is_before = is_before

    def judged(self, one: Neighbour, main: MainBranch) -> Neighbour:
        base = self.base(one, main)
        before, after = self._texts(base)
        if before == after:
            return one
        if self.rewrite.deletes or one.status == "deleted":
            conflicts = self.rewrite.deletes != (one.status == "deleted") and bool(base) and after != base
            return one._replace(conflict=True, at=[]) if conflicts else one
        theirs = self.change(one, main, base)
        merge = self.merge_attribute(base)
        hunks = self.hunks(base, after, anchored=bool(theirs.base_digest))
        edited = scratch_diff.edits([(before, after)])[0] if before is not None else hunks
        own = (a for a in hunks if any(a.new_start <= b.new_end and b.new_start <= a.new_end for b in edited))
        ours = FileChange(self.path, "modified", hunks=tuple(own))
        met, theirs_met = (ours.hunks, theirs.hunks) if merge in ("unset", "binary") else touching(ours, theirs)
        if merge == "union" or not (met and theirs_met):
            return one
        return one._replace(
            conflict=True,
            unknown=False,
            at=[*map(list, spans(met))],
            lines=one.lines or [*map(list, spans(theirs_met))],
            driver=merge if self.is_configured(f"merge.{merge}.driver") else None,
        )

    def _texts(self, base: bytes) -> tuple[bytes | None, bytes]:
        """Once a tool has run, what it replaced is gone, and the whole file counts."""
        now = text_of(Path(self.root, self.path))
        text = now.decode(errors="surrogateescape").replace("\r\n", "\n")
        is_done = not self.is_before and all(one.new in text for one in self.rewrite.replacements)
        if is_done and self.rewrite.content in (None, text):
            return None, self.like(base, now)
        # An edit that will fail changes nothing.
        edited = self.rewrite.applied(text)
        after = now if edited is None else edited.encode(errors="surrogateescape")
        if edited is not None and b"\r\n" in now:
            after = after.replace(b"\n", b"\r\n")
        return self.like(base, now), self.like(base, after)
