"""The gateway's small request bodies, and its acknowledgement."""

from msgspec import Struct

from schemas.domain.mutes import Scope, Seconds
from schemas.domain.screens import Observation, Origin
from schemas.domain.tasks import TaskText, Verdict
from schemas.fields import Digest, Note


class MuteRequest(Struct, frozen=True):
    scope: Scope
    seconds: Seconds | None = None


class PauseRequest(Struct, frozen=True):
    seconds: Seconds | None = None


class ObservationRequest(Struct, frozen=True):
    """A screen that was read on the member's own machine, or a coding agent's research."""

    observation: Observation
    origin: Origin = "screen"


class TaskRequest(TaskText, frozen=True):
    """`workspace` is the id in the reports of the checkout where the work is done."""

    workspace: Digest | None = None

    @property
    def text(self) -> TaskText:
        action, component = (" ".join((tag or "").split()) or None for tag in (self.action, self.component))
        return TaskText(" ".join(self.title.split()), self.scope.strip(), action, component)


class StartRequest(Struct, frozen=True):
    """For a task that is planned or held. `override` is a person's word that it starts regardless."""

    override: bool = False
    workspace: Digest | None = None


class VerdictRequest(Struct, frozen=True):
    """`against` names the other task, and may be left out when only one awaits a verdict."""

    verdict: Verdict
    reason: Note
    against: Digest | None = None

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("a verdict needs a `reason`")


class Acknowledged(Struct, frozen=True):
    """Kafka has the signal, at this offset of the pod's partition."""

    position: int
