"""What sets a changed file apart in its repository: its rarer imports, and how much of its path is needed to name it.

The server sees only changed files, so it could tell neither by itself. Both are worked out once for each base commit.
"""

import re
from collections import Counter, defaultdict
from itertools import takewhile

from msgspec.structs import replace

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.raw_diff import Version
from connectors.git.syntax.imports import extension_of, imports
from connectors.git.syntax.symbols import definitions
from schemas.domain.work import REGULAR, FileChange
from schemas.fields import MAX_SYMBOLS

SAMPLED_FILES = 60
UBIQUITOUS_SHARE = 0.3
UBIQUITOUS_FILES = 5
MAX_IMPORTS = 12
BUCKETS = 2_048


class Distinctive:
    def __init__(self, git: Git, base: str) -> None:
        self.base = base
        self._ubiquitous: dict[str, set[str]] = {}
        try:
            paths = git.fields("ls-tree", "-r", "-z", "--name-only", base)
            self._known = True
        except GitFailed:
            # A partial clone may lack the trees.
            paths = []
            self._known = False
        by_extension = defaultdict(list)
        by_name = defaultdict(list)
        for path in paths:
            by_name[_bucket(path)].append(path)
            by_extension[extension_of(path)].append(path)
        # A list for each name would take ten times the memory.
        self._by_name = {bucket: "\0".join(some) for bucket, some in by_name.items()}
        self._samples = {kind: some[:: len(some) // SAMPLED_FILES + 1] for kind, some in by_extension.items()}
        self._packages = {
            path.removeprefix("src/").partition("/")[0] for path in paths if "/" in path.removeprefix("src/")
        }

    def placed(self, file: FileChange, path: str, source: bytes | None, contents: Contents) -> FileChange:
        """`path` is as git has it, and `source` is the file's text if that was read."""
        found = imports(path, source or b"")
        common = self._common(path, contents) if found else set()
        rare = [name for name in found if name not in common and re.split(r"[./\\]", name)[0] not in self._packages]
        added = definitions(path, source) if source and file.status == "added" else []
        return replace(
            file,
            imports=tuple(rare[:MAX_IMPORTS]),
            defines=tuple(dict.fromkeys(as_text(one.name[-200:]) for one in added))[:MAX_SYMBOLS],
            depth=self._depth(path, file.old_path) if self._known else 0,
        )

    def _depth(self, path: str, old_path: str | None) -> int:
        parts = path.casefold().split("/")[::-1]
        namesakes = [
            other for other in self._by_name.get(_bucket(path), "").split("\0") if other not in (path, old_path)
        ]
        ends = (zip(parts, other.casefold().split("/")[::-1], strict=False) for other in namesakes)
        return 1 + max((len([*takewhile(lambda pair: pair[0] == pair[1], end)]) for end in ends), default=0)

    def _common(self, path: str, contents: Contents) -> set[str]:
        """The imports of many files of this one's language."""
        kind = extension_of(path) or ""
        if kind not in self._ubiquitous:
            sampled = []
            for other in self._samples.get(kind, ()):
                # One missing file means a partial clone, which would lack the others too.
                if (
                    "\n" not in other
                    and not (content := contents.get(Version(other, REGULAR, f"{self.base}:{other}"))).large
                ):
                    if content.data is None:
                        break
                    sampled.append(imports(other, content.data))
            least = max(UBIQUITOUS_FILES, UBIQUITOUS_SHARE * len(sampled))
            counts = Counter(name for names in sampled for name in names)
            self._ubiquitous[kind] = {name for name, count in counts.items() if count >= least}
        return self._ubiquitous[kind]


def _bucket(path: str) -> int:
    """The same for all files of one name."""
    return hash(path.rpartition("/")[2].casefold()) % BUCKETS
