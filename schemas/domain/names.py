"""What a changed file does to the names in its repository, so that a merge which will not build can be foreseen.

A name in a scope is a key: a keyed hash of both. One side says which keys it takes away or reshapes, and the other
which keys its new lines rely on. They meet by key, as changes meet by path. Defaults are left off the wire.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.fields import Digest, FilePath, Label, Line

KEY_WIDTH = 12
MAX_NAMES = 1_000
MAX_PARAMETERS = 255
MAX_GAINED = 50
ANY = "?"
"""Stands in `kinds` for whatever is not plainly a string (s), a number (n) or a truth value (b)."""

Keys = Annotated[str, Meta(pattern=r"^[0-9a-f]*$(?!\n)", max_length=2**13)]
"""Several keys in one string."""

Count = Annotated[int, Meta(ge=0, le=2**16)]
Words = Annotated[tuple[Digest, ...], Meta(max_length=MAX_PARAMETERS)]
Kinds = Annotated[str, Meta(pattern=r"^[snb?]*$(?!\n)", max_length=MAX_PARAMETERS)]


class Call(Struct, frozen=True, omit_defaults=True):
    """`count` is of the arguments without a keyword, and None where only some keywords are known."""

    count: Count | None = None
    keywords: Words = ()
    kinds: Kinds = ""
    results: Count | None = None


class Shape(Struct, frozen=True, omit_defaults=True):
    """The calls that a function takes. `names` are its positional parameters, empty where no keyword can give one.

    `required` and `optional` can be given only by keyword.
    """

    least: Count = 0
    most: Count | None = None
    names: Words = ()
    required: Words = ()
    optional: Words = ()
    any_keyword: bool = False
    kinds: Kinds = ""
    results: Count | None = None

    def takes(self, call: Call) -> bool:
        given = set(call.keywords)
        if not (self.any_keyword or given <= {*self.names, *self.required, *self.optional}):
            return False
        if call.count is None:
            return True
        missing = self.names[call.count : self.least]
        return (
            (self.most is None or call.count <= self.most)
            and call.count + len(missing) >= self.least
            and given >= {*missing, *self.required}
            and given.isdisjoint(self.names[: call.count])
            and all(ANY in pair or pair[0] == pair[1] for pair in zip(self.kinds, call.kinds, strict=False))
            and (call.results is None or self.results in (None, call.results))
        )


How = Literal["renamed", "moved", "removed", "hidden", "unlisted", "unimported", "reshaped", "kept"]


class Taken(Struct, frozen=True, omit_defaults=True):
    """A name that no longer means what it did. `to` is its new name, or the file that has it now.

    One that is `kept` still works, but leads elsewhere. So what became of its old definition does not matter.
    One that is `hidden` is no longer exported, and one that is `unlisted` no longer comes with a wildcard.
    """

    key: Digest
    how: How = "kept"
    name: Label = ""
    line: Line = 1
    to: Label = ""
    shapes: Annotated[tuple[Shape, ...], Meta(max_length=MAX_PARAMETERS)] = ()


class Use(Struct, frozen=True, omit_defaults=True):
    """New lines that rely on a name. `keys` lead from there to its definition, through each import and re-export.

    The keys from `starred` on were reached through a wildcard, which would also find a name that has moved. `via` is
    the line of the work's own import of it. With `only_call`, just the arguments are new, and not the name.
    `through` are the imports that led to its module or class. If one is given another source, it is another name.
    """

    keys: Keys
    lines: Annotated[tuple[Line, ...], Meta(min_length=1, max_length=20)]
    call: Call | None = None
    starred: Count | None = None
    via: Line | None = None
    only_call: bool = False
    through: Keys = ""


class Bounds(Struct, frozen=True, omit_defaults=True):
    """The versions that a requirement allows. One's `floor` is above another's `ceiling` if they share a key.

    Its `group` is installed together with those `beside` it, or with all if it `is_core`, but never with those that
    are `apart`. `marker` stands for the environments in which it applies.
    """

    floor: Keys = ""
    ceiling: Keys = ""
    group: Digest = ""
    is_core: bool = False
    beside: Keys = ""
    apart: Keys = ""
    marker: Digest = ""


class Added(Struct, frozen=True, omit_defaults=True):
    """Something of which a repository can hold only one. A migration is known as `id`, and runs `after` others.

    `same` says what two migrations with this key share: their number, parent or revision.
    """

    key: Digest
    name: Label
    line: Line = 1
    what: Literal["definition", "migration", "requirement"] = "definition"
    id: Digest = ""
    after: Keys = ""
    bounds: Bounds | None = None
    same: Label = ""


AllTaken = Annotated[tuple[Taken, ...], Meta(max_length=MAX_NAMES)]
Uses = Annotated[tuple[Use, ...], Meta(max_length=MAX_NAMES)]
AllAdded = Annotated[tuple[Added, ...], Meta(max_length=MAX_NAMES)]


class Gained(Struct, frozen=True, omit_defaults=True):
    """A file that the main branch has changed since the base, with those of its names that meet ours."""

    path: FilePath
    takes: AllTaken = ()
    uses: Uses = ()
    adds: AllAdded = ()


class Names(Struct, frozen=True, omit_defaults=True):
    """`places` stand for the files and folders that hold the names which it uses.

    `unparsed`: the file is half typed, and its own place is in `places`. What was last known of it still stands.
    `doubtful`: a file that it relies on is half typed.
    """

    takes: AllTaken = ()
    uses: Uses = ()
    adds: AllAdded = ()
    places: Keys = ""
    main: Annotated[tuple[Gained, ...], Meta(max_length=MAX_GAINED)] = ()
    unparsed: bool = False
    doubtful: bool = False

    @property
    def paths(self) -> list[str]:
        """The other files that it names."""
        takes = (*self.takes, *(one for gained in self.main for one in gained.takes))
        return [*(gained.path for gained in self.main), *(one.to for one in takes if one.how == "moved")]


def split_keys(keys: str) -> list[str]:
    return [keys[at : at + KEY_WIDTH] for at in range(0, len(keys), KEY_WIDTH)]


def keys_in(names: Names) -> tuple[set[str], set[str], set[str]]:
    """Those that it takes, uses and adds."""
    used = {key for use in names.uses for key in split_keys(use.keys + use.through)}
    added = {key for one in names.adds for key in (one.key, one.id, *split_keys(one.after)) if key}
    return {one.key for one in names.takes}, used, added
