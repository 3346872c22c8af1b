"""The kinds of collision. Code outside a kind's own detector asks this table, and never for a kind by name.

To add one, give it a line in `KINDS`, and a file of the same name in `streams/rules/detectors`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

GitCause = Literal[
    "same_lines",
    "both_added",
    "modify_delete",
    "rename_delete",
    "rename_rename",
    "directory_rename",
    "file_directory",
    "binary",
    "submodule",
    "file_type",
    "same_function",
    "same_definition",
    "same_spelling",
    "same_file",
    "unknown",
]

_GIT_CAUSES: dict[str, str] = {
    "same_lines": "They changed the same lines, so git will conflict.",
    "both_added": "Both added it, so git will conflict.",
    "modify_delete": "One deleted what the other changed, so git will conflict.",
    "rename_delete": "One deleted what the other renamed, so git will conflict.",
    "rename_rename": "They renamed it differently, so git will conflict.",
    "directory_rename": "One added it to a directory that the other renamed, so git will conflict.",
    "file_directory": "It is a file for one and a directory for the other, so git will conflict.",
    "binary": "Both changed a binary file, so git will conflict.",
    "submodule": "They moved a submodule to different commits, so git will conflict.",
    "file_type": "One changed its type, so git will conflict.",
    "same_function": "They changed the same function, which git will merge without a word.",
    "same_definition": "Both added the same name, which git will merge without a word.",
    "same_spelling": "Their names for it differ only in case or accents, and macOS or Windows can hold only one.",
    "same_file": "They changed different parts of it, and git will merge them.",
    "unknown": "Both changed it, and whether git will conflict is unknown.",
}

_BUILD_CAUSES = {
    "renamed_name": "One renamed what the other starts to use, so the merge will not build.",
    "moved_name": "One moved what the other starts to use, so the merge will not build.",
    "removed_name": "One removed what the other starts to use, so the merge will not build.",
    "unexported_name": "One no longer exports a name that the other starts to use, so the merge will not build.",
    "dropped_import": "One dropped an import that the other starts to rely on, so the merge will not build.",
    "changed_signature": "One changed a signature, and the other's new call does not fit it.",
    "defined_twice": "Both define the same name, so the merge will not build.",
    "same_migration": "Both added a migration with the same number or parent.",
    "clashing_requirements": "They require versions of one dependency that cannot both hold.",
}

_SAME_CHANGE = {"same_change": "They look like the same change."}


class Traits(NamedTuple):
    seen_in: Literal["git", "screens", "tasks"]
    causes: Mapping[str, str]
    """Each with the sentence that explains it in the graph and the activity stream."""
    is_private: bool = False
    """It concerns one member, so teammates, channels and the graph never see it, and it teaches nothing."""
    is_shared_file: bool = False
    """Two checkouts changed the file itself. Only that teaches an owner, follows a rename, or can land."""
    breaks: bool = False
    """Git will merge it, and the result will not build."""
    is_duplicate: bool = False
    """It says only that its sides look like the same change. Their other collisions then say so too."""
    has_path: bool = True
    """False where `path` holds a title."""
    heading: str | None = None
    """With one, coding agents' hooks pass its cards on, under this heading."""
    quiet_about: str = "{}"
    quiet_unless: str = ""
    """What a dismissal keeps quiet about, given the path, and what is told all the same."""
    story: tuple[str, str] | None = None
    """The page's sentence while it is open, and afterwards. Without one, its members are said to share a file."""

    @property
    def pairs_checkouts(self) -> bool:
        return self.seen_in == "git" and not self.is_private


_TOOK_ON = '{first[member]} took on "{first[path]}", and {last[member]} "{last[path]}".'

KINDS = {
    "file": Traits("git", _GIT_CAUSES, is_shared_file=True, quiet_unless=", unless git will conflict"),
    "main": Traits("git", _GIT_CAUSES, is_private=True),
    "build": Traits(
        "git",
        _BUILD_CAUSES,
        breaks=True,
        quiet_about="merges that break {}",
        story=(
            "Git will merge the work of {first[member]} and {last[member]}, and {path} will break. {cause}",
            "The work of {first[member]} and {last[member]} would have broken {path}. That is settled now.",
        ),
    ),
    "main_build": Traits("git", _BUILD_CAUSES, is_private=True, breaks=True, quiet_about="merges that break {}"),
    "duplicate": Traits(
        "git",
        _SAME_CHANGE,
        is_duplicate=True,
        heading="The same change",
        quiet_about="changes to {} that look the same",
        story=(
            "{first[member]} and {last[member]} seem to be making the same change in {path}.",
            "{first[member]} and {last[member]} seemed to be making the same change in {path}. That is settled now.",
        ),
    ),
    "main_duplicate": Traits("git", _SAME_CHANGE, is_private=True, is_duplicate=True, heading="Already on main"),
    "screen": Traits(
        "screens",
        {
            "open_file": "One has it open while the other has unpushed changes in it.",
            "same_name": "A screen shows that name, but it may be another file.",
        },
        quiet_about="{} being open",
    ),
    "research": Traits(
        "screens",
        {"same_topic": "One is reading about what the other is editing."},
        heading="Research overlap",
        quiet_about="research near {}",
        story=(
            "{last[member]} is researching {topic} while {first[member]} edits {path}.",
            "{last[member]} was researching {topic} while {first[member]} edited {path}.",
        ),
    ),
    "task": Traits(
        "tasks",
        {
            "similar_task": "The two tasks are alike, and may be the same work.",
            "duplicate_task": "A verdict confirmed that the two tasks are the same work.",
        },
        has_path=False,
        heading="Duplicate task",
        quiet_about='tasks like "{}"',
        quiet_unless=", unless a verdict confirms a duplicate",
        story=(_TOOK_ON + " {cause}", _TOOK_ON + " That is settled now."),
    ),
}

CAUSES = {cause: words for traits in KINDS.values() for cause, words in traits.causes.items()}

SEEN_IN_GIT = tuple(kind for kind, traits in KINDS.items() if traits.seen_in == "git")
SEEN_ON_SCREENS = tuple(kind for kind, traits in KINDS.items() if traits.seen_in == "screens")
BREAKING = tuple(kind for kind, traits in KINDS.items() if traits.breaks)
DUPLICATES = tuple(kind for kind, traits in KINDS.items() if traits.is_duplicate)
PRIVATE = tuple(kind for kind, traits in KINDS.items() if traits.is_private)

if TYPE_CHECKING:
    Kind = str
    Cause = str
else:
    Kind = Literal[*KINDS]
    Cause = Literal[*CAUSES]
