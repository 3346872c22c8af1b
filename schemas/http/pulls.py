"""What a member is told of a sync pull request."""

from typing import Literal

from msgspec import Struct

from schemas.fields import Moment


class SyncPull(Struct, frozen=True):
    """`detail` says what was done, or what is missing. After `failed`, accepting the intervention again tries anew."""

    intervention: str
    at: Moment
    state: Literal["waiting", "done", "failed"]
    detail: str
    engineers: tuple[str, ...]
    url: str | None = None

    @property
    def in_words(self) -> str:
        if self.state == "done":
            return f"{self.detail} {self.url}"
        if self.state == "failed":
            again = f"podmate accept {self.intervention} --action open_sync_pr"
            return f"No pull request. {self.detail} To try again: {again}"
        reason = self.detail or "It is in the queue."
        return f"The pull request is waiting. {reason} To see what came of it: podmate pulls {self.intervention}"


class OutcomeAcknowledged(Struct, frozen=True, omit_defaults=True):
    """Kafka has the answer, at `position`. `pull` is set if its action was `open_sync_pr`."""

    position: int
    pull: SyncPull | None = None
