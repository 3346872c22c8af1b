"""`decide(state, signal)`: the events that one signal causes, and the state that they lead to."""

from datetime import datetime
from typing import assert_never

from msgspec.structs import asdict, replace

from schemas import events as e
from schemas import signals as s
from schemas.domain.pod_settings import PodSettings
from schemas.fields import is_in_range
from streams.rules import replays, revisions
from streams.rules.episodes import lifecycle
from streams.rules.follow_up import agreeing, showing
from streams.rules.memory import answers, learning
from streams.rules.screens import observations
from streams.rules.state import line_drift
from streams.rules.state.decision import Decision, Undecidable
from streams.rules.state.pod import Pod
from streams.rules.tasks import requests
from streams.rules.work import judging, mutes_and_pauses, reports


def decide(state: Pod, signal: s.Signal, position: int) -> Decision:
    """Leaves `state` as it is, and shares with it whatever the events leave alone.

    Raises `Undecidable` for a signal that does not fit the state.
    """
    decision = Decision(state, signal.pod, signal.at, position)
    body = signal.body
    if not is_in_range(signal.at):
        raise Undecidable("its time is not between the years 1970 and 3000")
    if isinstance(body, s.Replayed):
        replays.pass_through(decision, body)
        return decision
    if not state.exists and not isinstance(body, s.Invited):
        raise Undecidable("no such pod")
    if state.replay and not isinstance(body, s.Invited | s.Revoked):
        raise Undecidable("this pod is a replay, and can only be watched")
    if not state.replay:
        # Every signal tells the time, so no result depends on how promptly a timer's own signal arrives.
        reports.expire_silent(decision)
        pod = decision.pod
        if pod.easing:
            lifecycle.close_settled(decision)
        if pod.quiets:
            learning.end_expired(decision)
        if pod.mutes or pod.paused:
            mutes_and_pauses.end_expired(decision)
        if pod.waiting:
            requests.answer_overdue(decision)
        if pod.drifting:
            revisions.renumber(decision)
    match body:
        case s.Invited():
            _invite(decision, body.member)
        case s.Removed():
            _remove(decision, body.member)
        case s.Configured():
            _configure(decision, body)
        case s.Reported():
            reports.take_report(decision, body)
        case s.Revoked():
            reports.revoke(decision, body.device)
            observations.revoke(decision, body.device)
        case s.Observed():
            observations.take_observation(decision, body)
        case s.ResearchScored():
            observations.take_scores(decision, body)
        case s.TaskOpened() | s.TaskJudged() | s.TaskEnded():
            requests.take_step(decision, body)
        case s.TaskScored():
            requests.take_scores(decision, body)
        case s.Answered():
            agreeing.follow(decision, body, answers.take_answer(decision, body))
            judging.follow(decision, body)
        case s.DiffWanted() | s.DiffGiven() | s.CardShared():
            showing.take(decision, body)
        case s.ForgetAsked():
            learning.forget(decision, body)
        case s.MuteAsked() | s.UnmuteAsked() | s.PauseAsked() | s.ResumeAsked():
            mutes_and_pauses.take(decision, body)
        case s.TimerDue():
            pass
        case _:
            assert_never(body)
    if not state.replay:
        observations.reconcile_screens(decision)
    if not (state.replay or all(isinstance(event, e.FileSaved) for event in decision.events)):
        requests.follow_work(decision)
        revisions.cite_lessons(decision)
        if any(isinstance(event, e.SettingsChanged | e.LessonEnded | e.MuteEnded) for event in decision.events):
            lifecycle.fire_untold(decision)
        revisions.reword(decision)
    return decision


def timer_is_due(state: Pod, now: datetime) -> bool:
    return not state.replay and any(
        due(state, now)
        for due in (
            lifecycle.settled,
            reports.silent,
            learning.expired,
            mutes_and_pauses.expired,
            requests.overdue,
            line_drift.due,
        )
    )


def _invite(decision: Decision, member: str) -> None:
    if not decision.pod.exists:
        decision.emit(e.PodCreated(PodSettings()))
    if member not in decision.pod.members:
        decision.emit(e.MemberAdded(member))


def _remove(decision: Decision, member: str) -> None:
    """Their work and screens go when their devices are revoked. Their pause and mutes stay, in case they come back."""
    if member in decision.pod.members:
        decision.emit(e.MemberRemoved(member))
        requests.cancel_all(decision, member)
        learning.forget_owner(decision, member)


def _configure(decision: Decision, body: s.Configured) -> None:
    settings = replace(decision.pod.settings, **{k: value for k, value in asdict(body).items() if value is not None})
    if settings != decision.pod.settings:
        decision.emit(e.SettingsChanged(settings))
