"""A repository's past merges, and what git itself makes of each: the truth that a backtest is scored against."""

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.command import Git, GitFailed
from connectors.git.plumbing.repository import git_in
from schemas.errors import PodmateError

RECENT_COMMITS = 200


def past_merges(git: Git, limit: int | None) -> list[tuple[str, str]]:
    """The two parents of each merge, newest first."""
    if not git.commit("HEAD"):
        return []
    most = [f"--max-count={limit}"] if limit else []
    lines = git.lines("rev-list", "--min-parents=2", "--max-parents=2", "--parents", *most, "HEAD", "--")
    return [(left, right) for _, left, right in map(str.split, lines)]


def has_lately_merged(git: Git) -> bool:
    lines = git.lines("rev-list", "--parents", f"--max-count={RECENT_COMMITS}", "HEAD", "--")
    return any(line.count(" ") > 1 for line in lines)


def merge_bases(git: Git, left: str, right: str) -> tuple[str, ...]:
    """The newest first. There are several where each side has merged the other."""
    return tuple(git.lines("merge-base", "--all", "--end-of-options", left, right, ok=(0, 1)))


def sandbox(git: Git) -> Git:
    """Merging writes objects."""
    sandboxed = git_in(git.folder)
    sandboxed.divert_writes()
    return sandboxed


def real_conflicts(sandboxed: Git, left: str, right: str) -> set[str]:
    return _merged(sandboxed, left, right)[1]


def _merged(sandboxed: Git, left: str, right: str) -> tuple[str, set[str]]:
    """The tree, and the paths that conflict."""
    try:
        fields = sandboxed.fields(
            "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "--", left, right, ok=(0, 1)
        )
    except GitFailed as error:
        if "usage:" in str(error) or "unknown rev" in str(error):
            raise PodmateError("Finding what git makes of a merge needs git 2.38 or newer.") from None
        raise
    # Git moves a file aside to `name~commit` when a directory has its name.
    ours, theirs = ("~" + name.replace("/", "_") for name in (left, right))
    return fields[0], {as_text(path).removesuffix(ours).removesuffix(theirs) for path in fields[1:]}


def conflicts_once_updated(sandboxed: Git, left: str, right: str, right_base: str) -> tuple[set[str], set[str]]:
    """Where `left` conflicts with the main branch at `right_base`, and where it then conflicts with `right`."""
    tree, with_main = _merged(sandboxed, left, right_base)
    who = ("-c", "user.name=Podmate", "-c", "user.email=podmate@invalid")
    (updated,) = sandboxed.lines(
        *who, "commit-tree", "--no-gpg-sign", "-m", "Updated", "-p", left, "-p", right_base, tree
    )
    return with_main, real_conflicts(sandboxed, updated, right)
