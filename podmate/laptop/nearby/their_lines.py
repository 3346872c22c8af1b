"""What each other party has done to one file, as hunks against the version that it has in common with ours."""

from functools import cache, partial
from pathlib import Path

from connectors.git.diff.hunks import make_hunks
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing import scratch_diff
from connectors.git.plumbing.command import Git
from connectors.nearby.findings import Neighbour
from connectors.nearby.pod_work import membership
from podmate.laptop.nearby.main_branch import MainBranch
from schemas.codec import decode
from schemas.domain.work import FileChange, Hunk

MAX_BYTES = 8 * 2**20


class Incomparable(Exception):
    pass


def on_main(main: MainBranch, path: str) -> list[Neighbour]:
    if (now := main.moved.get(path)) is None:
        return []
    status = "modified" if now == path else "renamed" if now else "deleted"
    return [Neighbour("", None, main.name, None, now or path, status, path if status == "renamed" else None, [], [])]


class TheirLines:
    """`folder` is Podmate's for the repository. Any method may raise `Incomparable`."""

    def __init__(self, folder: str, root: str, path: str) -> None:
        self.root = root
        self.path = path
        self.keyed = Keyed(bytes.fromhex(membership(folder).get("key", "")))
        self.git = Git(Path(root))
        self._blob = cache(partial(self.git.run, "cat-file", "blob", ok=(0, 128)))
        self._on_main: set[str] = set()

    def base(self, one: Neighbour, main: MainBranch) -> bytes:
        fork = main.base if _is_reported(one) else self._fork_from(one) if one.workspace else main.fork
        return self._blob(f"{fork}:{self.path}")

    def change(self, one: Neighbour, main: MainBranch, base: bytes) -> FileChange:
        return self._reported(one, base) if _is_reported(one) else self._read(one, main, base)

    def inherited(self, main: MainBranch, base: bytes) -> tuple[Hunk, ...]:
        """What our copy has from the main branch, beyond this base."""
        return self.hunks(base, self._blob(f"{main.base}:{self.path}")) if main.base else ()

    def merge_attribute(self, base: bytes) -> str:
        attributes = self.git.fields("check-attr", "-z", "merge", "filter", "--", self.path)
        filtered = attributes[5] not in ("unspecified", "unset")
        if b"\0" in base[:8000] or (filtered and self.is_configured(f"filter.{attributes[5]}.")):
            raise Incomparable
        return attributes[2]

    def _fork_from(self, one: Neighbour) -> str:
        head = one.pushed or Git(Path(one.workspace)).commit("HEAD")
        if not (fork := head and self.git.lines("merge-base", "HEAD", head, ok=(0, 1, 128))):
            raise Incomparable
        return fork[0]

    def _read(self, one: Neighbour, main: MainBranch, base: bytes) -> FileChange:
        """The main branch is judged first, and a worktree is not blamed for what it has from there."""
        text = None
        if one.workspace:
            text = (
                self._blob(f"{one.pushed}:{one.path}")
                if one.pushed
                else like(base, text_of(Path(one.workspace, one.path)))
            )
        hunks = self.hunks(base, self._blob(f"{main.tip}:{one.path}") if text is None else text)
        hunks = tuple(hunk for hunk in hunks if hunk.digest not in self._on_main)
        if text is None:
            self._on_main = {hunk.digest for hunk in hunks}
        return FileChange(one.path, "modified", hunks=hunks)

    def _reported(self, one: Neighbour, base: bytes) -> FileChange:
        """Without the hunks that we have too. It has a `base_digest` only where that differs from ours."""
        file = decode(one.change, FileChange) if one.change else None
        if file is None or file.form not in ("text", "union") or (file.status == "added") == bool(base):
            raise Incomparable
        blob = self.git.run("hash-object", "--stdin", stdin=base).decode().strip()
        other_base = file.base_digest if file.base_digest != self.keyed.blob(blob) else ""
        shared = self.hunks(base, self._blob(f"HEAD:{self.path}")) if file.since else ()
        hunks = tuple(hunk for hunk in file.hunks if all(hunk.digest != ours.digest for ours in shared))
        return FileChange(one.path, "modified", base_digest=other_base, hunks=hunks)

    def hunks(self, base: bytes, text: bytes, anchored: bool = False) -> tuple[Hunk, ...]:
        return make_hunks(None, base, text, scratch_diff.edits([(base, text)])[0], self.keyed, anchored)

    def is_configured(self, start: str) -> bool:
        return any(name.startswith(start) for name in self.git.fields("config", "-z", "--list", "--name-only"))


def _is_reported(one: Neighbour) -> bool:
    return bool(one.member and not one.pushed)


def text_of(file: Path) -> bytes:
    if not file.exists():
        return b""
    if not file.is_file() or file.stat().st_size > MAX_BYTES:
        raise Incomparable
    return file.read_bytes()


def like(base: bytes, text: bytes) -> bytes:
    """With the line ends that git stores, if it turns them into CRLF on the way out."""
    return text if b"\r\n" in base else text.replace(b"\r\n", b"\n")
