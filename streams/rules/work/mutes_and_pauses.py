"""Each member's own switches. A mute stops what they are told, and a pause stops what is known of them."""

from datetime import datetime

from schemas import events as e
from schemas import signals as s
from schemas.domain.mutes import MAX_MUTES
from streams.rules.state.decision import Decision, Undecidable
from streams.rules.state.pod import Pod
from streams.rules.work import reports


def take(decision: Decision, asked: s.Control) -> None:
    """Undoing what is not so changes nothing, so asking twice is harmless."""
    pod, member = decision.pod, asked.member
    if member not in pod.members:
        raise Undecidable("the request is from someone who is not a member of this pod")
    match asked:
        case s.MuteAsked():
            mute = asked.scope.id_for(member)
            if sum(other.member == member and other.id != mute for other in pod.mutes.values()) >= MAX_MUTES:
                raise Undecidable(f"the member is at the limit of {MAX_MUTES} mutes")
            decision.emit(e.MuteSet(mute, member, asked.scope, asked.seconds))
        case s.UnmuteAsked() if asked.mute in pod.mutes and pod.mutes[asked.mute].member == member:
            decision.emit(e.MuteEnded(asked.mute, "undone"))
        case s.PauseAsked():
            decision.emit(e.MemberPaused(member, asked.seconds))
            reports.pause(decision, member)
            for screen in [screen for screen in pod.screens.values() if screen.member == member]:
                decision.emit(e.ScreenEnded(screen.id))
        case s.ResumeAsked() if member in pod.paused:
            decision.emit(e.MemberResumed(member))


def expired(pod: Pod, now: datetime) -> list[e.Event]:
    return [
        *(e.MuteEnded(mute.id, "expired") for mute in pod.mutes.values() if mute.until and mute.until <= now),
        *(e.MemberResumed(member) for member, until in pod.paused.items() if until and until <= now),
    ]


def end_expired(decision: Decision) -> None:
    for event in expired(decision.pod, decision.at):
        decision.emit(event)
