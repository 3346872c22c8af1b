"""Asking to see a teammate's change. The rules only pass the word on: consent and contents stay on the laptops."""

from schemas import events as e
from schemas import signals as s
from schemas.domain.kinds import KINDS
from streams.rules.follow_up.updates import Words, listeners, send
from streams.rules.state.decision import Decision, Undecidable
from streams.rules.state.evolve_course import LAST_GRANTED
from streams.rules.state.pod import Episode, Pod


def take(decision: Decision, body: s.Showing) -> None:
    pod = decision.pod
    raised = pod.interventions.get(body.intervention)
    if not raised or body.member not in raised.subject.engineers or not KINDS[raised.subject.kind].pairs_checkouts:
        raise Undecidable("it is not about a card between this member's checkout and another")
    match body:
        case s.DiffWanted():
            author = next((one for one in raised.subject.engineers if one != body.member), body.member)
            asker = body.request, body.member, body.device, body.key
            decision.emit(e.DiffAsked(*asker, author, body.intervention, body.whole))
            episodes = _parts(pod, body.member, body.intervention) if body.whole else _own(pod, body.intervention)
            waiting = [(one, side) for one in episodes for side in one.collision.sides if side.member == author]
            for listener in listeners(pod, waiting, dismissers_too=True):
                words = Words(
                    f"{body.member} asks to see your change to {listener.files_of(listener.side)}.",
                    "podmate share",
                    True,
                )
                lead = pod.interventions.get(listener.lead)
                gist = body.device, listener.files, lead and lead.heard.get(LAST_GRANTED)
                send(decision, listener, "asked", words, gist)
        case s.DiffGiven():
            decision.emit(e.DiffShown(body.intervention, body.member, body.reader))
        case s.CardShared():
            episodes = _parts(pod, body.member, body.intervention)
            waiting = [(one, side) for one in episodes for side in one.collision.sides if side.member != body.member]
            for listener in listeners(pod, waiting):
                words = Words(
                    f"{body.member} shows you their change to {listener.files_of(listener.other)}.",
                    "podmate diff",
                    True,
                )
                send(decision, listener, "shared", words, decision.at.isoformat())


def _own(pod: Pod, intervention: str) -> list[Episode]:
    episode = pod.episodes.get(pod.interventions[intervention].episode)
    return [episode] if episode and episode.intervention == intervention else []


def _parts(pod: Pod, member: str, intervention: str) -> list[Episode]:
    """The open episodes between two checkouts that are on this member's card for it."""
    lead = pod.interventions[intervention].cards.get(member, intervention)
    return [
        episode
        for episode in pod.episodes.values()
        if (raised := pod.interventions.get(episode.intervention or ""))
        and raised.cards.get(member) == lead
        and KINDS[episode.collision.kind].pairs_checkouts
    ]
