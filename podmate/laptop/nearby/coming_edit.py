"""Whether git will conflict with an edit that has not been made yet, and so is in no report and in no worktree.

The file as the edit leaves it is compared with each party's by the pipeline's own rule for lines. Only the hunks that
the edit has a part in count: what conflicted before is not this edit's doing.
"""

from functools import cache, partial
from pathlib import Path

from connectors.git.diff.hunks import make_hunks
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.command import Git
from connectors.git.repo_settings import read_config
from connectors.hooks.edits import Rewrite
from connectors.nearby.findings import Neighbour
from connectors.nearby.pod_work import membership
from podmate.laptop.nearby.main_branch import MainBranch
from schemas.codec import decode
from schemas.domain.work import FileChange, Hunk, spans
from streams.rules.prediction.lines import touching

MAX_BYTES = 8 * 2**20


class _Incomparable(Exception):
    pass


def contested(
    folder: str, root: str, path: str, rewrite: Rewrite, is_before: bool, main: MainBranch, neighbours: list[Neighbour]
) -> list[Neighbour]:
    if read_config(Path(root)).is_quiet(path, generated=False) or Path(root, path).is_symlink():
        return neighbours
    edit = _Edit(root, path, rewrite, is_before, Keyed(bytes.fromhex(membership(folder).get("key", ""))))
    found = []
    for one in (*_on_main(main, path), *neighbours):
        try:
            judged = one if one.apart else edit.judged(one, main)
        except _Incomparable:
            judged = one._replace(unknown=not one.conflict)
        if judged.workspace or judged.gravity:
            found.append(judged)
    return found


def _on_main(main: MainBranch, path: str) -> list[Neighbour]:
    if (now := main.moved.get(path)) is None:
        return []
    status = "modified" if now == path else "renamed" if now else "deleted"
    return [Neighbour("", None, main.name, None, now or path, status, path if status == "renamed" else None, [], [])]


class _Edit:
    def __init__(self, root: str, path: str, rewrite: Rewrite, is_before: bool, keyed: Keyed) -> None:
        self.root = root
        self.path = path
        self.rewrite = rewrite
        self.is_before = is_before
        self.keyed = keyed
        self.git = Git(Path(root))
        self._blob = cache(partial(self.git.run, "cat-file", "blob", ok=(0, 128)))
        self._on_main: set[str] = set()

    def judged(self, one: Neighbour, main: MainBranch) -> Neighbour:
        is_reported = one.member and not one.pushed
        fork = main.base if is_reported else self._fork_from(one) if one.workspace else main.fork
        base = self._blob(f"{fork}:{self.path}")
        before, after = self._texts(base)
        if before == after:
            return one
        if self.rewrite.deletes or one.status == "deleted":
            conflicts = self.rewrite.deletes != (one.status == "deleted") and bool(base) and after != base
            return one._replace(conflict=True, at=[]) if conflicts else one
        theirs = self._reported(one, base) if is_reported else self._read(one, main, base)
        attributes = self.git.fields("check-attr", "-z", "merge", "filter", "--", self.path)
        merge = attributes[2]
        filtered = attributes[5] not in ("unspecified", "unset")
        if b"\0" in base[:8000] or (filtered and self._is_configured(f"filter.{attributes[5]}.")):
            raise _Incomparable
        hunks = self._hunks(base, after, anchored=bool(theirs.base_digest))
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
            driver=merge if self._is_configured(f"merge.{merge}.driver") else None,
        )

    def _texts(self, base: bytes) -> tuple[bytes | None, bytes]:
        """Once a tool has run, what it replaced is gone, and the whole file counts."""
        now = _text_of(Path(self.root, self.path))
        text = now.decode(errors="surrogateescape").replace("\r\n", "\n")
        is_done = not self.is_before and all(one.new in text for one in self.rewrite.replacements)
        if is_done and self.rewrite.content in (None, text):
            return None, _like(base, now)
        # An edit that will fail changes nothing.
        edited = self.rewrite.applied(text)
        after = now if edited is None else edited.encode(errors="surrogateescape")
        if edited is not None and b"\r\n" in now:
            after = after.replace(b"\n", b"\r\n")
        return _like(base, now), _like(base, after)

    def _fork_from(self, one: Neighbour) -> str:
        head = one.pushed or Git(Path(one.workspace)).commit("HEAD")
        if not (fork := head and self.git.lines("merge-base", "HEAD", head, ok=(0, 1, 128))):
            raise _Incomparable
        return fork[0]

    def _read(self, one: Neighbour, main: MainBranch, base: bytes) -> FileChange:
        """The main branch is judged first, and a worktree is not blamed for what it has from there."""
        text = None
        if one.workspace:
            text = (
                self._blob(f"{one.pushed}:{one.path}")
                if one.pushed
                else _like(base, _text_of(Path(one.workspace, one.path)))
            )
        hunks = self._hunks(base, self._blob(f"{main.tip}:{one.path}") if text is None else text)
        hunks = tuple(hunk for hunk in hunks if hunk.digest not in self._on_main)
        if text is None:
            self._on_main = {hunk.digest for hunk in hunks}
        return FileChange(one.path, "modified", hunks=hunks)

    def _reported(self, one: Neighbour, base: bytes) -> FileChange:
        """Without the hunks that we have too. It has a `base_digest` only where that differs from ours."""
        file = decode(one.change, FileChange) if one.change else None
        if file is None or file.form not in ("text", "union") or (file.status == "added") == bool(base):
            raise _Incomparable
        blob = self.git.run("hash-object", "--stdin", stdin=base).decode().strip()
        other_base = file.base_digest if file.base_digest != self.keyed.blob(blob) else ""
        shared = self._hunks(base, self._blob(f"HEAD:{self.path}")) if file.since else ()
        hunks = tuple(hunk for hunk in file.hunks if all(hunk.digest != ours.digest for ours in shared))
        return FileChange(one.path, "modified", base_digest=other_base, hunks=hunks)

    def _hunks(self, base: bytes, text: bytes, anchored: bool = False) -> tuple[Hunk, ...]:
        return make_hunks(None, base, text, scratch_diff.edits([(base, text)])[0], self.keyed, anchored)

    def _is_configured(self, start: str) -> bool:
        return any(name.startswith(start) for name in self.git.fields("config", "-z", "--list", "--name-only"))


def _text_of(file: Path) -> bytes:
    if not file.exists():
        return b""
    if not file.is_file() or file.stat().st_size > MAX_BYTES:
        raise _Incomparable
    return file.read_bytes()


def _like(base: bytes, text: bytes) -> bytes:
    """With the line ends that git stores, if it turns them into CRLF on the way out."""
    return text if b"\r\n" in base else text.replace(b"\r\n", b"\n")
