"""What the side that waits hears when the other has landed, or has got out of its way."""

import shlex

from schemas.domain.collisions import Collision, Side
from streams.rules.follow_up import heirs
from streams.rules.follow_up.sides import Fate, fate, is_on_own_main, landed_locally
from streams.rules.follow_up.updates import Listener, Words, card_on, listeners, other_side, send
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod


def of_landings(decision: Decision, episodes: list[Episode]) -> None:
    """These are conflicts with what has landed."""
    pod = decision.pod
    for listener in listeners(pod, [(one, one.collision.sides[-1]) for one in episodes], dismissers_too=True):
        local = listener.collision.target if listener.collision.unpushed else None
        send(decision, listener, "landed", _landed(pod, listener, True, local))


def of_easing(decision: Decision, episodes: list[Episode], settled: bool) -> None:
    """Whoever eased the collision knows, and whoever has landed or dropped their change waits for nothing."""
    pod = decision.pod
    waiting: dict[Fate, list[tuple[Episode, Side]]] = {}
    for episode in episodes:
        collision = episode.collision
        goes_on = heirs.is_in_doubt(episode) or heirs.heir_of(pod, episode)
        is_over = collision.landed or (collision.breakage and collision.breakage.merged)
        are_apart = collision.sides[0].workspace != collision.sides[-1].workspace
        for side in collision.sides if are_apart and not is_over else ():
            other = other_side(collision, side)
            theirs = fate(pod, episode, other)
            has_acted = theirs != "going_on" or episode.course.eased_by == other.workspace
            # This side's next report will say whether it still collides with the local main branch.
            is_early = not settled and (collision.conflict or collision.breaks) and landed_locally(pod, episode, other)
            is_news = (theirs == "landed" and not is_early) or (settled and has_acted and not goes_on)
            if is_news and side.workspace not in episode.course.left and fate(pod, episode, side) == "going_on":
                waiting.setdefault(theirs, []).append((episode, side))
    for theirs, some in waiting.items():
        for listener in listeners(pod, some):
            if _collides_still(pod, listener):
                continue
            if theirs == "landed":
                after = filter(None, (heirs.heir_of(pod, episode) for episode in listener.episodes))
                conflicts = any(heir.collision.conflict or heir.collision.breaks for heir in after)
                local = landed_locally(pod, listener.episodes[0], listener.other)
                send(decision, listener, "landed", _landed(pod, listener, conflicts, local), final=not conflicts)
            else:
                send(decision, listener, "cleared", _cleared(pod, listener, theirs), final=True)


def _collides_still(pod: Pod, listener: Listener) -> bool:
    """In another file of the same card."""
    return any(
        not episode.eased_at
        and any(side.workspace == listener.other.workspace for side in episode.collision.sides)
        and (raised := pod.interventions.get(card_on(episode)))
        and raised.cards.get(listener.side.member) == listener.lead
        for episode in pod.episodes_of(listener.side.workspace)
    )


def _landed(pod: Pod, listener: Listener, conflicts: bool, local: str | None = None) -> Words:
    """`local` is the main branch, where that has it unpushed."""
    collision = listener.collision
    side = listener.side
    workspace = pod.workspaces.get(side.workspace)
    change = workspace.change_of(side) if workspace else None
    # A stash that conflicts on its way back is easily left behind, or committed with its markers.
    must_commit = bool(conflicts and change and not change[1].commit)
    whose = f" from {listener.name(listener.other)}" * (listener.other != side)
    where = f"{local}, which is not pushed yet" if local else collision.target or "main"
    message = f"The change to {_landed_files(listener)}{whose} has landed on {where}. "
    plan = listener.episodes[0].course.plan
    if plan and plan.keep and plan.workspace != side.workspace:
        return Words(f"{message}The plan is that {listener.name(side)} drops the same change.")
    if collision.alike:
        message += "It looks like the same change: compare them with `podmate diff` first. "
    message += f"{listener.name(side)} can {'commit and ' * must_commit}rebase now, and "
    if collision.breaks:
        message += "must then bring the change in line with it."
    elif side.rebase:
        message += "this command leaves out its commits that have landed."
    else:
        message += "git will stop on the conflict." if conflicts else "try the two together."
    return Words(message, "git commit -a && " * must_commit + _rebase(pod, collision, side, local))


def _landed_files(listener: Listener) -> str:
    breakage = listener.collision.breakage
    return breakage.on_main if breakage and listener.other == listener.side else listener.files_of(listener.other)


def _rebase(pod: Pod, collision: Collision, side: Side, local: str | None) -> str:
    workspace = pod.workspaces.get(side.workspace)
    checkout = workspace.work.checkout if workspace else None
    target = local or (checkout and checkout.target) or collision.target or "main"
    is_parked = checkout and side.branch and checkout.branch != side.branch
    rebase = side.rebase or shlex.join(["git", "rebase", "--autostash", target, *[side.branch or ""] * bool(is_parked)])
    has_remote = bool(checkout and checkout.fetched_at) or target.startswith(("origin/", "upstream/"))
    return f"git fetch && {rebase}" if has_remote and not local else rebase


def _cleared(pod: Pod, listener: Listener, theirs: Fate) -> Words:
    name = listener.name(listener.other)
    ours = listener.name(listener.side)
    files = listener.files_of(listener.other)
    if theirs == "unheard":
        return Words(f"{name} no longer reports the change to {files}, so its card is closed.", "podmate check")
    first = listener.episodes[0]
    has_left = listener.other.workspace in first.course.left and not is_on_own_main(pod, first, listener.other)
    did = f"has withdrawn the change to {files}" if has_left else f"has reworked {files}"
    beside = (one for episode in listener.episodes for one in heirs.standing_beside(pod, episode, listener.side))
    if any(one.collision.conflict and not one.collision.held for one in beside):
        return Words(f"{name} {did}, but {ours} still conflicts with other work there.", "podmate status")
    return Words(f"{name} {did}, so {ours} need not wait.", "podmate check")
