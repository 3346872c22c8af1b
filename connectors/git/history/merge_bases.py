"""Where a history has several common ancestors with another, git merges them first and starts from the result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from connectors.git.diff.jobs import MAX_MEASURED_VERSIONS, Job, Past
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.contents import Contents
from connectors.git.plumbing.objects import Objects
from connectors.git.plumbing.raw_diff import SHORT, Version
from connectors.git.plumbing.sandbox import Draft, Merged, Sandbox

MAX_MERGES = 100


def merged_base(sandbox: Sandbox, bases: Sequence[str]) -> str | None:
    """A commit that exists only in the sandbox. None if git cannot merge there."""
    base = bases[-1]
    for other in reversed(bases[:-1]):
        (merged,) = sandbox.merge([(base, other)])
        if merged is None:
            return None
        (base,) = sandbox.commit([Draft((base, other), merged.tree)])
    return base


class SideBySide:
    """The versions of a file that were made side by side, in a branch with merges. A teammate may have two of them.

    `parents` are those of the branch's own commits, children first.
    """

    def __init__(
        self, contents: Contents, sandbox: Callable[[], Sandbox], parents: Mapping[str, Sequence[str]], base: str
    ) -> None:
        self._contents = contents
        self._sandbox = sandbox
        self._ids = {"": base} | {commit[:SHORT]: commit for commit in parents}
        self._ancestors: dict[str, set[str]] = {}
        for commit, some in reversed([*parents.items()]):
            earlier = [parent[:SHORT] for parent in some]
            self._ancestors[commit[:SHORT]] = set(earlier).union(*(self._ancestors.get(one, ()) for one in earlier))
        self._merges: dict[tuple[str, str], Merged | None] = {}
        self._versions: dict[tuple[tuple[str, str], str], Version | None] = {}

    def descends(self, commit: str, ancestor: str) -> bool:
        return ancestor[:SHORT] in self._ancestors[commit]

    def with_merges(self, jobs: list[Job]) -> list[Job]:
        wanted = {job: [*self._pairs(job)] for job in jobs}
        if not any(wanted.values()):
            return jobs
        first = [*dict.fromkeys(pair for pairs in wanted.values() for pair in pairs)][:MAX_MERGES]
        new = [pair for pair in first if pair not in self._merges]
        commits = [(self._ids[one], self._ids[other]) for one, other in new]
        self._merges |= zip(new, self._sandbox().merge(commits), strict=True)
        unread = [
            (pair, job)
            for job in jobs
            for pair in wanted[job]
            if pair in new or (pair, job.entry.path) not in self._versions
        ]
        if unread:
            with Objects(self._sandbox().git()) as objects:
                self._versions |= {(pair, job.entry.path): self._read(objects, pair, job) for pair, job in unread}

        def past(pair: tuple[str, str], job: Job) -> Past:
            version = self._versions[pair, job.entry.path]
            path = version.path if version else job.entry.path
            merged = self._merges.get(pair)
            contested = bool(merged and any(conflict.path == as_text(path) for conflict in merged.conflicts))
            return Past(pair[0], path, version, beside=pair[1], contested=contested)

        return [job._replace(merged=tuple(past(pair, job) for pair in wanted[job])) for job in jobs]

    def _pairs(self, job: Job) -> Iterator[tuple[str, str]]:
        """Each in one order whoever asks, so that two teammates make the same merge."""
        recent = job.past[: 2 * MAX_MEASURED_VERSIONS]
        yield from ((past.commit, "") for past in recent[:MAX_MEASURED_VERSIONS] if past.behind)
        for later, earlier in combinations(recent, 2):
            if not self.descends(later.commit, earlier.commit):
                yield min(later.commit, earlier.commit), max(later.commit, earlier.commit)

    def _read(self, objects: Objects, pair: tuple[str, str], job: Job) -> Version | None:
        if merged := self._merges.get(pair):
            for version in (job.entry.new, job.entry.old, *(entry.old for entry in job.entries[1:])):
                if version and "\n" not in version.path:
                    data = objects.get(f"{merged.tree}:{version.path}").data
                    if data is not None:
                        # Markers name the commits, and a teammate may have this text from another base.
                        for commit in pair:
                            data = data.replace(self._ids[commit].encode(), b"")
                        return self._contents.keep(version.path, version.mode, data)
        return None
