"""The words for a merge that will not build, whether with a teammate's work or with the main branch."""

from typing import NamedTuple

from schemas.domain.collisions import Breakage, Collision, Side, side_names
from schemas.domain.kinds import Cause
from schemas.text import listed


class _Words(NamedTuple):
    message: str
    why: str
    step: str


_ADAPT = "{user}: build on the change in {changed}. Or {changer}: keep the old {what} working until both have landed."
_USED = "{code} at {used}"
_WORDS: dict[Cause, _Words] = {
    "renamed_name": _Words(f"{{name}} is renamed to {{to}} {{where}}; {_USED} uses the old name", "name", _ADAPT),
    "moved_name": _Words(
        f"{{name}} is moved to {{to}} {{where}}; {_USED} looks for it in the old place", "name", _ADAPT
    ),
    "removed_name": _Words(f"{{name}} is removed {{where}}; {_USED} uses it", "name", _ADAPT),
    "unexported_name": _Words(f"{{name}} is taken out of the exports {{where}}; {_USED} uses it", "exports", _ADAPT),
    "dropped_import": _Words(
        f"The import of {{name}} is dropped {{where}}; {_USED} relies on it",
        "import",
        "{changer}: keep the import until both have landed. Or {user}: add it again after rebasing.",
    ),
    "changed_signature": _Words(
        "The signature of {name} is changed {where}; {call} at {used} does not fit it", "signature", _ADAPT
    ),
    "defined_twice": _Words(
        "{both} both define {name} ({places})",
        "leave two definitions of one name",
        "Keep one of the two, or rename one.",
    ),
    "same_migration": _Words(
        "{both} both add a migration with the same {to} to {name} ({places})",
        "leave two migrations in one place of the history",
        "Whoever lands second renumbers theirs, so that it follows the other.",
    ),
    "clashing_requirements": _Words(
        "{both} require versions of {name} that cannot both hold ({places})",
        "leave no version that can be installed",
        "See the other side's versions with `podmate diff`, and agree on one of {name}.",
    ),
}


def what_breaks(collision: Collision) -> str:
    message = _WORDS[collision.cause].message.format(**_parts(collision))
    also = collision.breakage.also if collision.breakage else ()
    is_merged = collision.breakage and collision.breakage.merged
    result = (
        "Git has merged it, and the build is broken" if is_merged else "Git will merge it, and the build will break"
    )
    return f"{message}{f', as in {listed(also)}' if also else ''}. {result}."


def why_it_breaks(collision: Collision) -> str:
    why = _WORDS[collision.cause].why
    result = why if " " in why else f"leave new code that relies on the old {why}"
    return f"Each change works alone, and they share no line. Merging them will {result}."


def next_step(collision: Collision) -> str:
    words = _WORDS[collision.cause]
    return words.step.format(what=words.why, **_parts(collision))


def _parts(collision: Collision) -> dict[str, str]:
    """Where neither side took anything away, whoever was there first counts as the changer."""
    breakage = collision.breakage or Breakage()
    parties = [
        (name, _place(side), f"by {name}{_branch(side, name)}", side.workspace)
        for name, side in zip(side_names(collision.sides), collision.sides, strict=True)
    ]
    if breakage.on_main:
        target = collision.target or "main"
        parties = [(target, f"{breakage.on_main}:{breakage.main_line}", f"on {target}", ""), parties[-1]]
    changer, user = parties[::-1] if parties[-1][3] == breakage.by else parties
    return {
        "name": collision.symbols[0],
        "to": breakage.to,
        "changer": changer[0],
        "user": user[0],
        "where": f"{changer[2]} ({changer[1]})",
        "code": _new(user[0], "code"),
        "call": _new(user[0], "call"),
        "changed": changer[1],
        "used": user[1],
        "both": f"{changer[0]} and {user[0]}",
        "places": f"{changer[1]} and {user[1]}",
    }


def _new(name: str, what: str) -> str:
    """One of a member's worktrees is called "alice's two" already."""
    return f"the new {what} in {name}" if "'s " in name else f"{name}'s new {what}"


def _branch(side: Side, name: str) -> str:
    return f" on branch {side.branch}" if side.branch and not side.pushed_at and not name.endswith(side.branch) else ""


def _place(side: Side) -> str:
    return f"{side.path}:{side.lines[0][0]}" if side.lines else side.path
