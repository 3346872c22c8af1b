"""Two workspaces seem to be making the same change."""

from collections.abc import Iterable
from itertools import product

from msgspec.structs import replace

from schemas.domain.collisions import Alike, Card, Collision, Held, Side, short_names, side_names
from schemas.domain.kinds import Kind
from schemas.domain.sketches import Likeness, likeness
from schemas.domain.work import Checkout, FileChange
from streams.rules.detectors.interface import Detector, Evidence, key_with
from streams.rules.prediction.collisions import held_back
from streams.rules.prediction.duplicates import in_words, likeness_of
from streams.rules.prediction.workspace import Workspace


def between(first: Workspace, second: Workspace, evidence: Evidence) -> list[Collision]:
    """One at most, however many files it has. What is checked out comes before what is parked."""
    for ours, theirs in product((first, *first.parked), (second, *second.parked)):
        if (found := likeness_of(ours, theirs)) is None:
            continue
        verdict = evidence.judged(ours.line, theirs.line)
        if verdict != "distinct" and (found.is_alike or verdict) and (sides := _sides(ours, theirs)):
            collision = collision_for("duplicate", found, ours.work.checkout, sides, bool(verdict))
            if _is_a_copy(ours, theirs, evidence) or _is_a_copy(theirs, ours, evidence):
                collision = replace(collision, severity="info")
            return [held_back(collision, _held(ours, evidence) or _held(theirs, evidence))]
    return []


def resembles(first: Workspace, second: Workspace) -> bool:
    pairs = product(first.sketches, second.sketches)
    return any(likeness(ours, theirs).is_alike for ours, theirs in pairs)


def collision_for(
    kind: Kind, found: Likeness, checkout: Checkout, sides: tuple[Side, ...], confirmed: bool, commit: str = ""
) -> Collision:
    return Collision(
        kind=kind,
        repo=checkout.repo.name,
        repo_id=checkout.repo.marks[0],
        path=min(side.path for side in sides),
        severity="warn" if found.is_striking else "info",
        cause="same_change",
        conflict=False,
        sides=sides,
        target=checkout.target,
        alike=Alike(in_words(found), commit, confirmed),
    )


def _is_a_copy(source: Workspace, copy: Workspace, evidence: Evidence) -> bool:
    """Commits, to the byte, in other work of their member's or on the main branch: most likely they were squashed."""
    checkout = copy.work.checkout
    is_local = not (source.work.checkout.pushed or checkout.pushed)
    is_own = source.member == copy.member or (evidence.one_member and is_local)
    is_landing = checkout.target and checkout.branch == checkout.target.partition("/")[2]
    if not (is_own or is_landing):
        return False
    copied = {file.path: file.digest for file in copy.work.changes.files}
    is_pushed = bool(source.work.checkout.pushed)
    return all((is_pushed or file.commit) and copied.get(path) == file.digest for path, file in _files(source).items())


def _held(ours: Workspace, evidence: Evidence) -> Held | None:
    checkout = ours.work.checkout
    is_committed = all(file.commit for file in ours.work.changes.files)
    if checkout.received and is_committed and {*checkout.commits} <= {*evidence.borrowed(ours)}:
        return "review"
    return "parked" if ours.is_parked else None


def _sides(ours: Workspace, theirs: Workspace) -> tuple[Side, ...]:
    """At a file that both change, if there is one."""
    mine, other = _files(ours), _files(theirs)
    if not (mine and other):
        return ()
    shared = mine.keys() & other.keys()
    files = (some[lead(shared or some)] for some in (mine, other))
    return tuple(one.side(file, file.hunks) for one, file in zip((ours, theirs), files, strict=True))


def _files(workspace: Workspace) -> dict[str, FileChange]:
    return {file.path: file for file in workspace.work.changes.files if not file.quiet and file.status != "undone"}


def lead(paths: Iterable[str]) -> str:
    """By name alone, so that a save does not change it. A test or a manual says less of a change than its code."""
    return min(paths, key=lambda path: (any(word in path.lower() for word in ("test", "spec", "doc")), path))


def _card(collision: Collision) -> Card:
    assert collision.alike
    first, second = side_names(collision.sides)[0], short_names(collision.sides)[-1]
    paths = [*dict.fromkeys(side.path for side in collision.sides)]
    are = "is" if collision.alike.confirmed else "looks like"
    message = (
        f"The work of {first} and of {second} in {' and '.join(paths)} {are} the same change: {collision.alike.why}."
    )
    message += "".join(f" {side.checkout} is {side.member}'s branch." for side in collision.sides if side.pushed_at)
    why = "If both go on, the work is done twice, and git may merge both copies without a word."
    return Card(message, why, "", "ping_teammate")


DETECTOR = Detector(_card, lambda collision: key_with(collision, ""), between=between, resembles=resembles)
