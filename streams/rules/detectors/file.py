"""Two workspaces have changed one file."""

from itertools import product

from schemas.domain.collisions import ACTION_WORDS, Card, Collision, Held, both_names, short_names, side_names
from schemas.domain.work import Work, in_words
from streams.rules.detectors.interface import Detector, Evidence, Key, key_with
from streams.rules.detectors.phrases import file_name, local_rebase, on_main_now, what_they_did, why_it_matters
from streams.rules.prediction.claims import claims_of, contested_by, names_in
from streams.rules.prediction.clashes import Clash
from streams.rules.prediction.collisions import collision_of, why_held, worst_by_path
from streams.rules.prediction.corrections import corrected
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.merge import foresee
from streams.rules.prediction.workspace import Workspace


def between(first: Workspace, second: Workspace, evidence: Evidence) -> list[Collision]:
    """Git's own merge is of what the two have checked out, and not their parked work."""
    borrowed, merge_result = evidence.borrowed, evidence.merge_result
    found = list[tuple[Collision, Held | None]]()
    for ours, theirs in product((first, *first.parked), (second, *second.parked)):
        if ours.work.checkout.root != theirs.work.checkout.root:
            continue
        across = ours.work.checkout.release != theirs.work.checkout.release
        left = foresee(ours.footprint, theirs.footprint)
        clashes = _with_carried(left, ours, theirs)
        if merge_result and ours is first and theirs is second:
            clashes = corrected(clashes, merge_result, ours.merged_footprint, theirs.merged_footprint)
        remaining = {clash.path for clash in left if clash.conflict}
        for clash in clashes:
            views = (ours, theirs, clash), (theirs, ours, clash.flipped())
            if any(_is_inherited(one, view) for one, _, view in views):
                continue
            sides = tuple(
                one.side(view.ours, view.our_hunks, _is_avoidable(one, other, view, remaining))
                for one, other, view in views
            )
            reasons = [why_held(one, view, borrowed) for one, _, view in views]
            held: Held | None = "review" if "review" in reasons else reasons[0] or reasons[1]
            found.append((collision_of("file", clash, ours, sides), "other_target" if across else held))
    return worst_by_path(found)


def _with_carried(left: list[Clash], ours: Workspace, theirs: Workspace) -> list[Clash]:
    """Git's view decides what conflicts. But work that has landed shares a file or a function with no one."""
    if ours.merged_footprint is ours.footprint and theirs.merged_footprint is theirs.footprint:
        return left
    remaining = {clash.path: clash for clash in left}

    def is_with_main(clash: Clash) -> bool:
        """Whoever lacks the landed change conflicts with the main branch there, and hears of it that way."""
        lacking = ours if clash.theirs in theirs.work.carried.changes.files else theirs
        known = any(one.conflict and one.path == clash.path for one in lacking.main_clashes)
        return known or (clash.ours.base_digest == clash.theirs.base_digest and clash.path not in lacking.on_main)

    found = []
    for clash in foresee(ours.merged_footprint, theirs.merged_footprint):
        rest = remaining.get(clash.path)
        if clash.conflict and ((rest and rest.conflict) or not is_with_main(clash)):
            found.append(clash)
        elif rest and not (rest.conflict or rest.cause == "unknown") and clash.cause != "unknown":
            found.append(rest)
        elif rest or clash.cause == "unknown":
            found.append(clash)
    return found


def _is_inherited(ours: Workspace, clash: Clash) -> bool:
    inherited = ours.work.checkout.inherited
    return bool(inherited) and is_borrowed(clash.ours, clash.our_hunks, inherited)


def _is_avoidable(ours: Workspace, theirs: Workspace, clash: Clash, remaining: set[str]) -> bool:
    if ours.work.carried.onto == theirs.work.checkout.branch:
        return clash.conflict and bool(clash.ours.commit and clash.theirs.commit)
    return clash.conflict and clash.path not in remaining and clash.ours in ours.work.carried.changes.files


def _contests(work: Work) -> frozenset[str]:
    return contested_by(names_in(work))


def _key(collision: Collision) -> Key:
    """Once one side has landed, it goes on as the other's conflict with the main branch."""
    if collision.landed:
        return Key("main", collision.path, frozenset([collision.sides[-1].workspace]))
    return key_with(collision, collision.path)


def _card(collision: Collision) -> Card:
    if collision.landed:
        return _landed(collision)
    both = both_names(collision.sides)
    message = f"{both} {what_they_did(collision)}"
    message += "".join(f" {side.checkout} is {side.member}'s branch." for side in collision.sides if side.pushed_at)
    outcome = "Git will conflict." if collision.conflict else "That has been a problem before."
    spoken = f"{both} are both changing {file_name(collision.path)}. {outcome}"
    voice = spoken if collision.severity == "critical" else None
    if known := collision.seen_before:
        step = f"Check with {known.owner}, and do"
        if known.owner in collision.engineers:
            # The owner reads this card too.
            others = [name for name in collision.engineers if name != known.owner]
            step = f"{others[0]}: check with {known.owner}, and do" if others else "Do"
        step += f" what worked last time: {ACTION_WORDS[known.action]}."
        message += f" Seen before: {known.owner} owns this file."
        return Card(message, why_it_matters(collision), step, known.action, voice)
    step = "Agree on the change before going on." if collision.conflict else "Compare notes before going on."
    return Card(message, why_it_matters(collision), step, "ping_teammate", voice)


def _landed(collision: Collision) -> Card:
    (first, second) = side_names(collision.sides)
    side = collision.sides[-1]
    target = collision.target or "main"
    lines = f" ({in_words(side.lines)})" if side.lines else ""
    step = f"{second}: fetch and rebase onto {target}, while the conflict is small."
    what = f"{first}'s change to {collision.path} has landed on {target}, and {second}'s"
    if len(collision.engineers) == 1 and not collision.sides[0].pushed_at:
        ours = short_names(collision.sides)[-1]
        what = f"The change to {collision.path} from {first} has landed on {target}, and that in {ours}"
    return Card(
        f"{on_main_now(collision)} {what} conflicts with it{lines}.",
        why_it_matters(collision),
        local_rebase(collision) if collision.unpushed else step,
        "rebase_on_main",
        voice=f"{second}, a change to {file_name(collision.path)} that conflicts with yours is on main now.",
        to=(side.member,),
    )


DETECTOR = Detector(_card, _key, between=between, claims=claims_of, contests=_contests)
