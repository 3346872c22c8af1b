"""How alike two pieces of work are, unless their history explains it, and what that adds to their other collisions."""

from msgspec.structs import replace

from schemas.domain.collisions import Collision, pair_of
from schemas.domain.kinds import KINDS
from schemas.domain.sketches import WORDS, Likeness, count, likeness
from schemas.domain.work import Work
from streams.rules.prediction.workspace import Workspace

UNDER_WAY = 10
"""Words."""
HARDLY_ANY = 0.1


def likeness_of(first: Workspace, second: Workspace) -> Likeness | None:
    """None where one has no sketch, or they are a stack, a cherry-pick or a backport."""
    ours, theirs = first.work, second.work
    if not (ours.sketch.bits and theirs.sketch.bits):
        return None
    if (ours.checkout.root, ours.checkout.release) != (theirs.checkout.root, theirs.checkout.release):
        return None
    if _has_some_of(ours, theirs) or _has_some_of(theirs, ours) or {*ours.sketch.origins} & {*theirs.sketch.origins}:
        return None
    return likeness(ours.sketch.number, theirs.sketch.number)._replace(apart=_paths(ours).isdisjoint(_paths(theirs)))


def _paths(work: Work) -> set[str]:
    """Under each name that a file has, here or on the main branch."""
    files = (file for file in work.changes.files if not file.quiet and file.status != "undone")
    return {path for file in files for path in (file.path, file.origin, file.main_path) if path}


def are_unrelated(first: Workspace, second: Workspace, found: Likeness) -> bool:
    """Both are well under way, and they share no file and hardly a word."""
    is_early = any(count(WORDS, one.work.sketch.number) < UNDER_WAY for one in (first, second))
    return found.apart and found.words < HARDLY_ANY and not is_early


def _has_some_of(work: Work, other: Work) -> bool:
    """Two that are built on one branch are compared in what each has added to it."""
    commits = other.checkout.commits
    own = commits[: commits.index(other.sketch.after)] if other.sketch.after in commits else commits
    return not {*work.checkout.commits}.isdisjoint((*own, *other.checkout.former))


def in_words(found: Likeness) -> str:
    """In broad terms, so that a card is not reworded at every save."""
    words = f"add or remove {'mostly' if found.words >= 0.5 else 'some of'} the same words"
    if found.places < 0.1:
        return f"they {words}"
    return f"they edit {'mostly' if found.places >= 0.5 else 'some of'} the same places, and {words}"


def marked(found: list[Collision]) -> list[Collision]:
    """The collisions of one pair, or of one workspace with the main branch. If they are alike, each says so."""
    duplicate = next((one for one in found if KINDS[one.kind].is_duplicate), None)
    if duplicate is None:
        return found
    return [
        replace(one, alike=duplicate.alike)
        if pair_of(one) == pair_of(duplicate) and one.held in (None, duplicate.held)
        else one
        for one in found
    ]


def said_once(collisions: list[Collision]) -> list[Collision]:
    """That two look like the same change needs no line of its own, where one of theirs that is as bad says so."""
    said = {(pair_of(one), one.severity) for one in collisions if one.alike and not KINDS[one.kind].is_duplicate}
    return [
        one
        for one in collisions
        if not KINDS[one.kind].is_duplicate
        or all((pair_of(one), severity) not in said for severity in ("critical", "warn", one.severity))
    ]
