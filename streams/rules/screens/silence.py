"""Tells when a screen has gone silent.

Heartbeats are not in the log, so this is not part of a pod's state. It is kept by whoever reads the signals, and what
it finds goes back to them as a signal. A new reader gives every screen its full time again.
"""

from datetime import datetime, timedelta

from schemas.domain.screens import AGENT_RESEARCH_SECONDS, SILENCE_SECONDS
from schemas.signals import Observed, Signal
from streams.rules.state.pod import Pod

_LASTS = {"screen": timedelta(seconds=SILENCE_SECONDS), "agent": timedelta(seconds=AGENT_RESEARCH_SECONDS)}


class Silence:
    def __init__(self) -> None:
        self._heard: dict[tuple[str, str], datetime] = {}

    def hear(self, signal: Signal) -> None:
        if isinstance(signal.body, Observed):
            if signal.body.observation:
                self._heard[signal.pod, signal.body.screen] = signal.at
            else:
                self._heard.pop((signal.pod, signal.body.screen), None)

    def endings(self, pod_id: str, pod: Pod, now: datetime) -> list[Observed]:
        return [
            Observed(screen.member, screen.device, None, screen.origin)
            for screen in pod.screens.values()
            if not pod.replay and now - self._heard.setdefault((pod_id, screen.id), now) >= _LASTS[screen.origin]
        ]
