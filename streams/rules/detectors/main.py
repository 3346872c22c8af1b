"""A workspace conflicts with what the main branch has gained since it left that."""

from collections.abc import Iterator

from schemas.domain.collisions import Card, Collision, Held, side_names
from schemas.domain.work import Changes
from streams.rules.detectors.interface import Detector, Evidence
from streams.rules.detectors.phrases import file_name, local_rebase, what_they_did, why_it_matters
from streams.rules.prediction.collisions import Borrowed, as_unpushed, collision_of, why_held, worst_by_path
from streams.rules.prediction.corrections import corrected
from streams.rules.prediction.footprint import Footprint
from streams.rules.prediction.merge import foresee
from streams.rules.prediction.workspace import Workspace


def with_main(workspace: Workspace, evidence: Evidence, unfetched: Changes | None = None) -> list[Collision]:
    """Only what conflicts or could not be compared counts here: the main branch touching a file is everyday life.

    `unfetched` are changes on it that a teammate reported, from whichever base, in place of those that we know of.
    """
    borrowed, merge_result = evidence.borrowed, evidence.merge_result
    found = list[tuple[Collision, Held | None]]()
    for ours in (workspace, *workspace.parked):
        if unfetched:
            clashes = [clash for clash in foresee(ours.merged_footprint, Footprint(unfetched)) if clash.conflict]
        else:
            clashes = ours.main_clashes
        if merge_result and ours is workspace:
            clashes = corrected(clashes, merge_result, ours.merged_footprint, Footprint(ours.work.main))
        left = ours.against(ours.work.main, ours.footprint) if ours.work.carried.after else []
        remaining = {clash.ours.path for clash in left if clash.conflict and not clash.ours.commit}
        for clash in clashes:
            if clash.conflict or clash.cause == "unknown":
                is_avoidable = clash.conflict and not unfetched and clash.ours.path not in remaining
                sides = (ours.side(clash.ours, clash.our_hunks, is_avoidable),)
                found.append((collision_of("main", clash, ours, sides), why_held(ours, clash, borrowed)))
    return worst_by_path([*found, *(() if unfetched else _with_local_main(workspace, borrowed))])


def _with_local_main(workspace: Workspace, borrowed: Borrowed) -> Iterator[tuple[Collision, Held | None]]:
    for ours, main in workspace.behind_local_main:
        for clash in foresee(ours.footprint, main.footprint):
            if clash.conflict or clash.cause == "unknown":
                is_avoidable = ours.work.carried.onto == main.work.checkout.branch and bool(clash.ours.commit)
                sides = (ours.side(clash.ours, clash.our_hunks, clash.conflict and is_avoidable),)
                yield as_unpushed(collision_of("main", clash, ours, sides), main), why_held(ours, clash, borrowed)


def _card(collision: Collision) -> Card:
    side = collision.sides[0]
    target = collision.target or "main"
    both = f"{target} moved: it and {side_names(collision.sides)[0]}"
    if collision.unpushed:
        both = f"{side.member}'s {side.branch or side.checkout} and the unpushed commits on {target}"
    message = f"{both} {what_they_did(collision)}"
    step = side.rebase or f"Rebase onto {target} or merge it now, while the conflict is small."
    step = local_rebase(collision) if collision.unpushed else step
    spoken = f"{side.member}, your changes to {file_name(collision.path)} conflict with the main branch."
    voice = spoken if collision.severity == "critical" else None
    return Card(message, why_it_matters(collision), step, "rebase_on_main", voice)


DETECTOR = Detector(_card, alone=with_main)
