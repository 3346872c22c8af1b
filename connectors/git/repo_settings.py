"""`.podmate.toml`: a repository's long-lived branches, quiet and unreported paths, and whether hooks deny edits."""

import os
import re
from collections.abc import Callable
from functools import cache
from locale import getencoding
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from schemas.errors import PodmateError
from schemas.text import lines_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FILE_NAME = ".podmate.toml"
KEYS = ("branches", "quiet", "ignore", "deny_edits")

# Conflicts in these are routine, and mechanical to resolve. Each is matched against the end of a path.
_QUIET_NAMES = (
    # Lock files
    r"[^/]*\.(lock|lockb|lockfile)|[^/]*[-.]lock\.(json|yaml|hcl)|npm-shrinkwrap\.json|go(\.work)?\.sum",
    r"package\.resolved|pylock\.toml",
    # Generated files
    r"[^/]*\.(min\.(js|css)|(js|css)\.map|pyc|snap|pb\.(go|cc|h)|g\.dart)",
    r"[^/]*[._]generated\.[^/]*|[^/]*_pb2(_grpc)?\.pyi?",
    r"(__generated__|node_modules)/(?s:.*)",
    # Changelogs and author lists, but not `history.py` or a folder called `news`
    r"(change[-_]?log([-_]v?\d[\d.x]*)?|changes|history|news|release[-_]?notes|authors|contributors|thanks|credits)"
    r"(\.(md|markdown|rst|txt|adoc|rdoc))?|\.mailmap",
)
_QUIET = re.compile(f"(?:^|/)(?:{'|'.join(_QUIET_NAMES)})$", re.IGNORECASE)


class RepoConfig(NamedTuple):
    branches: tuple[str, ...] = ()
    quiet: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    deny_edits: bool = False
    private: tuple[tuple[str, ...], ...] = ()
    """A member's own lists, which never come from the repository's file."""

    def ignores(self, path: str) -> bool:
        if not (self.ignore or self.private):
            return False
        # A name that is not UTF-8 is kept back if it matches as its owner's locale shows it.
        return any(map(self._hides, {path, os.fsencode(path).decode(getencoding(), "replace")}))

    def _hides(self, path: str) -> bool:
        path = normalize("NFC", path)
        # A private path is kept back in any case of its letters, since the file system may not tell them apart.
        return _spec(self.ignore).match_file(path) or any(
            _spec(patterns, lower=True).match_file(path.lower()) for patterns in self.private
        )

    def is_quiet(self, path: str, generated: bool) -> bool:
        """The repository's own patterns come first, so `!CHANGELOG.md` undoes a default."""
        chosen = _spec(self.quiet).check_file(normalize("NFC", path)).include if self.quiet else None
        return (generated or bool(_QUIET.search(path))) if chosen is None else chosen


def read_config(root: Path) -> RepoConfig:
    """Raises rather than guess: a broken `ignore` list must not send the paths that it was meant to keep."""
    return parse_config(root / FILE_NAME, (root / FILE_NAME).read_bytes)


def parse_config(path: Path, read: Callable[[], bytes]) -> RepoConfig:
    try:
        text = "\n".join(lines_of(read()))
        import tomllib

        table = tomllib.loads(text)
    except FileNotFoundError:
        return RepoConfig()
    except (OSError, ValueError) as error:
        hint = " Write paths with / in place of \\." if "\\" in str(error) or "hex value" in str(error) else ""
        raise PodmateError(f"Cannot read {path}: {error}.{hint}") from None
    if not isinstance(deny_edits := table.pop("deny_edits", False), bool):
        raise PodmateError(f"`deny_edits` in {path} must be true or false, without quotes.")
    lists = {key: _patterns(path, key, value) for key, value in table.items()}
    return RepoConfig(lists.get("branches", ()), lists.get("quiet", ()), lists.get("ignore", ()), deny_edits)


def _patterns(path: Path, key: str, value: object) -> tuple[str, ...]:
    if key not in KEYS:
        from difflib import get_close_matches

        nearest = get_close_matches(key.lower(), KEYS, n=1, cutoff=0)[0]
        raise PodmateError(f"{path} has the unknown key `{key}`: did you mean `{nearest}`?")
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise PodmateError(f'`{key}` in {path} must be a list of strings, such as {key} = ["name"].')
    return checked_patterns(items, f"`{key}` in {path}")


def with_slashes(pattern: str) -> str:
    """A backslash is Windows's separator, unless the pattern has an escape that no path would have."""
    return pattern if re.search(r"\\[] ]|^\\[#!]", pattern) else pattern.replace("\\", "/")


def checked_patterns(items: list[str], where: str) -> tuple[str, ...]:
    if any(re.search("[\udc80-\udcff]", item) for item in items):
        raise PodmateError(f"{where} holds a name that is not UTF-8: write ? in place of each letter with an accent.")
    if odd := next((item for item in items if not item.isprintable()), None):
        raise PodmateError(f"{where} holds {odd!r}: write paths with / in place of \\.")
    patterns = tuple(with_slashes(normalize("NFC", item).strip()).removeprefix("./") for item in items)
    try:
        if patterns:
            _spec(patterns)
    except ValueError as error:
        raise PodmateError(f"{where} has a bad pattern: {error}.") from None
    return patterns


@cache
def _spec(patterns: tuple[str, ...], lower: bool = False) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(map(str.lower, patterns) if lower else patterns)
