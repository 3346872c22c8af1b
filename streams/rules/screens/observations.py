"""What members' screens show. Repeats change nothing, so the log holds no heartbeats."""

from schemas import events as e
from schemas.domain.kinds import SEEN_ON_SCREENS
from schemas.domain.screens import UNNAMED_RESEARCH, Observation
from schemas.signals import Observed, ResearchScored
from streams.rules.detectors import research, table
from streams.rules.episodes.lifecycle import reconcile
from streams.rules.state.decision import Decision, Undecidable
from streams.rules.state.pod import SCREENS

BEAR_ON_SCREENS = (
    e.WorkChanged,
    e.FileSaved,
    e.WorkWithdrawn,
    e.ScreenChanged,
    e.ScreenEnded,
    e.ResearchMatched,
    e.SettingsChanged,
)


def take_observation(decision: Decision, seen: Observed) -> None:
    pod = decision.pod
    if seen.member not in pod.members:
        raise Undecidable("the observation is from someone who is not a member of this pod")
    known = pod.screens.get(seen.screen)
    if seen.observation is None or seen.device in pod.revoked or seen.member in pod.paused:
        if known:
            decision.emit(e.ScreenEnded(seen.screen))
    elif known is None or _is_news(seen.observation, known.observation):
        decision.emit(e.ScreenChanged(seen.screen, seen.member, seen.device, seen.origin, seen.observation))


def _is_news(seen: Observation, known: Observation) -> bool:
    """Research comes without its topic, so only the match stage knows whether that has changed."""
    return seen != known and not (seen == UNNAMED_RESEARCH and known.mode == "research")


def take_scores(decision: Decision, scored: ResearchScored) -> None:
    screen = decision.pod.screens.get(scored.screen)
    if screen and scored.replaces and screen.observation.mode == "research":
        # The work that it matched may have been withdrawn since.
        shown = research.as_shown(decision.pod, screen, scored.observation, scored.leads).observation
        if shown != screen.observation:
            decision.emit(e.ScreenChanged(screen.id, screen.member, screen.device, screen.origin, shown))
            screen = decision.pod.screens[screen.id]
    if screen and screen.observation == scored.observation and screen.leads != scored.leads:
        decision.emit(e.ResearchMatched(screen.id, scored.leads))


def revoke(decision: Decision, device: str) -> None:
    for screen in list(decision.pod.screens.values()):
        if screen.device == device:
            decision.emit(e.ScreenEnded(screen.id))


def reconcile_screens(decision: Decision) -> None:
    """Any screen can meet any work, so they are all looked at again. A pod with no screens pays nothing."""
    pod = decision.pod
    events = decision.events
    ended = any(isinstance(event, e.ScreenEnded) for event in events)
    if ended or (pod.screens and any(isinstance(event, BEAR_ON_SCREENS) for event in events)):
        reconcile_all(decision)


def reconcile_all(decision: Decision) -> None:
    found = table.on_screens(decision.pod)
    reconcile(decision, found, lambda collision: collision.kind in SEEN_ON_SCREENS, party=SCREENS)
