"""What each other party has done to one file, as hunks against the version that it has in common with ours."""

from functools import cache, cached_property, partial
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
    """`folder` is Podmate's for the repository, and `former` are names that the file has had. Any method may raise
    `Incomparable`.
    """

    def __init__(self, folder: str, root: str, path: str, former: tuple[str, ...] = ()) -> None:
        self.root = root
        self.path = path
        self.former = former
        self.keyed = Keyed(bytes.fromhex(membership(folder).get("key", "")))
        self.git = Git(Path(root))
        self._blob = cache(partial(self.git.run, "cat-file", "blob", ok=(0, 128)))
        self._on_main: set[str] = set()

    def base(self, one: Neighbour, main: MainBranch) -> bytes:
        fork = self._fork(one, main)
        return self._blob(f"{fork}:{self.path}") if one.status == "added" else self._text_at(fork)

    def is_moved_apart(self, one: Neighbour, main: MainBranch) -> bool:
        """We have renamed the file, and they have deleted it or given it another name."""
        if not self.former or one.status not in ("deleted", "renamed") or one.path == self.path:
            return False
        return not any(self._blob(f"{commit}:{self.path}") for commit in (main.base, self._fork(one, main)))

    def is_at_fork(self, one: Neighbour, main: MainBranch) -> bool:
        return bool(self.git.run("ls-tree", self._fork(one, main), "--", self.path, ok=(0, 128)))

    def like(self, base: bytes, text: bytes) -> bytes:
        """With the line ends that git would store."""
        return text.replace(b"\r\n", b"\n") if b"\r\n" in text and b"\r\n" not in base and self.converts else text

    @cached_property
    def converts(self) -> bool:
        """Whether git stores this file's CRLF as LF. If not, a change of line ends is a change of every line."""
        text, crlf, eol = self.git.fields("check-attr", "-z", "text", "crlf", "eol", "--", self.path)[2::3]
        if (chosen := crlf if text == "unspecified" else text) != "unspecified" or eol in ("lf", "crlf"):
            return chosen != "unset"
        setting = self.git.lines("config", "--type=bool-or-str", "core.autocrlf", ok=(0, 1))
        return setting not in ([], ["false"])

    def change(self, one: Neighbour, main: MainBranch, base: bytes) -> FileChange:
        return self._reported(one, base) if _is_reported(one) else self._read(one, main, base)

    def inherited(self, main: MainBranch, base: bytes) -> tuple[Hunk, ...]:
        """What our copy has from the main branch, beyond this base."""
        return self.hunks(base, self._text_at(main.base)) if main.base else ()

    def merge_attribute(self, base: bytes) -> str:
        merge, driver, ident = self.git.fields("check-attr", "-z", "merge", "filter", "ident", "--", self.path)[2::3]
        filtered = driver not in ("unspecified", "unset") and self.is_configured(f"filter.{driver}.")
        if b"\0" in base[:8000] or filtered or (ident == "set" and b"$Id$" in base):
            raise Incomparable
        return merge

    def _text_at(self, commit: str) -> bytes:
        return next(filter(None, (self._blob(f"{commit}:{name}") for name in (self.path, *self.former))), b"")

    def _fork(self, one: Neighbour, main: MainBranch) -> str:
        return main.base if _is_reported(one) else self._fork_from(one) if one.workspace else main.fork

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
                else self.like(base, text_of(Path(one.workspace, one.path)))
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
        shared = self.hunks(base, self._text_at("HEAD")) if file.since else ()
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
