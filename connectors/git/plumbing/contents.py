"""A file's bytes as git would store them, whether they are in its objects or only in the worktree."""

import hashlib
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from connectors.git.plumbing.command import Git
from connectors.git.plumbing.conversions import ATTRIBUTES, converts_lines, without_checkout_forms
from connectors.git.plumbing.merge_settings import MergeSettings
from connectors.git.plumbing.objects import MAX_TEXT_BYTES, MISSING, SNIFFED_BYTES, Content, Objects, sniffed
from connectors.git.plumbing.raw_diff import SUBMODULE, SYMLINK, Version

MAX_HASHED_BYTES = 64 * 2**20
MAX_MERGED_BYTES = 256 * 2**20
UNREADABLE = "unreadable"

_LFS = b"version https://git-lfs.github.com/spec/v1\n"


class Contents:
    """Holds a git process open while in use, so use it as a context manager around each read."""

    def __init__(
        self, git: Git, settings: MergeSettings, object_format: str = "sha1", objects: Objects | None = None
    ) -> None:
        self.git = git
        self.settings = settings
        self.object_format = object_format
        self._objects = objects or Objects(git)
        self._attributes: dict[str, dict[str, str]] = {}
        self._kept: dict[str, Content] = {}
        self.empty_blob = self._hashed(b"")[0]

    def __enter__(self) -> "Contents":
        self._objects.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._objects.__exit__()

    def attributes(self, paths: Iterable[str]) -> dict[str, dict[str, str]]:
        """The attributes that apply to each of these paths, and to any asked about before."""
        if new := [path for path in paths if path not in self._attributes]:
            self._attributes |= {path: {} for path in new}
            stdin = b"".join(os.fsencode(path) + b"\0" for path in new)
            fields = self.git.fields("check-attr", "-z", "--stdin", *ATTRIBUTES, stdin=stdin)
            for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
                if value != "unspecified" and (name != "filter" or value in self.settings.filters):
                    self._attributes[path][name] = value
        return self._attributes

    def get(self, version: Version) -> Content:
        if version.mode == SUBMODULE:
            return Content(None, binary=True)
        if version.blob in self._kept:
            return self._kept[version.blob]
        if not version.on_disk:
            return self._objects.get(version.blob)
        with suppress(OSError, UnicodeError, LookupError):
            for blob, content in self._readings(version.path, version.mode):
                if blob == version.blob:
                    return content
        # It was saved again just now, and that save will be reported too.
        return MISSING

    def whole(self, version: Version) -> bytes | None:
        """What `git add` would store of a worktree file, even a large one if git would merge it by lines."""
        content = self.get(version) if self.is_verified(version) else MISSING
        if not content.large or content.binary:
            return content.data
        with suppress(OSError, UnicodeError, LookupError):
            if (size := (self.git.folder / version.path).stat().st_size) <= MAX_MERGED_BYTES:
                texts = self._texts(version.path)
                # The id of a file this large was not made from all of it.
                is_it = (text for text in texts if size > MAX_HASHED_BYTES or self._hashed(text)[0] == version.blob)
                return [None, *is_it][-1]
        return None

    def is_verified(self, version: Version) -> bool:
        """False where the file could not be read, or a filter of the user's would have to be run on it."""
        if not version.on_disk:
            return True
        return (
            version.blob != UNREADABLE and self.attributes([version.path])[version.path].get("filter", "lfs") == "lfs"
        )

    def keep(self, path: str, mode: str, data: bytes) -> Version:
        """A version that is neither in the worktree nor in the repository."""
        blob, content = self._hashed(data)
        self._kept[blob] = content
        return Version(path, mode, blob)

    def identify(self, path: str, mode: str, base: Version | None) -> Version | None:
        """A worktree file with the blob id that `git add` would give it, found without running any filter."""
        try:
            readings = self._readings(path, mode, exact=base is not None)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except (OSError, UnicodeError, LookupError):
            return Version(path, mode, UNREADABLE, on_disk=True)
        blob, content = readings[-1]
        if len(readings) > 1 and base and self.attributes([path])[path].get("text", "auto") == "auto":
            # Left to choose, git keeps CRLF in a file that was committed with it.
            committed = self.get(base)
            blob, content = readings[0 if b"\r\n" in (committed.data or committed.start) else -1]
        if content.large or (content.data or b"").startswith(_LFS):
            self._kept[blob] = content
        return Version(path, mode, blob, on_disk=True)

    def _readings(self, path: str, mode: str, exact: bool = False) -> list[tuple[str, Content]]:
        """The file as it is, and then with LF line endings if git might convert them.

        `exact` hashes a file of any size in full, so that one that was only touched is not taken for changed.
        """
        full = self.git.folder / path
        if mode == SYMLINK and full.is_symlink():
            return [self._hashed(os.fsencode(os.readlink(full)))]
        status = full.lstat()
        if not stat.S_ISREG(status.st_mode):
            raise FileNotFoundError(path)
        attributes = self.attributes([path])[path]
        size = status.st_size
        whole = exact or status.st_size <= MAX_HASHED_BYTES
        is_lfs = attributes.get("filter") == "lfs"
        if size <= MAX_TEXT_BYTES and not is_lfs:
            return [*map(self._hashed, self._texts(path))]
        with full.open("rb") as file:
            start = file.read(SNIFFED_BYTES)
        # The cache must not answer for a small file: two saves can fall within one tick of the clock.
        times = status.st_mtime_ns, status.st_ctime_ns
        digest = partial(_digest if size > MAX_TEXT_BYTES else _digest.__wrapped__, full, size, times)
        if is_lfs and whole:
            is_stored_as_it_is = not start or start.startswith(_LFS)
            pointer = _LFS + f"oid sha256:{digest('sha256', b'', whole)}\nsize {size}\n".encode()
            return [self._hashed(start if is_stored_as_it_is else pointer)]
        has_crlf = b"\r\n" in start and converts_lines(start, attributes, self.settings)
        if (has_crlf or attributes.keys() & {"ident", "working-tree-encoding"}) and size <= MAX_HASHED_BYTES:
            return [(self._hashed(text)[0], Content.too_large(text)) for text in self._texts(path)]
        return [(digest(self.object_format, b"blob %d\0" % size, whole), Content.too_large(start))]

    def _texts(self, path: str) -> list[bytes]:
        attributes = self.attributes([path])[path]
        data = without_checkout_forms((self.git.folder / path).read_bytes(), attributes)
        if b"\r\n" in data and converts_lines(data, attributes, self.settings):
            return [data, data.replace(b"\r\n", b"\n")]
        return [data]

    def _hashed(self, data: bytes) -> tuple[str, Content]:
        return hashlib.new(self.object_format, b"blob %d\0%s" % (len(data), data)).hexdigest(), sniffed(data)


@lru_cache(maxsize=256)
def _digest(path: Path, size: int, _times: object, algorithm: str, header: bytes, whole: bool) -> str:
    """Unless `whole`, the id is not git's: it covers only the header and both ends."""
    with path.open("rb") as file:
        state = hashlib.new(algorithm, header + file.read(2**20))
        if not whole:
            file.seek(size - 2**20)
        while chunk := file.read(2**20):
            state.update(chunk)
    return state.hexdigest()


def mode_on_disk(path: Path, executable_counts: bool) -> str | None:
    """The mode that git would give an untracked file, or None for what it would not add."""
    try:
        mode = path.lstat().st_mode
    except OSError:
        return None
    if stat.S_ISREG(mode):
        return "100755" if executable_counts and mode & stat.S_IXUSR else "100644"
    return SYMLINK if stat.S_ISLNK(mode) else None
