"""`evolve`, the only thing that changes a pod's state.

It never raises: an event about something unknown, as an edited recording may hold, changes nothing.
"""

from datetime import datetime, timedelta
from typing import assert_never

from msgspec.structs import replace

from schemas import events as e
from schemas.domain.mutes import Mute
from schemas.domain.tasks import FINISHED, Task
from schemas.domain.verdicts import pair_key
from schemas.domain.work import Changes, Work
from streams.rules.prediction.workspace import Workspace
from streams.rules.state import episode_index, evolve_course, evolve_memory, line_drift
from streams.rules.state.known_conflicts import with_present
from streams.rules.state.pod import Episode, Lease, Pod, Quiet, Screen, Waiting

FINISHED_KEPT = 500
SAVED_KEPT = 50
_WHOLE_PARTS = ("checkout", "main", "parked", "landed", "carried", "stops", "finished", "sketch", "unpushed")


def evolve(pod: Pod, event: e.Event, at: datetime) -> None:
    match event:
        case e.FileSaved():
            _save(pod, event, at)
        case e.PodCreated():
            pod.exists = True
            pod.settings = event.settings
            pod.replay = event.replay
        case e.MemberAdded():
            pod.members = tuple(dict.fromkeys((*pod.members, event.member)))
        case e.MemberRemoved():
            pod.members = tuple(member for member in pod.members if member != event.member)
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
            spots = with_present(pod, (), event.collision, at) if event.told else ()
            episode_index.file(
                pod, Episode(event.episode, event.collision, told=event.told, earlier=event.earlier, spots=spots)
            )
            if event.follows:
                episode_index.mark_stale(pod, [side.workspace for side in event.collision.sides])
        case e.CollisionChanged():
            _change_collision(pod, event, at)
        case e.CollisionCleared():
            episode_index.update(pod, event.episode, at, gone=True, suspended=event.suspended)
            pod.drifting.pop(event.episode, None)
        case e.CollisionLanded():
            _change_collision(pod, event, at, landing=event.changes, landing_tip=event.tip)
            evolve_course.landed(pod, event.episode, at)
        case e.EditsLeft():
            evolve_memory.edits_left(pod, event)
        case e.InterventionRevised():
            evolve_memory.revised(pod, event, at)
        case e.EpisodeRearmed():
            evolve_memory.rearmed(pod, event, at)
        case e.EpisodeClosed():
            episode_index.discard(pod, event.episode)
        case e.InterventionRaised():
            evolve_memory.raised(pod, event, at)
            evolve_course.raised(pod, event)
        case e.InterventionQuieted():
            told = event.collision.severity
            episode_index.update(pod, event.episode, at, told=told, intervention=None, shown=None, quieted=True)
        case e.InterventionEnded():
            evolve_memory.ended(pod, event.intervention, at)
        case e.OutcomeRecorded():
            evolve_memory.answered(pod, event)
        case e.OwnerLearned():
            pod.owners[event.subject.file] = event
            episode_index.mark_stale_at(pod, event.subject.path)
        case e.QuietLearned():
            pod.quiets[event.subject.signature] = Quiet(event, at + timedelta(days=event.days))
            episode_index.mark_stale_at(pod, event.subject.path)
        case e.LessonEnded():
            evolve_memory.lesson_ended(pod, event, at)
            episode_index.mark_stale_at(pod, event.subject.path)
        case e.PlanChanged() | e.SideMoved() | e.CardCarried() | e.ConflictMet() | e.CardEnded():
            evolve_course.evolve(pod, event, at)
        case e.ConflictMissed():
            evolve_course.note_stop(pod, event.stop)
        case e.PairJudged() if event.ended:
            pod.judged.pop(pair_key(*event.judged.lines), None)
        case e.PairJudged():
            pod.judged[pair_key(*event.judged.lines)] = event.judged
        case e.UpdateSent():
            evolve_course.heard(pod, event, at)
        case e.DiffShown():
            evolve_course.granted(pod, event.intervention, event.member, at)
        case e.DiffAsked():
            pass
        case _:
            assert_never(event)


def _after(at: datetime, seconds: float | None) -> datetime | None:
    return at + timedelta(seconds=seconds) if seconds else None


def _change_work(pod: Pod, event: e.WorkChanged, at: datetime) -> None:
    if known := pod.workspaces.get(event.workspace):
        work = known.work
        device = event.device or pod.leases[event.workspace].device
    elif event.checkout:
        work = Work(event.checkout)
        device = event.device or ""
    else:
        return
    line_drift.note(pod, event.workspace, event.changed, work, at)
    files = {file.path: file for file in (*work.changes.files, *event.changed)}
    if len(files) > len(work.changes.files):
        _prolong_bursts(pod, event.member, at)
    for path in event.cleared:
        files.pop(path, None)
    moved = work.changes.moved_dirs if event.moved_dirs is None else event.moved_dirs
    changes = Changes(tuple(files[path] for path in sorted(files)), moved)
    given = {name: getattr(event, name) for name in _WHOLE_PARTS}
    work = replace(work, changes=changes, **{name: value for name, value in given.items() if value is not None})
    if event.flips:
        work = replace(work, sketch=work.sketch.flipped(event.flips))
    pod.workspaces[event.workspace] = Workspace(event.workspace, event.member, work)
    pod.leases[event.workspace] = Lease(event.seq, device, at, saved=pod.leases[event.workspace].saved if known else ())
    pod.stale.pop(event.workspace, None)


def _save(pod: Pod, event: e.FileSaved, at: datetime) -> None:
    """As `_change_work` would for its long form."""
    id_, path = event.file.workspace, event.file.path
    if (known := pod.workspaces.get(id_)) is None or (before := known.file_at(path)) is None:
        return
    work = known.work
    after = event.applied_to(before)
    is_in_place = not (event.whole or event.names) and event.hunks is None and event.since is None
    if not is_in_place or (event.retyped and event.retyped.longer):
        line_drift.note(pod, id_, (after,), work, at)
    changes = replace(work.changes, files=tuple([after if file is before else file for file in work.changes.files]))
    work = replace(work, changes=changes, sketch=work.sketch.flipped(event.flips) if event.flips else work.sketch)
    pod.workspaces[id_] = workspace = Workspace(id_, known.member, work)
    if is_in_place:
        workspace.claims.update(known.claims)
    lease = pod.leases[id_]
    saved = lease.saved if path in lease.saved else (*lease.saved[1 - SAVED_KEPT :], path)
    pod.leases[id_] = Lease(event.file.seq, lease.device, at, saved=saved)
    pod.stale.pop(id_, None)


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


def _change_collision(pod: Pod, event: e.CollisionChanged | e.CollisionLanded, at: datetime, **more: object) -> None:
    if episode := pod.episodes.get(event.episode):
        if pod.drifting.pop(episode.id, None):
            more["renumbered_at"] = at
        if episode.told:
            more["spots"] = with_present(pod, episode.spots, event.collision, at)
        if event.collision.weight > episode.collision.weight:
            more["still_told"] = {}
        episode_index.update(pod, episode.id, at, collision=event.collision, gone=False, suspended=False, **more)
        evolve_course.stands(pod, episode.id)
