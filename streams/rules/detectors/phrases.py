"""Parts of sentences that several detectors use."""

import shlex

from schemas.domain.collisions import Collision, Side, short_names
from schemas.domain.kinds import Cause
from schemas.domain.work import in_words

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
    "same_spelling": (
        "use names for {path} that differ only in case or in how accents are encoded",
        "Git will keep both, and macOS or Windows can check out only one.",
    ),
    "same_file": ("both changed {path}", "Git will merge the changes cleanly."),
    "unknown": ("both changed {path}", "Whether git will conflict is unknown: the two could not be compared."),
}
_LINED: tuple[Cause, ...] = ("same_lines", "same_function", "same_definition", "same_file")


def what_they_did(collision: Collision) -> str:
    """The rest of a sentence that starts with the two parties."""
    did = _WORDS[collision.cause][0].format(path=collision.path, symbols=", ".join(collision.symbols[:3]))
    named = zip(short_names(collision.sides), collision.sides, strict=True)
    if details := [f"{name}: {part}" for name, side in named if (part := _part(collision, side))]:
        did += f" ({'; '.join(details)})"
    return f"{did}.{' Git will conflict.' if collision.conflict else ''}"


def why_it_matters(collision: Collision) -> str:
    return _WORDS[collision.cause][1]


def on_main_now(collision: Collision) -> str:
    if collision.unpushed:
        return f"This is on {collision.target} now, which is not pushed yet."
    return "This is on main now: fetch and rebase."


def local_rebase(collision: Collision) -> str:
    """The next step where the local main branch has the other change. A member may have many worktrees."""
    side = collision.sides[-1]
    if side.rebase:
        return f"In {side.checkout}: run `{side.rebase}`."
    rebase = shlex.join(["git", "rebase", "--autostash", collision.target or ""])
    then = "bring the change in line with it" if collision.breaks else "resolve the conflict"
    return f"In {side.checkout}: run `{rebase}`, and {then}."


def repair(collision: Collision) -> str:
    """The next step once a break with the main branch has been merged."""
    is_main = collision.sides[-1].branch in (collision.target, (collision.target or "").partition("/")[2])
    return "Fix it before you push." if is_main else "Bring your change in line with the main branch."


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def sentence(phrase: str | None) -> str:
    return f"{phrase[:1].upper()}{phrase[1:].rstrip('.')}." if phrase else ""


def _part(collision: Collision, side: Side) -> str:
    if collision.cause in _LINED:
        return in_words(side.lines) if side.lines else ""
    if side.status == "renamed":
        return f"renamed to {side.path}"
    if side.path != collision.path:
        return f"{side.status} {side.path}"
    return side.status if collision.cause in ("modify_delete", "rename_delete") else ""
