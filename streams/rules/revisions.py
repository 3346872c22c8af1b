"""An open card follows the facts. Its words are revised in the log, and no one is interrupted."""

from collections import defaultdict

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.collisions import Collision
from schemas.domain.kinds import SEEN_IN_GIT, SEEN_ON_SCREENS
from streams.rules.cards.plans import Plans
from streams.rules.cards.wording import card_for, card_order, with_parts, with_plan
from streams.rules.memory import precedents
from streams.rules.screens import observations
from streams.rules.state import line_drift
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode, Pod
from streams.rules.work import reports

_ABOUT_AN_EPISODE = (e.CollisionChanged, e.CollisionLanded, e.CollisionCleared, e.PlanChanged)


def renumber(decision: Decision) -> None:
    """Logs the line numbers that have waited long enough."""
    pod = decision.pod
    _look_again(decision, [pod.episodes[one] for one in line_drift.due(pod, decision.at)])
    # The timer would go off for ever if nothing were logged for one.
    for episode in line_drift.due(pod, decision.at):
        decision.emit(e.CollisionChanged(episode, pod.episodes[episode].collision, minor=True))


def cite_lessons(decision: Decision) -> None:
    if any(isinstance(event, e.LessonEnded) and event.kind == "owner" for event in decision.events):
        _look_again(decision, precedents.outdated(decision.pod))


def reword(decision: Decision) -> None:
    """Revises each card that this decision's events bear on, by its own collision or by one of its parts."""
    pod = decision.pod
    episodes = [*_concerned(pod, decision.events).values()]
    parts = _parts(pod) if episodes else {}
    plans = Plans(pod)
    for episode in episodes:
        collision = episode.collision
        shown = episode.shown
        if episode.intervention and shown:
            card = card_for(collision)
            card = with_parts(card, collision, parts.get(episode.intervention, []))
            card = with_plan(card, plans.of(episode, collision))
            card = replace(card, to=shown.card.to, voice=shown.card.voice and card.voice)
            if (card, collision.sides) != (shown.card, shown.sides):
                decision.emit(e.InterventionRevised(episode.intervention, episode.id, False, card, collision))


def _look_again(decision: Decision, episodes: list[Episode]) -> None:
    collisions = [episode.collision for episode in episodes]
    for workspace in dict.fromkeys(one.sides[-1].workspace for one in collisions if one.kind in SEEN_IN_GIT):
        reports.reconcile_workspace(decision, workspace)
    if any(one.kind in SEEN_ON_SCREENS for one in collisions):
        observations.reconcile_all(decision)


def _concerned(pod: Pod, events: list[e.Event]) -> dict[str, Episode]:
    interventions: list[str | None] = []
    for event in events:
        if isinstance(event, _ABOUT_AN_EPISODE) and event.episode in pod.episodes:
            interventions.append(pod.episodes[event.episode].intervention)
        elif isinstance(event, e.InterventionRaised):
            interventions += event.part_of.values()
        elif isinstance(event, e.InterventionEnded):
            interventions.append(event.intervention)
        elif isinstance(event, e.WorkChanged) and event.checkout:
            # A commit or a push may change who should go first.
            interventions += (episode.intervention for episode in pod.episodes_of(event.workspace))
    known = [pod.interventions[one] for one in interventions if one in pod.interventions]
    leads = [pod.interventions[card] for one in known for card in one.cards.values() if card in pod.interventions]
    episodes = (pod.episodes.get(raised.episode) for raised in (*known, *leads))
    return {episode.id: episode for episode in episodes if episode and episode.is_on_a_card}


def _parts(pod: Pod) -> dict[str, list[Collision]]:
    """The other collisions on each card."""
    found = defaultdict(list)
    for episode in pod.episodes.values():
        if episode.is_on_a_card and (raised := pod.interventions.get(episode.intervention or "")):
            for card in {*raised.cards.values()} - {episode.intervention}:
                found[card].append(episode.collision)
    return {card: sorted(parts, key=card_order) for card, parts in found.items()}
