"""The part of `evolve` that keeps what members were told, what they answered and what that taught."""

from datetime import datetime
from itertools import takewhile

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Subject
from streams.rules.state import episode_index
from streams.rules.state.known_conflicts import with_present
from streams.rules.state.pod import Burst, Left, Pod, Proof, Raised, Shown

LEFT_KEPT = 1_000
PROOFS_KEPT = 50


def edits_left(pod: Pod, event: e.EditsLeft) -> None:
    known = pod.interventions.get(event.intervention)
    key = f"{event.member}/{event.path}"
    if known and event.member in known.cards:
        pod.left.pop(key, None)
        pod.left[key] = Left(known.cards[event.member], event.edits)
        if len(pod.left) > LEFT_KEPT:
            del pod.left[next(iter(pod.left))]


def ended(pod: Pod, intervention: str, at: datetime) -> None:
    for old in list(takewhile(lambda old: at - pod.ended[old] > e.ANSWERABLE_FOR, pod.ended)):
        del pod.ended[old]
        pod.interventions.pop(old, None)
    pod.ended[intervention] = at


def raised(pod: Pod, event: e.InterventionRaised, at: datetime) -> None:
    collision = event.collision
    told = {"told": collision.severity, "told_conflict": collision.conflict, "quieted": False, "shelved": False}
    episode_index.update(pod, event.episode, at, intervention=event.intervention, **told)
    shown = Shown(event.card, collision.sides)
    spots = with_present(pod, (), collision, at)
    episode_index.update(pod, event.episode, at, shown=shown, spots=spots, still_told={})
    first = collision.sides[0].member
    subject = Subject.of(collision)
    to = collision.engineers if event.card.to is None else event.card.to
    cards = dict.fromkeys((*to, *event.muted), event.intervention) | event.part_of
    new = Raised(event.episode, subject, collision.cause, collision.conflict, first, event.card.action, (), cards)
    pod.interventions[event.intervention] = replace(new, muted=event.muted, at=at)
    for member, card in cards.items():
        if event.by and card == event.intervention:
            pod.bursts[member] = Burst(card, collision.weight, event.by, at)
        elif (burst := pod.bursts.get(member)) and (burst.card, burst.by) == (card, event.by):
            pod.bursts[member] = replace(burst, at=at)


def revised(pod: Pod, event: e.InterventionRevised, at: datetime) -> None:
    episode_index.update(pod, event.episode, at, shelved=event.shelved)
    if event.card is None or (episode := pod.episodes.get(event.episode)) is None:
        return
    collision = episode.collision
    known = pod.interventions.get(event.intervention)
    episode_index.update(pod, episode.id, at, shown=Shown(event.card, collision.sides))
    if known and not collision.landed:
        # An answer is taken back under the name that the file had when it was given.
        subject = known.subject if known.outcomes else Subject.of(collision)
        first = collision.sides[0].member
        pod.interventions[event.intervention] = replace(known, subject=subject, first=first, action=event.card.action)


def rearmed(pod: Pod, event: e.EpisodeRearmed, at: datetime) -> None:
    episode = pod.episodes.get(event.episode)
    if episode and (known := pod.interventions.get(episode.intervention or "")):
        dismissers = {outcome.member for outcome in known.outcomes if outcome.answer == "dismissed"}
        others = {member: card for member, card in known.cards.items() if member not in dismissers}
        untold = {"told": None, "told_conflict": False, "intervention": None, "shown": None, "shelved": False}
        episode_index.update(pod, episode.id, at, still_told=others, **untold)


def answered(pod: Pod, event: e.OutcomeRecorded) -> None:
    if known := pod.interventions.get(event.intervention):
        others = (outcome for outcome in known.outcomes if outcome.member != event.member)
        pod.interventions[event.intervention] = replace(known, outcomes=(*others, event))
        if lead := pod.interventions.get(card := known.cards.get(event.member, "")):
            pod.interventions[card] = replace(lead, answers=lead.answers | {event.member: event.answer})
    if KINDS[event.subject.kind].is_shared_file:
        _weigh(pod, event)
    older = pod.replaced.get(event.subject.file)
    if older and (older.intervention, older.member) == (event.intervention, event.member) and not event.teaches_owner:
        del pod.replaced[event.subject.file]


def _weigh(pod: Pod, event: e.OutcomeRecorded) -> None:
    proof = Proof(event.subject.signature, event.intervention, event.member)
    others = tuple(other for other in pod.proofs.pop(event.subject.file, ()) if other != proof)
    if proofs := (*others, proof) if event.teaches_owner else others:
        pod.proofs[event.subject.file] = proofs[-PROOFS_KEPT:]


def confirmed(pod: Pod, event: e.CardEnded) -> None:
    """Git's own word that a collision was real, which no answer takes back."""
    proof = Proof(event.subject.signature, event.intervention, "")
    others = (other for other in pod.proofs.get(event.subject.file, ()) if other != proof)
    pod.proofs[event.subject.file] = (*others, proof)[-PROOFS_KEPT:]


def lesson_ended(pod: Pod, event: e.LessonEnded, at: datetime) -> None:
    if event.kind == "quiet":
        pod.quiets.pop(event.subject.signature, None)
        for episode in list(pod.episodes.values()):
            if episode.quieted and Subject.of(episode.collision).signature == event.subject.signature:
                episode_index.update(pod, episode.id, at, told=None, quieted=False)
    elif (lesson := pod.owners.pop(event.subject.file, None)) and event.reason == "replaced":
        pod.replaced[event.subject.file] = lesson
    elif event.reason == "forgotten":
        pod.replaced.pop(event.subject.file, None)
        pod.proofs.pop(event.subject.file, None)
