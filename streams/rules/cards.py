"""The words on a card: who, which file and lines, why, and what to do next."""

from schemas.collisions import ACTION_WORDS, Card, Cause, Collision, Side
from schemas.work import in_words

# For each cause: what the two did, and why that matters.
_WORDS: dict[Cause, tuple[str, str]] = {
    "same_lines": ("changed the same lines of {path}", "The edits overlap or are adjacent, and they differ."),
    "both_added": ("both added {path}", "The two new files differ, and git cannot choose."),
    "modify_delete": ("disagree on keeping {path}", "One deleted the file that the other changed."),
    "rename_delete": ("disagree on keeping {path}", "One deleted the file that the other renamed."),
    "rename_rename": ("renamed {path} differently", "Git cannot give one file two names."),
    "directory_rename": (
        "disagree on where {path} belongs",
        "One put a file in a directory that the other renamed.",
    ),
    "file_directory": ("both need the name {path}", "It is a file for one and a directory for the other."),
    "binary": ("both changed {path}", "Git cannot merge two versions of a binary file or a link."),
    "submodule": ("both moved the submodule {path}", "They point it at different commits."),
    "file_type": ("disagree on what {path} is", "One changed its type, between file, link and submodule."),
    "same_function": (
        "both changed the function {symbols} in {path}",
        "Git will merge the lines, but no one has run the two changes together.",
    ),
    "same_definition": (
        "both added {symbols} to {path}",
        "Git will merge the lines and leave two definitions of one name.",
    ),
    "same_file": ("both changed {path}", "Git will merge the changes cleanly."),
    "unknown": ("both changed {path}", "Whether git will conflict is unknown: a file or history could not be read."),
}
_LINED: tuple[Cause, ...] = ("same_lines", "same_function", "same_definition", "same_file")


def card_for(collision: Collision) -> Card:
    did, why = _WORDS[collision.cause]
    did = did.format(path=collision.path, symbols=", ".join(collision.symbols[:3]))
    names = _names(collision)
    details = [
        f"{name}: {part}" for name, side in zip(names, collision.sides, strict=True) if (part := _part(collision, side))
    ]
    if details:
        did += f" ({'; '.join(details)})"
    verdict = " Git will conflict." if collision.conflict else ""
    if collision.kind == "main":
        target = collision.target or "main"
        step = f"Rebase onto {target} or merge it now, while the conflict is small."
        return Card(f"{target} moved: it and {names[0]} {did}.{verdict}", why, step, "rebase_on_main")
    first, second = names[0], names[-1]
    if known := collision.seen_before:
        message = f"{first} and {second} {did}.{verdict} Seen before: {known.owner} owns this file."
        step = f"Check with {known.owner}, and do what worked last time: {ACTION_WORDS[known.action]}."
        return Card(message, why, step, known.action)
    if collision.conflict:
        step = f"Agree on the change before going on. {first} was there first: land that, then {second} rebases."
    else:
        step = f"Compare notes before going on. {first} was there first."
    return Card(f"{first} and {second} {did}.{verdict}", why, step, "ping_teammate")


def _names(collision: Collision) -> list[str]:
    """One member's two workspaces are told apart by folder, or else by branch."""
    sides = collision.sides
    if len(collision.engineers) == len(sides):
        return [side.member for side in sides]
    by_folder = sides[0].checkout != sides[-1].checkout
    return [f"{side.member}'s {side.checkout if by_folder else side.branch or side.checkout}" for side in sides]


def _part(collision: Collision, side: Side) -> str:
    if collision.cause in _LINED:
        return in_words(side.lines) if side.lines else ""
    if side.status == "renamed":
        return f"renamed to {side.path}"
    if side.path != collision.path:
        return f"{side.status} {side.path}"
    return side.status if collision.cause in ("modify_delete", "rename_delete") else ""
