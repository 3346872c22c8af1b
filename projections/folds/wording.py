"""How the graph and the activity stream explain a collision."""

from schemas.domain.collisions import HELD_WORDS, Cause, Held
from schemas.domain.lessons import Subject

CAUSES: dict[Cause, str] = {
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
    "open_file": "One has it open while the other has unpushed changes in it.",
    "same_name": "A screen shows that name, but it may be another file.",
    "same_topic": "One is reading about what the other is editing.",
    "similar_task": "The two tasks are alike, and may be the same work.",
    "duplicate_task": "A verdict confirmed that the two tasks are the same work.",
}


def explained(cause: Cause, held: Held | None, landed: bool) -> str:
    on_main = " One side's change is on the main branch now." if landed else ""
    return CAUSES[cause] + on_main + (f" It interrupts no one, since {HELD_WORDS[held]}." if held else "")


def subject_name(subject: Subject) -> str:
    """A file's bare name, or a task's title."""
    return f'"{subject.path}"' if subject.kind == "task" else subject.path.rpartition("/")[2]
