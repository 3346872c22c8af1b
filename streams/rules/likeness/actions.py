"""What a task does, as far as it can be the opposite of what another does. An unknown verb opposes nothing."""

import re
from typing import NamedTuple

from schemas.domain.tasks import TaskText
from streams.rules.likeness.words import plain_words, stem, stems

_OPPOSITES = (
    (
        "activate add allow build create enable expose implement install introduce register reinstate restore show "
        "turnon switchon setup",
        "deactivate decommission deduplicate dedupe delete deprecate destroy disable disallow drop evict hide "
        "invalidate purge remove retire revert revoke sunset teardown turnoff switchoff uninstall unregister ripout "
        "shutdown rollback",
    ),
    ("increase raise extend lengthen", "decrease lower reduce shorten"),
    ("upgrade bump", "downgrade"),
    ("encrypt", "decrypt"),
    ("lock", "unlock"),
    ("pin", "unpin"),
)
_DIRECTIONS = {
    verb: sign * axis
    for axis, sides in enumerate(_OPPOSITES, 1)
    for sign, verbs in zip((1, -1), sides, strict=True)
    for verb in stems(verbs)
}
_LABELS = re.compile(r"^(?:\s*(?:\[[^\]]{0,40}\]|[\w./-]{1,30}(?:\([^)]{0,40}\))?!?:)){1,5}")
_PARTICLES = ("on", "off", "up", "down", "out", "back")
_FAULTS = frozenset(("fails", "crashes", "hangs", "throws", "breaks", "does", "doesn", "is", "not"))


class Action(NamedTuple):
    """Opposite directions sum to zero. `mentioned` are the directions of the task's later words."""

    verb: str
    direction: int
    mentioned: frozenset[int] = frozenset()


def action_of(task: TaskText, title: str) -> Action | None:
    """The declared action, or else the verb that opens the title or the scope. `title` is without its tickets."""
    if declared := plain_words(task.action or ""):
        return _opening(declared, any_form=True)
    for text in (title, task.scope):
        if found := _opening(plain_words(_LABELS.sub("", text)), any_form=False):
            return found
        if len(plain_words(text)) > 3:
            break
    return None


def opposed(a: Action, b: Action) -> bool:
    """`Add a job that removes X` and `Remove X` are not opposed. `Add the delete button` and `Remove` it are."""
    if a.direction != -b.direction:
        return False
    return a.direction not in b.mentioned - a.mentioned and b.direction not in a.mentioned - b.mentioned


def _opening(words: list[str], any_form: bool) -> Action | None:
    length = 2 if words[1:2] and words[1] in _PARTICLES and stem("".join(words[:2])) in _DIRECTIONS else 1
    verb = "".join(words[:length])
    # `Deleting a file hangs` and `Build fails` report a fault, and ask for neither.
    symptom = verb.endswith(("ing", "ed", "ion")) or not _FAULTS.isdisjoint(words[length : length + 4])
    if stem(verb) not in _DIRECTIONS or (symptom and not any_form):
        return None
    mentioned = frozenset(_DIRECTIONS.get(stem(word), 0) for word in words[length:])
    return Action(" ".join(words[:length]), _DIRECTIONS[stem(verb)], frozenset() if any_form else mentioned)
