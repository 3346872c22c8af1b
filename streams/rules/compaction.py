"""A shorter log that leads to the same present: for a laptop, whose log must not grow for ever.

It keeps the events behind what is open or in force, and the last few cards and tasks that have ended. Each workspace's
reports become one.
"""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.verdicts import pair_key
from streams.rules.state.pod import Pod

ENDED_KEPT = 50

_HISTORY = (e.InterventionRaised, e.InterventionEnded, e.OutcomeRecorded, e.CardCarried, e.CardEnded, e.ConflictMissed)


def compacted(records: Sequence[e.Record], pod: Pod) -> tuple[list[e.Record], Pod]:
    """`pod` is the fold of the records. Returns those to keep, yet to be chained, and it without what was dropped."""
    needs = _Needs(pod)
    slots = [[needs.slot(event) for event in record.events] for record in records]
    last = {slot: (row, place) for row, some in enumerate(slots) for place, slot in enumerate(some)}
    kept = []
    for row, record in enumerate(records):
        events = (
            event
            for place, (event, slot) in enumerate(zip(record.events, slots[row], strict=True))
            if slot is True or (slot and last[slot] == (row, place))
        )
        kept.append(replace(record, events=tuple(events)))
    works = [
        replace(records[0], at=lease.at, events=(_whole(pod, id_),))
        for id_, lease in pod.leases.items()
        if id_ in pod.workspaces
    ]
    # The last record stays, for its position.
    return [kept[0], *works, *(record for record in kept[1:-1] if record.events), *kept[1:][-1:]], needs.state()


def dropped_history(records: Sequence[e.Record], kept: Sequence[e.Record]) -> list[e.Record]:
    """What a report on past cards needs of the events that were not kept."""
    staying = {id(event) for record in kept for event in record.events}
    past = (
        [one for one in record.events if isinstance(one, _HISTORY) and id(one) not in staying] for record in records
    )
    return [replace(record, events=tuple(events)) for record, events in zip(records, past, strict=True) if events]


def _whole(pod: Pod, id_: str) -> e.WorkChanged:
    workspace = pod.workspaces[id_]
    lease = pod.leases[id_]
    work = workspace.work
    return e.WorkChanged(
        id_,
        workspace.member,
        lease.seq,
        lease.device,
        work.checkout,
        work.changes.files,
        (),
        work.changes.moved_dirs,
        work.main,
        work.parked,
        work.landed,
        work.carried,
        work.stops,
        work.finished,
        work.sketch,
        unpushed=work.unpushed,
    )


class _Needs:
    def __init__(self, pod: Pod) -> None:
        self._pod = pod
        lately = [*pod.ended][-ENDED_KEPT:]
        self._episodes = {
            *pod.episodes,
            *(pod.interventions[one].episode for one in lately if one in pod.interventions),
        }
        # An open part is told under the card that led it.
        leads = (
            card for one in pod.interventions.values() if one.episode in pod.episodes for card in one.cards.values()
        )
        self._episodes |= {pod.interventions[card].episode for card in leads if card in pod.interventions}
        carried = (card for episode in pod.episodes.values() for card in episode.course.cards)
        self._episodes |= {pod.interventions[card].episode for card in carried if card in pod.interventions}
        self._cards = {id_ for id_, raised in pod.interventions.items() if raised.episode in self._episodes}
        self._lessons = {one.lesson for one in (*pod.owners.values(), *pod.replaced.values())}
        self._lessons |= {quiet.learned.lesson for quiet in pod.quiets.values()}
        self._tasks = {*pod.tasks, *[*pod.finished][-ENDED_KEPT:]}

    def state(self) -> Pod:
        pod = self._pod
        return replace(
            pod,
            leases={id_: replace(lease, saved=()) for id_, lease in pod.leases.items() if id_ in pod.workspaces},
            interventions={id_: raised for id_, raised in pod.interventions.items() if id_ in self._cards},
            ended={id_: at for id_, at in pod.ended.items() if id_ in self._cards},
            finished={id_: task for id_, task in pod.finished.items() if id_ in self._tasks},
            left={key: left for key, left in pod.left.items() if left.card in self._cards},
        )

    def slot(self, event: e.Event) -> Hashable:
        """True to keep the event, and None to drop it. Of those with any other answer, the last is kept."""
        match event:
            case e.WorkChanged() | e.FileSaved() | e.WorkWithdrawn():
                return None
            case e.RequestAnswered() | e.RequestRefused() | e.MuteEnded():
                return None
            case e.TaskRequested():
                return event.request in self._pod.waiting or None
            case e.TaskChanged():
                return ("task", event.task.id) if event.task.id in self._tasks else None
            case e.MuteSet():
                return ("mute", event.mute) if event.mute in self._pod.mutes else None
            case e.CollisionChanged() | e.CollisionCleared():
                return (type(event), event.episode) if event.episode in self._episodes else None
            case e.InterventionRevised():
                return (event.intervention, event.card is None) if event.intervention in self._cards else None
            case e.InterventionQuieted():
                # Whether its lesson has ended matters to the episode.
                self._lessons |= {event.lesson} if event.episode in self._episodes else set()
                return event.episode in self._episodes or None
            case e.EpisodeOpened() | e.EpisodeClosed() | e.EpisodeRearmed() | e.CollisionLanded():
                return event.episode in self._episodes or None
            case e.PlanChanged() | e.SideMoved() | e.CardCarried() | e.ConflictMet():
                return event.episode in self._pod.episodes or None
            case e.PairJudged():
                return ("judged", key) if (key := pair_key(*event.judged.lines)) in self._pod.judged else None
            case e.ConflictMissed():
                return None
            case e.OutcomeRecorded():
                proofs = self._pod.proofs.get(event.subject.file, ())
                is_proof = any(proof.intervention == event.intervention for proof in proofs)
                return event.intervention in self._cards or is_proof or None
            case e.InterventionRaised() | e.InterventionEnded() | e.EditsLeft() | e.UpdateSent() | e.CardEnded():
                return event.intervention in self._cards or None
            case e.OwnerLearned() | e.QuietLearned() | e.LessonEnded():
                return event.lesson in self._lessons or None
        return True
