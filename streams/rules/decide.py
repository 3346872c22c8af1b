"""`decide(state, signal)`: the events that one signal causes."""

from datetime import datetime
from typing import assert_never

from msgspec.structs import asdict, replace

from schemas import events as e
from schemas import signals as s
from schemas.fields import is_in_range
from schemas.settings import PodSettings
from streams.rules import answers, control, drift, episodes, learning, replays, revisions, screens, tasks, workspaces
from streams.rules.decision import Decision, Undecidable
from streams.rules.state import Pod


def decide(state: Pod, signal: s.Signal, position: int) -> list[e.Event]:
    """Leaves `state` as it is. Raises `Undecidable` for a signal that does not fit it."""
    decision, body = Decision(state, signal.pod, signal.at, position), signal.body
    if not is_in_range(signal.at):
        raise Undecidable("its time is not between the years 1970 and 3000")
    if isinstance(body, s.Replayed):
        replays.pass_through(decision, body)
        return decision.events
    if not state.exists and not isinstance(body, s.Invited):
        raise Undecidable("no such pod")
    if state.replay and not isinstance(body, s.Invited | s.Revoked):
        raise Undecidable("this pod is a replay, and can only be watched")
    if not state.replay:
        # Every signal tells the time, so no result depends on how promptly a timer's own signal arrives.
        workspaces.expire_silent(decision)
        episodes.close_settled(decision)
        learning.end_expired(decision)
        control.end_expired(decision)
        tasks.answer_overdue(decision)
        revisions.renumber(decision)
    match body:
        case s.Invited():
            _invite(decision, body.member)
        case s.Configured():
            _configure(decision, body)
        case s.Reported():
            workspaces.take_report(decision, body)
        case s.Revoked():
            workspaces.revoke(decision, body.device)
            screens.revoke(decision, body.device)
        case s.Observed():
            screens.take_observation(decision, body)
        case s.ResearchScored():
            screens.take_scores(decision, body)
        case s.TaskOpened() | s.TaskJudged() | s.TaskEnded():
            tasks.take_step(decision, body)
        case s.TaskScored():
            tasks.take_scores(decision, body)
        case s.Answered():
            answers.take_answer(decision, body)
        case s.ForgetAsked():
            learning.forget(decision, body)
        case s.MuteAsked() | s.UnmuteAsked() | s.PauseAsked() | s.ResumeAsked():
            control.take(decision, body)
        case s.TimerDue():
            pass
        case _:
            assert_never(body)
    if not state.replay:
        screens.reconcile_screens(decision)
        revisions.cite_lessons(decision)
        if any(isinstance(event, e.SettingsChanged | e.LessonEnded | e.MuteEnded) for event in decision.events):
            episodes.fire_untold(decision)
        revisions.reword(decision)
    return decision.events


def timer_is_due(state: Pod, now: datetime) -> bool:
    return not state.replay and any(
        due(state, now)
        for due in (episodes.settled, workspaces.silent, learning.expired, control.expired, tasks.overdue, drift.due)
    )


def _invite(decision: Decision, member: str) -> None:
    if not decision.pod.exists:
        decision.emit(e.PodCreated(PodSettings()))
    if member not in decision.pod.members:
        decision.emit(e.MemberAdded(member))


def _configure(decision: Decision, body: s.Configured) -> None:
    settings = replace(decision.pod.settings, **{k: value for k, value in asdict(body).items() if value is not None})
    if settings != decision.pod.settings:
        decision.emit(e.SettingsChanged(settings))
