"""An answer records the plan for its two sides, and the other side hears of it. The later answer's plan stands."""

from contextlib import suppress

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import ACTION_WORDS, Pair, Side, pair_of, side_called
from schemas.domain.kinds import KINDS
from schemas.domain.plans import Plan, with_note
from schemas.errors import PodmateError
from schemas.signals import Answered
from streams.rules.cards.plans import Plans, plan_with, takes_a_plan
from streams.rules.follow_up.updates import Listener, Words, listeners, send
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod


def follow(decision: Decision, answer: Answered, covered: list[str]) -> None:
    """`covered` are the interventions that it answers."""
    pod = decision.pod
    found = (pod.episodes.get(pod.interventions[one].episode) for one in covered)
    episodes = [*{one.id: one for one in found if one and one.intervention and not one.gone}.values()]
    pairs = {pair_of(one.collision): one for one in reversed(episodes) if takes_a_plan(one.collision)}
    changed = {pair for pair, episode in pairs.items() if _record(decision, answer, pair, episode)}
    waiting = [(pod.episodes[one.id], side) for one in episodes for side in _others(one, answer.member, changed)]
    for listener in listeners(pod, waiting, dismissers_too=bool(changed)):
        plan = listener.episodes[0].course.plan if takes_a_plan(listener.collision) else None
        gist: tuple[object, ...] = answer.answer, answer.real is False, answer.action, answer.owner, answer.note, plan
        gist += (answer.verdict,) if answer.verdict else ()
        send(decision, listener, "answered", _words(pod, listener, answer, plan), gist, plan=plan)


def _others(episode: Episode, member: str, changed: set[Pair]) -> list[Side]:
    """Once a side has landed it waits for nothing. In one member's two checkouts, coding agents wait for a plan."""
    collision = episode.collision
    if len(collision.engineers) == 1:
        return [*collision.sides[:1]] if pair_of(collision) in changed else []
    return [side for side in collision.sides[collision.landed :] if side.member != member]


def _record(decision: Decision, answer: Answered, pair: Pair, episode: Episode) -> bool:
    """Whether the plan changed."""
    pod = decision.pod
    before = Plans(pod).of(episode, episode.collision)
    plan = _plan_after(pod, answer, episode, before)
    for one in pod.episodes_of(episode.collision.sides[0].workspace):
        if one.course.cards and pair_of(one.collision) == pair and one.course.plan != plan:
            decision.emit(e.PlanChanged(one.id, plan))
    return plan != (before if before and before.by else None)


def _plan_after(pod: Pod, answer: Answered, episode: Episode, before: Plan | None) -> Plan | None:
    agreed = before if before and before.by else None
    if answer.answer == "dismissed" or answer.real is False:
        is_undone = agreed and (agreed.by == answer.member or (agreed.keep and answer.verdict == "distinct"))
        return None if is_undone else agreed
    collision = episode.collision
    # A plan to keep one side goes when the two are said to differ.
    if agreed and agreed.keep and answer.verdict == "distinct":
        agreed = before = None
    plan = before
    if name := answer.first or (answer.action == "hand_over" and _owner(pod, answer, episode)):
        # Of a whole card, a part between two others keeps its order.
        with suppress(PodmateError):
            plan = plan_with(collision, side_called(collision.sides, name))
            plan = replace(plan, keep=True) if answer.keep else plan
    is_the_same = plan and agreed and (plan.workspace, plan.keep) == (agreed.workspace, agreed.keep)
    if plan is None or (agreed and is_the_same and answer.note in ("", agreed.note)):
        return agreed
    return replace(plan, ground=None, by=answer.member, note=answer.note)


def _owner(pod: Pod, answer: Answered, episode: Episode) -> str | None:
    lesson = pod.owners.get(pod.interventions[episode.intervention or ""].subject.file)
    return answer.owner or (lesson.owner if lesson and KINDS[episode.collision.kind].is_shared_file else None)


def _words(pod: Pod, listener: Listener, answer: Answered, plan: Plan | None) -> Words:
    card = f"the card about {listener.files}"
    if answer.verdict and not answer.keep:
        card += f" (as {'two distinct changes' if answer.verdict == 'distinct' else 'the same change'})"
    can_diff = KINDS[listener.collision.kind].pairs_checkouts
    look = ("podmate diff", True) if can_diff else ("podmate status", False)
    if answer.answer == "dismissed" or answer.real is False:
        did = f"dismissed {card}" if answer.answer == "dismissed" else f"says that {card} is no real collision"
        conflict = " Git will still conflict." * listener.collision.conflict
        return Words(f"{answer.member} {did}.{conflict}{with_note(answer.note)}", *look)
    message = f"{answer.member} accepted {card}"
    if answer.action == "hand_over" and (owner := _owner(pod, answer, listener.episodes[0])) != answer.member:
        message += f", and hands it over to {owner or listener.side.member}"
    elif answer.action and answer.action != "ping_teammate":
        message += f", and chose to {ACTION_WORDS[answer.action]}"
    if plan is None:
        return Words(f"{message}.{with_note(answer.note)}", *look)
    if plan.by != answer.member:
        return Words(f"{message}, and agrees that {plan.order}.", *look)
    return Words(f"{message}. The plan: {plan.order}.{with_note(plan.note)}", *look)
