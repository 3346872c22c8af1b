"""How the graph and the activity stream explain a collision."""

from schemas.domain.collisions import HELD_WORDS, Held
from schemas.domain.kinds import CAUSES, KINDS, Cause
from schemas.domain.lessons import Subject


def explained(cause: Cause, held: Held | None, landed: bool) -> str:
    on_main = " One side's change is on the main branch now." if landed else ""
    return CAUSES[cause] + on_main + (f" It interrupts no one, since {HELD_WORDS[held]}." if held else "")


def subject_name(subject: Subject) -> str:
    """A file's bare name, or a task's title."""
    return subject.path.rpartition("/")[2] if KINDS[subject.kind].has_path else f'"{subject.path}"'
