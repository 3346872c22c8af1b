"""The part of `evolve` that keeps what has come of each episode's cards."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from streams.rules.state import evolve_memory
from streams.rules.state.pod import Departure, Pod

STOPS_KEPT = 2_000
CARDS_KEPT = 50
LAST_GRANTED = "granted"

_Step = e.PlanChanged | e.SideMoved | e.CardCarried | e.ConflictMet | e.CardEnded


def evolve(pod: Pod, event: _Step, at: datetime) -> None:
    if isinstance(event, e.ConflictMet):
        note_stop(pod, event.stop)
    if (
        isinstance(event, e.CardEnded)
        and event.ending == "resolved_in_merge"
        and KINDS[event.subject.kind].is_shared_file
    ):
        evolve_memory.confirmed(pod, event)
    if (episode := pod.episodes.get(event.episode)) is None:
        return
    course = episode.course
    match event:
        case e.PlanChanged():
            _change(pod, episode.id, plan=event.plan)
        case e.SideMoved():
            left = course.left | {event.workspace: Departure(event, at)} if event.edits else course.left
            _change(pod, episode.id, left=left, eased_by=course.eased_by or event.workspace)
        case e.CardCarried():
            _change(pod, episode.id, cards=(*course.cards, event.intervention)[-CARDS_KEPT:])
        case e.ConflictMet():
            stopped_at = course.stopped_at or at - timedelta(seconds=event.seconds_ago)
            _change(pod, episode.id, stopped_at=stopped_at, resolved_at=at if event.resolved else course.resolved_at)
        case e.CardEnded() if event.ending is None:
            _change(pod, episode.id, ending=None, stopped_at=None, resolved_at=None)
        case e.CardEnded():
            _change(pod, episode.id, ending=event.ending)


def raised(pod: Pod, event: e.InterventionRaised) -> None:
    if event.collision.kind in SEEN_IN_GIT and (episode := pod.episodes.get(event.episode)):
        plan = event.card.plan if event.card.plan and event.card.plan.by else episode.course.plan
        _change(
            pod, episode.id, cards=(*episode.course.cards, event.intervention)[-CARDS_KEPT:], plan=plan, ending=None
        )


def landed(pod: Pod, episode_id: str, at: datetime) -> None:
    if episode := pod.episodes.get(episode_id):
        _change(pod, episode_id, landed_at=episode.course.landed_at or at)


def stands(pod: Pod, episode_id: str) -> None:
    """The collision is there, so both of its sides are."""
    episode = pod.episodes[episode_id]
    if episode.course.eased_by:
        _change(pod, episode_id, left={}, eased_by=episode.course.eased_by if episode.eased_at else None)


def heard(pod: Pod, event: e.UpdateSent, at: datetime) -> None:
    if lead := pod.interventions.get(event.lead):
        pod.interventions[event.lead] = replace(lead, heard=lead.heard | {event.about: event.gist})
    if event.update == "shared":
        granted(pod, event.intervention, event.by, at)


def granted(pod: Pod, intervention: str, author: str, at: datetime) -> None:
    """Consent can be withdrawn unseen, so the next request is news again."""
    card = known.cards.get(author, "") if (known := pod.interventions.get(intervention)) else ""
    if lead := pod.interventions.get(card):
        pod.interventions[card] = replace(lead, heard=lead.heard | {LAST_GRANTED: at.isoformat()})


def note_stop(pod: Pod, stop: str) -> None:
    pod.stops[stop] = None
    if len(pod.stops) > STOPS_KEPT:
        del pod.stops[next(iter(pod.stops))]


def _change(pod: Pod, episode_id: str, **changes: object) -> None:
    """No index of the episodes depends on a course."""
    episode = pod.episodes[episode_id]
    pod.episodes[episode_id] = replace(episode, course=replace(episode.course, **changes))
