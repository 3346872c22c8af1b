"""`.podmate.toml`: a repository's long-lived branches, quiet and unreported paths, and whether hooks deny edits."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from schemas.errors import PodmateError
from schemas.text import decode_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

FILE_NAME = ".podmate.toml"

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
    r"(change[-_]?log|changes|history|news|release[-_]?notes|authors|contributors|thanks|credits)"
    r"(\.(md|markdown|rst|txt|adoc|rdoc))?|\.mailmap",
)
_QUIET = re.compile(f"(?:^|/)(?:{'|'.join(_QUIET_NAMES)})$", re.IGNORECASE)


class RepoConfig(NamedTuple):
    branches: tuple[str, ...] = ()
    quiet: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    deny_edits: bool = False

    def ignores(self, path: str) -> bool:
        return bool(self.ignore) and _spec(self.ignore).match_file(path)

    def is_quiet(self, path: str, generated: bool) -> bool:
        """The repository's own patterns come first, so `!CHANGELOG.md` undoes a default."""
        chosen = _spec(self.quiet).check_file(path).include if self.quiet else None
        return (generated or bool(_QUIET.search(path))) if chosen is None else chosen


def read_config(root: Path) -> RepoConfig:
    """Raises rather than guess: a broken `ignore` list must not send the paths that it was meant to keep."""
    path = root / FILE_NAME
    try:
        text = re.sub("\r\n?", "\n", decode_text(path.read_bytes()))
        import tomllib

        table = tomllib.loads(text)
    except FileNotFoundError:
        return RepoConfig()
    except (OSError, ValueError) as error:
        hint = " Write paths with / in place of \\." if "\\" in str(error) or "hex value" in str(error) else ""
        raise PodmateError(f"Cannot read {path}: {error}.{hint}") from None
    if not isinstance(deny_edits := table.pop("deny_edits", False), bool):
        raise PodmateError(f"`deny_edits` in {path} must be true or false, without quotes.")
    return RepoConfig(**{key: _patterns(path, key, value) for key, value in table.items()}, deny_edits=deny_edits)


def _patterns(path: Path, key: str, value: object) -> tuple[str, ...]:
    if key not in RepoConfig._fields:
        from difflib import get_close_matches

        nearest = get_close_matches(key.lower(), RepoConfig._fields, n=1, cutoff=0)[0]
        raise PodmateError(f"{path} has the unknown key `{key}`: did you mean `{nearest}`?")
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise PodmateError(f'`{key}` in {path} must be a list of strings, such as {key} = ["name"].')
    if odd := next((item for item in items if not item.isprintable()), None):
        raise PodmateError(f"`{key}` in {path} holds {odd!r}: write paths with / in place of \\.")
    patterns = tuple(item.strip().replace("\\", "/").removeprefix("./") for item in items)
    try:
        _spec(patterns)
    except ValueError as error:
        raise PodmateError(f"`{key}` in {path} has a bad pattern: {error}.") from None
    return patterns


@cache
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)
