"""One signal's decision in the making."""

from datetime import datetime
from hashlib import blake2b

from msgspec.structs import replace

from schemas.errors import PodmateError
from schemas.events import Event, FileSaved, WorkChanged
from streams.rules.state.evolve import evolve
from streams.rules.state.pod import EVERYDAY, Pod

_WORK = (FileSaved, WorkChanged)


class Undecidable(PodmateError):
    """The signal makes no sense in this state. It goes to `podmate.rejected`, and changes nothing."""


def derived_id(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode(), digest_size=8).hexdigest()


class Decision:
    """Collects events, and shows each rule the state that the earlier rules' events lead to."""

    def __init__(self, state: Pod, pod_id: str, at: datetime, position: int) -> None:
        # Most signals change little or nothing, so each part is copied only when an event comes to need it.
        self.pod = replace(state)
        self._shared = [self.pod.own_past, self.pod.own_present, self.pod.own_work]
        self.pod_id = pod_id
        self.at = at
        self.position = position
        self.events: list[Event] = []

    def emit(self, event: Event) -> None:
        untouched = 2 if isinstance(event, _WORK) else 1 if isinstance(event, EVERYDAY) else 0
        while len(self._shared) > untouched:
            self._shared.pop()()
        self.events.append(event)
        evolve(self.pod, event, self.at)

    def next_id(self) -> str:
        """An id for the next event, from its place in the log: deciding the signal again gives the same one."""
        return derived_id(self.pod_id, self.at.isoformat(), self.position, len(self.events))
