"""Where the file system ignores case or Unicode form, a file event may not spell a path as git does."""

from collections.abc import Iterable
from unicodedata import normalize

from connectors.git.plumbing.command import Git


class Spelling:
    """The index's names are listed once, and only on such a file system."""

    def __init__(self, git: Git, ignores_case: bool, composes: bool) -> None:
        self.git = git
        self.ignores_case = ignores_case
        self.composes = composes
        self._tracked: dict[str, str] | None = None

    def as_git_does(self, paths: Iterable[str], known: Iterable[str]) -> set[str]:
        """Each path, and any other spelling that it has in the index or among the `known` ones."""
        found = {normalize("NFC", path) if self.composes else path for path in paths}
        if self.ignores_case:
            if self._tracked is None:
                self._tracked = {path.lower(): path for path in self.git.fields("ls-files", "-z")}
            lower = {path.lower() for path in found}
            found |= {path for path in known if path.lower() in lower}
            found |= {self._tracked[path] for path in lower if path in self._tracked}
        return found

    def forget(self) -> None:
        self._tracked = None
