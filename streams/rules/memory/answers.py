"""A member's answer to a card: which of its parts that covers, and what is recorded for each."""

from typing import Literal

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.kinds import KINDS
from schemas.signals import Answered
from streams.rules.memory import learning
from streams.rules.state.decision import Decision, Undecidable, derived_id
from streams.rules.state.pod import Pod, Raised


def take_answer(decision: Decision, answer: Answered) -> list[str]:
    """Returns the interventions that it covers."""
    pod = decision.pod
    named = pod.interventions.get(answer.intervention)
    if named is None or answer.member not in named.subject.engineers:
        raise Undecidable("the answer is to an intervention that this member was not given")
    if answer.owner and answer.owner not in pod.members:
        raise Undecidable("the chosen owner is not a member of this pod")
    card = named.cards.get(answer.member)
    parts = {answer.intervention: named} | (_covered(pod, answer.member, card) if answer.whole and card else {})
    choice = derived_id(answer.member, card) if len(parts) > 1 else None
    taught = set[str]()
    for intervention, raised in parts.items():
        outcome = _outcome(raised, answer if raised is named else _for_part(answer, intervention, raised))
        _record(decision, raised, outcome)
        # An owner makes later warnings critical, so only two people's changes to the file are evidence enough.
        if KINDS[raised.subject.kind].is_shared_file and not outcome.teaches_owner:
            learning.take_back_owner(decision, raised, outcome)
        elif KINDS[raised.subject.kind].is_shared_file and raised.subject.file not in taught:
            taught.add(raised.subject.file)
            learning.learn_owner(decision, raised, outcome, choice)
        # The main branch only ever speaks up for a conflict.
        if not KINDS[raised.subject.kind].is_private:
            learning.learn_quiet(decision, outcome, choice)
    return [*parts]


def _covered(pod: Pod, member: str, card: str) -> dict[str, Raised]:
    """What the card shows, and what the member's earlier answer covered. Of a card that is over, every part."""
    parts = {one: raised for one, raised in pod.interventions.items() if raised.cards.get(member) == card}
    episodes = (pod.episodes.get(raised.episode) for raised in parts.values())
    shown = {episode.intervention for episode in episodes if episode and episode.is_on_a_card} & parts.keys()
    return {one: raised for one, raised in parts.items() if not shown or one in shown or _given(raised, member)}


def _for_part(answer: Answered, intervention: str, raised: Raised) -> Answered:
    """A conflict with the main branch has no owner, and what works for it does not work between two members."""
    if not KINDS[raised.subject.kind].is_shared_file:
        return replace(answer, intervention=intervention, owner=None, action=None)
    action = None if answer.action == "rebase_on_main" else answer.action
    return replace(answer, intervention=intervention, action=action)


def _given(raised: Raised, member: str) -> e.OutcomeRecorded | None:
    return next((outcome for outcome in raised.outcomes if outcome.member == member), None)


def _record(decision: Decision, raised: Raised, outcome: e.OutcomeRecorded) -> None:
    earlier = _given(raised, outcome.member)
    if earlier is None or replace(earlier, replaces=None, after=None) != outcome:
        lead = decision.pod.interventions.get(raised.cards.get(outcome.member, ""))
        last = lead.answers.get(outcome.member) if lead else None
        replaces = earlier.answer if earlier else None
        decision.emit(replace(outcome, replaces=replaces, after=None if last == replaces else last))


def _outcome(raised: Raised, answer: Answered) -> e.OutcomeRecorded:
    """Git's evidence shows a conflict or a shared function to be real. For less than that, the answer has to."""
    proven = raised.conflict or raised.cause in ("same_function", "same_definition")
    real = (proven or answer.answer == "accepted") if answer.real is None else answer.real
    basis: Literal["git", "member"] = "git" if proven and answer.real is None else "member"
    evidence = answer.intervention, raised.episode, answer.member, answer.answer
    return e.OutcomeRecorded(*evidence, raised.subject, raised.conflict, real, basis, answer.owner, answer.action)
