"""`evolve`, the only thing that changes a pod's state.

It never raises: an event about something unknown, as an edited recording may hold, changes nothing.
"""

from datetime import datetime, timedelta
from itertools import takewhile
from typing import assert_never

from msgspec.structs import replace

from schemas import events as e
from schemas.collisions import RANK
from schemas.lessons import Subject
from schemas.mutes import Mute
from schemas.tasks import FINISHED, Task
from schemas.work import Changes, Work
from streams.rules import filing
from streams.rules.collisions import Workspace
from streams.rules.state import Burst, Episode, Lease, Left, Pod, Quiet, Raised, Screen, Waiting

FINISHED_KEPT = 500
LEFT_KEPT = 1_000


def evolve(pod: Pod, event: e.Event, at: datetime) -> None:
    match event:
        case e.PodCreated():
            pod.exists, pod.settings, pod.replay = True, event.settings, event.replay
        case e.MemberAdded():
            pod.members = tuple(dict.fromkeys((*pod.members, event.member)))
        case e.SettingsChanged():
            pod.settings = event.settings
        case e.DeviceRevoked():
            pod.revoked += (event.device,)
        case e.MemberPaused():
            pod.paused[event.member] = _after(at, event.seconds)
        case e.MemberResumed():
            pod.paused.pop(event.member, None)
        case e.MuteSet():
            pod.mutes[event.mute] = Mute(event.mute, event.member, event.scope, _after(at, event.seconds))
        case e.MuteEnded():
            pod.mutes.pop(event.mute, None)
        case e.WorkChanged():
            _change_work(pod, event, at)
        case e.WorkWithdrawn():
            pod.workspaces.pop(event.workspace, None)
            pod.stale.pop(event.workspace, None)
            pod.leases[event.workspace] = Lease(event.seq, "", at, expired=event.reason != "removed")
        case e.ScreenChanged():
            pod.screens[event.screen] = Screen(
                event.screen, event.member, event.device, event.origin, event.observation
            )
        case e.ScreenEnded():
            pod.screens.pop(event.screen, None)
        case e.ResearchMatched():
            if event.screen in pod.screens:
                pod.screens[event.screen] = replace(pod.screens[event.screen], leads=event.leads)
        case e.TaskRequested():
            pod.waiting[event.request] = Waiting(event, at)
        case e.RequestAnswered() | e.RequestRefused():
            pod.waiting.pop(event.request, None)
        case e.TaskChanged():
            _change_task(pod, event.task)
        case e.EpisodeOpened():
            filing.file(pod, Episode(event.episode, event.collision, told=event.told, earlier=event.earlier))
            if event.follows:
                filing.mark_stale(pod, [side.workspace for side in event.collision.sides])
        case e.CollisionChanged():
            _update(pod, event.episode, at, collision=event.collision, gone=False, suspended=False)
        case e.CollisionCleared():
            _update(pod, event.episode, at, gone=True, suspended=event.suspended)
        case e.CollisionLanded():
            landing = {"landing": event.changes, "landing_tip": event.tip}
            _update(pod, event.episode, at, collision=event.collision, gone=False, suspended=False, **landing)
        case e.EditsLeft():
            _remember_left(pod, event)
        case e.InterventionRevised():
            _update(pod, event.episode, at, shelved=event.shelved)
        case e.EpisodeClosed():
            filing.discard(pod, event.episode)
        case e.InterventionRaised():
            _raise(pod, event, at)
        case e.InterventionQuieted():
            _update(pod, event.episode, at, told=event.collision.severity, intervention=None, quieted=True)
        case e.InterventionEnded():
            _end_intervention(pod, event.intervention, at)
        case e.OutcomeRecorded():
            _record_outcome(pod, event)
        case e.OwnerLearned():
            pod.owners[event.subject.file] = event
            filing.mark_stale_at(pod, event.subject.path)
        case e.QuietLearned():
            pod.quiets[event.subject.signature] = Quiet(event, at + timedelta(days=event.days))
            filing.mark_stale_at(pod, event.subject.path)
        case e.LessonEnded():
            _end_lesson(pod, event, at)
            filing.mark_stale_at(pod, event.subject.path)
        case _:
            assert_never(event)


def _after(at: datetime, seconds: float | None) -> datetime | None:
    return at + timedelta(seconds=seconds) if seconds else None


def _change_work(pod: Pod, event: e.WorkChanged, at: datetime) -> None:
    if known := pod.workspaces.get(event.workspace):
        work, device = known.work, event.device or pod.leases[event.workspace].device
    elif event.checkout:
        work, device = Work(event.checkout), event.device or ""
    else:
        return
    files = {file.path: file for file in (*work.changes.files, *event.changed)}
    if len(files) > len(work.changes.files):
        _prolong_bursts(pod, event.member, at)
    for path in event.cleared:
        files.pop(path, None)
    moved = work.changes.moved_dirs if event.moved_dirs is None else event.moved_dirs
    changes = Changes(tuple(files[path] for path in sorted(files)), moved)
    given = {name: getattr(event, name) for name in ("checkout", "main", "parked", "landed", "carried")}
    work = replace(work, changes=changes, **{name: value for name, value in given.items() if value is not None})
    pod.workspaces[event.workspace] = Workspace(event.workspace, event.member, work)
    pod.leases[event.workspace] = Lease(event.seq, device, at)
    pod.stale.pop(event.workspace, None)


def _prolong_bursts(pod: Pod, by: str, at: datetime) -> None:
    """A formatter is still running while it reaches new files, whether or not those collide."""
    since = at - timedelta(seconds=pod.settings.together_seconds)
    pod.bursts |= {member: replace(one, at=at) for member, one in pod.bursts.items() if one.by == by and one.at > since}


def _change_task(pod: Pod, task: Task) -> None:
    if task.status in FINISHED:
        pod.tasks.pop(task.id, None)
        pod.finished[task.id] = task
        if len(pod.finished) > FINISHED_KEPT:
            del pod.finished[next(iter(pod.finished))]
    else:
        pod.tasks[task.id] = task


def _update(pod: Pod, episode_id: str, at: datetime, **changes: object) -> None:
    if episode_id in pod.episodes:
        episode = replace(pod.episodes[episode_id], **changes)
        # Work that is held back has not got any better, and its members must not be told again when it returns.
        eased = episode.gone or (not episode.collision.held and RANK[episode.collision.severity] < RANK[episode.told])
        filing.file(pod, replace(episode, eased_at=(episode.eased_at or at) if eased else None))


def _remember_left(pod: Pod, event: e.EditsLeft) -> None:
    raised, key = pod.interventions.get(event.intervention), f"{event.member}/{event.path}"
    if raised and event.member in raised.cards:
        pod.left.pop(key, None)
        pod.left[key] = Left(raised.cards[event.member], event.edits)
        if len(pod.left) > LEFT_KEPT:
            del pod.left[next(iter(pod.left))]


def _end_intervention(pod: Pod, intervention: str, at: datetime) -> None:
    for old in list(takewhile(lambda old: at - pod.ended[old] > e.ANSWERABLE_FOR, pod.ended)):
        del pod.ended[old]
        pod.interventions.pop(old, None)
    pod.ended[intervention] = at


def _raise(pod: Pod, event: e.InterventionRaised, at: datetime) -> None:
    collision = event.collision
    told = {"told": collision.severity, "told_conflict": collision.conflict, "quieted": False, "shelved": False}
    _update(pod, event.episode, at, intervention=event.intervention, **told)
    first, subject = collision.sides[0].member, Subject.of(collision)
    to = collision.engineers if event.card.to is None else event.card.to
    cards = dict.fromkeys((*to, *event.muted), event.intervention) | event.part_of
    raised = Raised(event.episode, subject, collision.cause, collision.conflict, first, event.card.action, (), cards)
    pod.interventions[event.intervention] = replace(raised, muted=event.muted)
    for member, card in cards.items():
        if event.by and card == event.intervention:
            pod.bursts[member] = Burst(card, collision.weight, event.by, at)
        elif (burst := pod.bursts.get(member)) and (burst.card, burst.by) == (card, event.by):
            pod.bursts[member] = replace(burst, at=at)


def _record_outcome(pod: Pod, event: e.OutcomeRecorded) -> None:
    if answered := pod.interventions.get(event.intervention):
        others = (outcome for outcome in answered.outcomes if outcome.member != event.member)
        pod.interventions[event.intervention] = replace(answered, outcomes=(*others, event))
    older = pod.replaced.get(event.subject.file)
    if older and (older.intervention, older.member) == (event.intervention, event.member) and not event.teaches_owner:
        del pod.replaced[event.subject.file]


def _end_lesson(pod: Pod, event: e.LessonEnded, at: datetime) -> None:
    if event.kind == "quiet":
        pod.quiets.pop(event.subject.signature, None)
        for episode in list(pod.episodes.values()):
            if episode.quieted and Subject.of(episode.collision).signature == event.subject.signature:
                _update(pod, episode.id, at, told=None, quieted=False)
    elif (ended := pod.owners.pop(event.subject.file, None)) and event.reason == "replaced":
        pod.replaced[event.subject.file] = ended
    elif event.reason == "forgotten":
        pod.replaced.pop(event.subject.file, None)
