"""The words on a card: who, which file and lines, why, and what to do next."""

from msgspec.structs import replace

from schemas.domain.collisions import ACTION_WORDS, RANK, Card, Cause, Collision, Side, side_names, ways_to_end
from schemas.domain.work import in_words
from schemas.text import counted, listed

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


def card_for(collision: Collision) -> Card:
    card = (_landed if collision.landed else _KINDS.get(collision.kind, _changes))(collision)
    if ways := " ".join(ways_out(collision)):
        return replace(card, message=f"{card.message} {ways}")
    return card


def ways_out(collision: Collision) -> list[str]:
    return ways_to_end(collision.sides, collision.driver)


def card_order(collision: Collision) -> tuple[object, ...]:
    """The worst leads. A conflict with the main branch is one member's alone, so it cannot lead for the others."""
    return -RANK[collision.severity], not collision.conflict, collision.kind == "main", collision.path


def with_parts(card: Card, lead: Collision, parts: list[Collision]) -> Card:
    """The card for collisions that have one cause. That one is with the main branch is not for a teammate to read."""
    card = replace(card, parts=len(parts))
    parts = [part for part in parts if part.kind != "main" or lead.kind == "main"]
    paths = [
        *dict.fromkeys(
            _name(part.path) if len(part.path) > 80 else part.path for part in parts if part.path != lead.path
        )
    ]
    people = [*dict.fromkeys(name for part in parts for name in part.engineers if name not in lead.engineers)]
    files = f" The same change collides in {counted(len(paths), 'more file')}" if paths else ""
    also = f" It also involves {listed(people)}." if people else ""
    # A way out may end in a command, which nothing must follow.
    ways = "".join(f" {way}" for way in ways_out(lead))
    return replace(
        card,
        message=card.message.removesuffix(ways) + (files and f"{files}: {listed(paths)}.") + also + ways,
        voice=card.voice and card.voice + (files and f"{files}.") + also,
    )


def _landed(collision: Collision) -> Card:
    (first, second), side = side_names(collision.sides), collision.sides[-1]
    target, lines = collision.target or "main", f" ({in_words(side.lines)})" if side.lines else ""
    return Card(
        f"This is on main now: fetch and rebase. {first}'s change to {collision.path} has landed on {target}, "
        f"and {second}'s conflicts with it{lines}.",
        _WORDS[collision.cause][1],
        f"{second}: fetch and rebase onto {target}, while the conflict is small.",
        "rebase_on_main",
        voice=f"{second}, a change to {_name(collision.path)} that conflicts with yours is on main now.",
        to=(side.member,),
    )


def _open_file(collision: Collision) -> Card:
    """For the viewer alone, who is the one that can still avoid it."""
    holder, viewer = collision.sides
    if holder.status in ("viewing", "unsaved"):
        message = f"{holder.member} and {viewer.member} both have a file called {collision.path} open."
        return Card(message, "No report says which file that is.", "Compare notes before changing it.", "ping_teammate")
    lines = f" ({in_words(holder.lines)})" if holder.lines else ""
    if collision.cause == "same_name":
        message = f"{viewer.member} has {viewer.path} open, and {holder.member} has changed {collision.path}{lines}."
        why = "The screen does not show whether that is the same file."
    else:
        message = f"{viewer.member} has {collision.path} open, and {holder.member} has unpushed changes in it{lines}."
        why = (
            f"Both are in the function {collision.symbols[0]}."
            if collision.symbols
            else "What is on the screen lacks those changes."
        )
    return Card(message, why, f"Ask {holder.member} before changing it.", "ping_teammate", to=(viewer.member,))


def _research(collision: Collision) -> Card:
    editor, researcher = collision.engineers
    name, source = _name(collision.path), f" ({collision.source})" if collision.source else ""
    reading = f"{researcher} is researching {collision.topic}"
    return Card(
        f"\N{HANDSHAKE} {reading}{source} while {editor} edits {name} \N{EM DASH} sync up before duplicating effort.",
        _sentence(collision.reason),
        f"{researcher}: ask {editor} what is done already. This is not a merge conflict.",
        "ping_teammate",
        voice=f"{reading} while {editor} works on {name}. Worth a quick sync.",
    )


def _task(collision: Collision) -> Card:
    """Until a verdict confirms it, only the newcomer is interrupted."""
    first, second = collision.sides
    theirs, new = f'{first.member}\'s task "{first.path}"', f'{second.member}\'s task "{second.path}"'
    if collision.cause == "duplicate_task":
        return Card(
            f"{new} duplicates {theirs}.",
            f"{second.member}'s verdict: {collision.reason}",
            f"Agree who does it, and cancel the other. {first.member} was there first.",
            "ping_teammate",
            voice=f"{second.member} and {first.member} have taken on the same task.",
        )
    task, against = (side.workspace.partition(":")[2] for side in (second, first))
    step = f"Compare them, then: podmate task verdict {task} duplicate|distinct --against {against} --reason WHY"
    return Card(
        f"{new} may duplicate {theirs}.", _sentence(collision.reason), step, "ping_teammate", to=(second.member,)
    )


_KINDS = {"screen": _open_file, "research": _research, "task": _task}


def _changes(collision: Collision) -> Card:
    card, names, name = _written(collision), side_names(collision.sides), _name(collision.path)
    if collision.kind == "main":
        voice = f"{names[0]}, your changes to {name} conflict with the main branch."
    else:
        outcome = "Git will conflict." if collision.conflict else "That has been a problem before."
        voice = f"{names[0]} and {names[-1]} are both changing {name}. {outcome}"
    return replace(card, voice=voice) if collision.severity == "critical" else card


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _sentence(phrase: str | None) -> str:
    return f"{phrase[:1].upper()}{phrase[1:].rstrip('.')}." if phrase else ""


def _written(collision: Collision) -> Card:
    did, why = _WORDS[collision.cause]
    did = did.format(path=collision.path, symbols=", ".join(collision.symbols[:3]))
    names = side_names(collision.sides)
    details = [
        f"{name}: {part}" for name, side in zip(names, collision.sides, strict=True) if (part := _part(collision, side))
    ]
    if details:
        did += f" ({'; '.join(details)})"
    verdict = " Git will conflict." if collision.conflict else ""
    if collision.kind == "main":
        target = collision.target or "main"
        step = collision.sides[0].rebase or f"Rebase onto {target} or merge it now, while the conflict is small."
        return Card(f"{target} moved: it and {names[0]} {did}.{verdict}", why, step, "rebase_on_main")
    first, second = names[0], names[-1]
    if known := collision.seen_before:
        message = f"{first} and {second} {did}.{verdict} Seen before: {known.owner} owns this file."
        step = f"Check with {known.owner}, and do"
        if known.owner in collision.engineers:
            # The owner reads this card too.
            others = [name for name in collision.engineers if name != known.owner]
            step = f"{others[0]}: check with {known.owner}, and do" if others else "Do"
        step += f" what worked last time: {ACTION_WORDS[known.action]}."
        return Card(message, why, step, known.action)
    if collision.conflict:
        step = f"Agree on the change before going on. {first} was there first: land that, then {second} rebases."
    else:
        step = f"Compare notes before going on. {first} was there first."
    return Card(f"{first} and {second} {did}.{verdict}", why, step, "ping_teammate")


def _part(collision: Collision, side: Side) -> str:
    if collision.cause in _LINED:
        return in_words(side.lines) if side.lines else ""
    if side.status == "renamed":
        return f"renamed to {side.path}"
    if side.path != collision.path:
        return f"{side.status} {side.path}"
    return side.status if collision.cause in ("modify_delete", "rename_delete") else ""
