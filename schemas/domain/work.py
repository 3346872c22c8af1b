"""What a sidecar says about a workspace: names, line ranges and keyed hashes, never source.

Defaults are left off the wire, so changing one changes the meaning of stored records.
"""

from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated, Literal
from unicodedata import normalize

from msgspec import Meta, Struct

from schemas.domain.names import Names
from schemas.domain.sketches import Sketch
from schemas.fields import (
    MAX_COMMITS,
    MAX_FILES,
    MAX_HUNKS,
    MAX_SYMBOLS,
    Digest,
    FilePath,
    Label,
    Line,
    MemberId,
    Moment,
    Note,
    Seq,
)

ANCHOR_WIDTH = 8
MAX_PARKED = 5
MAX_STOPS = 10
MAX_STOPPED_PATHS = 200
MAX_FINISHED = 20
REGULAR = "100644"

Status = Literal["added", "modified", "deleted", "renamed", "undone"]
"""`undone`: as in the base again after the branch's commits changed it, so a change only to whoever has those."""

Form = Literal["text", "union", "binary", "submodule", "unknown"]
"""How git merges a file: by lines, by keeping both sides, only as a whole, or in a way that cannot be foreseen."""

Mode = Annotated[str, Meta(pattern="^[0-7]{6}$")]
Symbols = Annotated[tuple[Label, ...], Meta(max_length=MAX_SYMBOLS)]

DORMANT_AFTER = timedelta(days=14)


class Hunk(Struct, frozen=True, omit_defaults=True):
    """Lines [start, end) of the base became lines [new_start, new_end). Lines count from 1.

    `anchors` names each gap between base lines that the hunk touches by a keyed hash of the lines around it, which
    lets hunks against different bases be compared. `symbols` are the functions it changes, `defines` the definitions
    it adds; where a language has overloads, a name ends in `#` and a keyed hash of the parameters.
    """

    start: Line
    end: Line
    new_start: Line
    new_end: Line
    digest: Digest
    anchors: Annotated[str, Meta(pattern="^[0-9a-f]*$", max_length=2**16)] = ""
    symbols: Symbols = ()
    defines: Symbols = ()

    def __post_init__(self) -> None:
        if self.end < self.start or self.new_end < self.new_start:
            raise ValueError("a hunk ends before it starts")


Hunks = Annotated[tuple[Hunk, ...], Meta(max_length=MAX_HUNKS)]


class Since(Struct, frozen=True, omit_defaults=True):
    """The file as one of the branch's own commits left it, and what changed after that (None if not measured).

    With `beside`, it is the file as git merges `commit` with that one, or with the base if `beside` is empty.
    `contested`: that merge conflicts.
    """

    commit: Digest
    path: FilePath
    digest: Digest
    hunks: Hunks | None = None
    beside: Digest | None = None
    contested: bool = False


Versions = Annotated[tuple[Since, ...], Meta(max_length=MAX_COMMITS)]
Commits = Annotated[tuple[Digest, ...], Meta(max_length=MAX_COMMITS)]


class FileChange(Struct, frozen=True, omit_defaults=True):
    """One file's difference from the base. A digest is a keyed hash of a blob id, and empty where there is no file.

    `since` is newest first. `main_path` is set where the main branch has renamed the file since the base.
    `imports` leaves out what is imported all over the repository, and `defines` is set for a new file. `depth` is how
    many parts at the end of the path tell it from every other file of the repository, or 0 if that is unknown.
    `driver` is the user's own program that git would merge it with. For a submodule, `ancestors` are the digests of
    the commits that lead from the base's to the new one, and empty unless that is known to be a fast-forward.
    `merged` has an entry for each two versions of which neither led to the other. `differs`: though its form is
    `unknown`, the file has certainly changed. `names` are those that it takes away, adds and relies on.
    """

    path: FilePath
    status: Status
    digest: Digest = ""
    base_digest: Digest = ""
    old_path: FilePath | None = None
    main_path: FilePath | None = None
    form: Form = "text"
    mode: Mode = REGULAR
    base_mode: Mode = REGULAR
    hunks: Hunks = ()
    since: Versions = ()
    quiet: bool = False
    imports: Symbols = ()
    defines: Symbols = ()
    depth: Annotated[int, Meta(ge=0, le=4096)] = 0
    driver: Label | None = None
    ancestors: Commits = ()
    merged: Versions = ()
    differs: bool = False
    names: Names | None = None

    @property
    def symbols(self) -> tuple[str, ...]:
        """The names of what was changed or added."""
        names = (*self.defines, *(name for hunk in self.hunks for name in hunk.symbols + hunk.defines))
        return tuple(dict.fromkeys(map(symbol_name, names)))

    @property
    def origin(self) -> str:
        return self.old_path or self.path

    @property
    def commit(self) -> str | None:
        """The branch's commit that left the file as it is, unless it has uncommitted changes."""
        return self.since[0].commit if self.since and self.since[0].digest == self.digest else None


Files = Annotated[tuple[FileChange, ...], Meta(max_length=MAX_FILES)]
MovedDirs = Annotated[tuple[tuple[FilePath, FilePath], ...], Meta(max_length=MAX_FILES)]


class Changes(Struct, frozen=True, omit_defaults=True):
    """Everything that one line of work changed, with the directories that it renamed as (old, new)."""

    files: Files = ()
    moved_dirs: MovedDirs = ()

    def __post_init__(self) -> None:
        if len({file.path for file in self.files}) != len(self.files):
            raise ValueError("`files` names a path twice")


class Repo(Struct, frozen=True):
    """Checkouts are of one repository when they share a mark: a keyed hash of a root commit or a remote's address."""

    name: Label
    marks: Annotated[tuple[Digest, ...], Meta(min_length=1, max_length=32)]

    @property
    def clone(self) -> str:
        """The last mark is of the clone's own folder, so only its worktrees end in the same one."""
        return self.marks[-1]


class Merging(Struct, frozen=True, omit_defaults=True):
    """Git's `merge.renames` and `merge.directoryRenames` in a checkout."""

    renames: bool = True
    directory_renames: Literal["conflict", "true", "false"] = "conflict"


class Pushed(Struct, frozen=True, omit_defaults=True):
    """Whose a remote-tracking branch is, by its last commit. This stays on the laptop.

    `tips` are the commit that the branch is at, and those that it was at before it was rewritten.
    """

    author: MemberId
    at: Moment
    is_bot: bool = False
    tips: Commits = ()


class Checkout(Struct, frozen=True, omit_defaults=True):
    """Where a workspace stands. `base` is where it left `target`, the main branch; `commits` are its own since then.

    Without `base_known`, only uncommitted work is reported. `omitted` counts the changed files that did not fit in the
    report. `notes` say what is unknown or was cut, and any note means that a collision could go unseen. `root` is set
    for a history that has nothing in common with the default branch's, and names its first commit.

    `tip` is the target's commit as of `fetched_at`, and `release` its bare name if it is not the default branch.
    Of the commits, `received` were not made in this worktree or on this branch, and `foreign` are by someone else too.
    `former` were made on the branch and have been rewritten. `touched_at` is the hour of the last change.
    `inherited` are on the local main branch, not yet pushed, and are the work of the worktree that has that.
    With `pushed`, it is a remote-tracking branch, and `name` is that with its remote. `on_remote`: a remote's copy of
    the branch has all of its commits. `on_local_main`: so has the local main branch, which is not checked out.
    """

    name: Label
    repo: Repo
    branch: Label | None = None
    head: Digest = ""
    base: Digest = ""
    base_known: bool = True
    target: Label | None = None
    commits: Commits = ()
    operation: Literal["merge", "rebase", "cherry-pick", "revert"] | None = None
    notes: Annotated[tuple[Note, ...], Meta(max_length=10)] = ()
    tip: Digest = ""
    fetched_at: Moment | None = None
    release: Label | None = None
    received: Commits = ()
    foreign: Commits = ()
    former: Commits = ()
    touched_at: Moment | None = None
    omitted: Annotated[int, Meta(ge=0, le=2**31)] = 0
    root: Digest = ""
    merging: Merging = Merging()
    inherited: Commits = ()
    pushed: Pushed | None = None
    on_remote: bool = False
    on_local_main: bool = False

    @property
    def piece(self) -> str:
        """A name for the work as it stands, which outlasts its branch."""
        return f"{self.head}:{self.branch or ''}"[:255]

    @property
    def is_local_main(self) -> bool:
        """It is on the local branch of the same name as its target, which is a remote's."""
        return bool(self.target and not self.pushed and self.branch == self.target.partition("/")[2])


class Carried(Struct, frozen=True, omit_defaults=True):
    """Work that reached the main branch under other commit ids, on a branch that has more work left.

    Git does not know that it landed, and would merge it again. `changes` are the files concerned and `main` is what
    the main branch did, both measured from the base. Rebasing the commits since `after` onto `onto` is known to work.
    """

    changes: Changes = Changes()
    main: Changes = Changes()
    after: Digest = ""
    onto: Label = ""


class Parked(Struct, frozen=True, omit_defaults=True):
    """Work that was set aside in a worktree: a branch that it has left, or a stash."""

    how: Literal["branch", "stash"]
    checkout: Checkout
    changes: Changes = Changes()
    main: Changes = Changes()
    carried: Carried = Carried()
    sketch: Sketch = Sketch()


AllParked = Annotated[tuple[Parked, ...], Meta(max_length=MAX_PARKED)]


class Unpushed(Struct, frozen=True, omit_defaults=True):
    """The commits on the clone's local main branch, with only the files that can meet a workspace's work.

    `behind` has the `piece` of each of its lines of work that has yet to take them in.
    """

    checkout: Checkout | None = None
    changes: Changes = Changes()
    main: Changes = Changes()
    behind: Annotated[tuple[Label, ...], Meta(max_length=MAX_PARKED + 1)] = ()


class Stop(Struct, frozen=True, omit_defaults=True):
    """Git stopped on conflicts in these `paths`, bringing these `commits` together. Whoever sees that gives one `id`.

    It is `resolved` once the operation has been finished. `foretold` are the paths that had a card on the laptop alone.
    """

    id: Digest
    operation: Literal["merge", "rebase", "cherry-pick"]
    at: Moment
    paths: Annotated[tuple[FilePath, ...], Meta(max_length=MAX_STOPPED_PATHS)]
    commits: Annotated[tuple[Digest, ...], Meta(max_length=2)] = ()
    resolved: bool = False
    foretold: Annotated[tuple[FilePath, ...], Meta(max_length=MAX_STOPPED_PATHS)] = ()


Stops = Annotated[tuple[Stop, ...], Meta(max_length=MAX_STOPS)]
Finished = Annotated[tuple[Label, ...], Meta(max_length=MAX_FINISHED)]


class Work(Struct, frozen=True, omit_defaults=True):
    """A workspace's unmerged changes, and those of the main branch since the base that could meet them.

    `landed` is what the main branch did to the files in which the workspace's own work has lately ended.
    `finished` has the `piece` of each of the repository's lines of work that has lately reached the main branch.
    """

    checkout: Checkout
    changes: Changes = Changes()
    main: Changes = Changes()
    parked: AllParked = ()
    landed: Changes = Changes()
    carried: Carried = Carried()
    stops: Stops = ()
    finished: Finished = ()
    sketch: Sketch = Sketch()
    unpushed: Unpushed = Unpushed()


class Report(Struct, frozen=True):
    """A workspace's whole state. `seq` rises whenever the state changes; a null `work` withdraws the workspace."""

    workspace: Annotated[str, Meta(pattern=r"^[0-9a-f]{8,32}$(?!\n)")]
    seq: Seq
    work: Work | None
    v: int = 1


Span = tuple[Line, Line]


def spans(hunks: Iterable[Hunk]) -> tuple[Span, ...]:
    """First and last line of each hunk, as its author's editor numbers them. A deletion is the line before it."""
    return tuple(
        (hunk.new_start, hunk.new_end - 1) if hunk.new_end > hunk.new_start else (max(hunk.new_start - 1, 1),) * 2
        for hunk in hunks
    )


def in_words(lines: tuple[Span, ...], most: int = 3) -> str:
    """`line 4`, or `lines 4-6, 9, 12 and 2 more`."""
    text = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in lines[:most])
    if len(lines) > most:
        text += f" and {len(lines) - most} more"
    return f"line {text}" if text.isdigit() else f"lines {text}"


def symbol_name(symbol: str) -> str:
    """A symbol without the hash that tells overloads apart. A name may hold `#` itself, as in `Cart.#total`."""
    name, mark, rest = symbol.rpartition("#")
    return name if mark and name and not name.endswith(".") and len(rest) == ANCHOR_WIDTH else symbol


def as_spelled_anywhere(path: str) -> str:
    """One name for all that a file system which ignores case and Unicode form takes for one file."""
    return normalize("NFC", path).lower()


def parents(path: str) -> list[str]:
    """The directories above a path, nearest first."""
    found = []
    while path := path.rpartition("/")[0]:
        found.append(path)
    return found
