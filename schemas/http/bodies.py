"""The gateway's request and response bodies, beside `Report`, `Intervention` and `PodGraph`."""

from contextlib import suppress
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from schemas.domain.collisions import Action, Alike, Answer, Held, Intervention, Severity, Side, side_called
from schemas.domain.kinds import KINDS, Cause, Kind
from schemas.domain.lessons import Lesson, Taught
from schemas.domain.mutes import Scope, Seconds
from schemas.domain.pod_settings import PodSettings
from schemas.domain.screens import Observation, Origin
from schemas.domain.tasks import Task, TaskText, Verdict
from schemas.domain.updates import Update
from schemas.domain.work import Span, Status
from schemas.errors import PodmateError
from schemas.fields import Digest, Label, MemberId, Moment, Note
from schemas.http.graph import PodGraph
from schemas.http.presence import Uncompared, Unseen
from schemas.http.pulls import SyncPull

Secret = Annotated[str, Meta(min_length=32, max_length=128, description="Random, and known only to the caller.")]


class JoinRequest(Struct, frozen=True):
    """An invite works once. A request with a `secret` can be repeated, and gets the same answer.

    The tokens that were asked for with one `browser` are one device, and are signed out together.
    """

    invite: Label
    device_name: Label
    client: Literal["checkout", "browser"] = "checkout"
    secret: Secret | None = None
    browser: Secret | None = None


class InvitationRequest(Struct, frozen=True):
    """With the `secret` that spent an invite, it can still be looked at."""

    invite: Label
    secret: Secret | None = None


class Invitation(Struct, frozen=True):
    """Whom an invite would make its holder. If it is `shared`, it is a replay's link, which serves many viewers.

    It is their `own` if the member made it, and so has joined already.
    """

    pod: str
    member: str
    shared: bool = False
    own: bool = False


class SignOutRequest(Struct, frozen=True):
    browser: Secret


class InviteRequest(Struct, frozen=True):
    """A name has up to 64 letters, digits, spaces and . _ @ + ' -"""

    member: str


class PendingInvite(Struct, frozen=True):
    """`expires_at` is null when a newcomer has not joined, and their invite no longer works."""

    member: str
    expires_at: Moment | None


class InviteCancelled(Struct, frozen=True):
    """`removed`: the member had never joined, and is no longer in the pod."""

    member: str
    removed: bool


class Invite(Struct, frozen=True):
    url: str


class Membership(Struct, frozen=True):
    """`token` stands for one member on one device. `key` keys the hashes in the pod's reports; a browser gets none."""

    pod: str
    member: str
    device: str
    token: str
    key: str


class OutcomeRequest(Struct, frozen=True):
    """`whole` answers every open part of the card that the intervention is on, with the same `owner` and `action`.

    Accepting records the card's plan, in which `first` may name the side to land first. The other side reads `note`.
    With `keep`, the plan is to keep only that side's change. A `verdict` says whether the two are the same change.
    """

    answer: Answer
    real: bool | None = None
    owner: MemberId | None = None
    action: Action | None = None
    whole: bool = False
    first: Label | None = None
    note: Note = ""
    keep: bool = False
    verdict: Verdict | None = None

    def check_against(self, card: Intervention) -> None:
        """Raises `PodmateError` if it has a plan that the card cannot take."""
        if self.keep and (self.first is None or self.verdict == "distinct"):
            raise PodmateError("To keep one change, name its side in `first`, and do not call the two distinct.")
        is_a_pair = KINDS[card.kind].pairs_checkouts and card.action != "rebase_on_main"
        if self.verdict and not (is_a_pair or (card.alike and card.alike.commit)):
            tasks = " For tasks, use `podmate task verdict`." * (KINDS[card.kind].seen_in == "tasks")
            raise PodmateError(f"This card is not between two changes, so it takes no verdict.{tasks}")
        if self.first is None:
            return
        if self.keep:
            self._check_keeping(card)
        if self.answer == "dismissed" or self.real is False:
            raise PodmateError("Who goes first is for accepting a real collision.")
        if not KINDS[card.kind].pairs_checkouts:
            raise PodmateError("This card is not between two pieces of unmerged work, so neither goes first.")
        if card.action == "rebase_on_main":
            raise PodmateError(f"The change from {card.names[0]} has landed already, so it has gone first.")
        side_called(card.sides, self.first)

    def _check_keeping(self, card: Intervention) -> None:
        if self.answer == "dismissed" or self.real is False:
            raise PodmateError("Keeping one change is for accepting a real collision.")
        if card.action == "rebase_on_main":
            raise PodmateError("The other change has landed already. If yours is the same, drop it.")
        try:
            side_called(card.sides, self.first or "")
        except PodmateError:
            raise PodmateError(f"Say which side of this card to keep: {' or '.join(card.names)}.") from None

    def keeping(self, name: str, intervention: str, status: "PodStatus", workspace: str) -> "OutcomeRequest":
        """With the plan to keep one side's change: by its name, or `mine` or `theirs` as seen from `workspace`.

        That settles all that is between the two, so it answers the whole of a card that has no third side.
        """
        cards = (*status.interventions, *status.answered)
        card = next((one for one in cards if one.id == intervention), None)
        parts = [one for one in cards if card and one.card_of(status.member) == card.card_of(status.member)]
        is_of_two = len(parts) > 1 and len({side.workspace for one in parts for side in one.sides}) == 2
        if card and len(card.sides) == 1 and card.action == "rebase_on_main":
            self._check_keeping(card)
        if name in ("mine", "theirs"):
            if card is None or not KINDS[card.kind].pairs_checkouts:
                raise PodmateError("That is no open card between two pieces of unmerged work, so neither can be kept.")
            own = [side for side in card.sides if side.workspace == f"{status.member}/{workspace}"]
            own = own or [side for side in card.sides if side.member == status.member and not side.pushed_at]
            if len(own) != 1:
                raise PodmateError(f"Neither side is this checkout, so say which to keep: {' or '.join(card.names)}.")
            name = card.names[card.sides.index(own[0]) ^ (name == "theirs")]
        return replace(self, first=name[:255], keep=True, whole=self.whole or is_of_two)

    def part_for(self, intervention: str, status: "PodStatus") -> str:
        """A card among three has a part for each two, and whoever goes first may be in another than the one named."""
        cards = (*status.interventions, *status.answered)
        named = [one for one in cards if one.id == intervention]
        for part in (*named, *(one for one in cards if named and one.card_of(status.member) == intervention)):
            with suppress(PodmateError):
                self.check_against(part)
                return part.id
        return intervention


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


class FileStatus(Struct, frozen=True):
    path: str
    status: Status
    lines: tuple[Span, ...]
    symbols: tuple[str, ...] = ()


class ParkedStatus(Struct, frozen=True):
    how: Literal["branch", "stash"]
    branch: str | None
    file_count: int


class WorkspaceStatus(Struct, frozen=True):
    """`fetched_at` is when its copy of `target` was last known to be the remote's, to ten minutes.

    With any `notes`, it has work that is not in its report. `omitted` counts the changed files among that.
    """

    member: str
    workspace: str
    checkout: str
    repo: str
    branch: str | None
    operation: str | None
    notes: tuple[str, ...]
    reported_at: Moment
    file_count: int
    files: tuple[FileStatus, ...]
    target: str | None = None
    fetched_at: Moment | None = None
    parked: tuple[ParkedStatus, ...] = ()
    omitted: int = 0


class ScreenStatus(Struct, frozen=True):
    member: str
    origin: Origin
    observation: Observation


class CollisionStatus(Struct, frozen=True):
    """`settling`: gone for now, and closed if it stays so. With the cause `unknown`, the file could not be compared."""

    kind: Kind
    repo: str
    path: str
    severity: Severity
    cause: Cause
    engineers: tuple[str, ...]
    status: Literal["open", "settling"]
    held: Held | None = None
    landed: bool = False
    episode: str = ""
    conflict: bool = False
    sides: tuple[Side, ...] = ()
    driver: str | None = None
    alike: Alike | UnsetType | None = UNSET
    target: str | None = None


class PodStatus(Struct, frozen=True):
    """No `collisions` means clear only if nothing is `uncompared` and no one is `unseen`.

    `interventions` wait for this member's answer, and `answered` are those still open that have it.
    """

    pod: str
    member: str
    replay: bool
    settings: PodSettings
    members: tuple[str, ...]
    workspaces: tuple[WorkspaceStatus, ...]
    collisions: tuple[CollisionStatus, ...]
    interventions: tuple[Intervention, ...]
    screens: tuple[ScreenStatus, ...] = ()
    tasks: tuple[Task, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    uncompared: Uncompared = Uncompared()
    answered: tuple[Intervention, ...] = ()
    updates: tuple[Update, ...] = ()


class Given(Struct, frozen=True):
    member: str
    answer: Answer


class Part(Struct, frozen=True):
    """`names` tell one member's two checkouts apart."""

    id: str
    path: str
    severity: Severity
    engineers: tuple[str, ...]
    names: tuple[str, ...] = ()
    ways_out: tuple[str, ...] = ()


class OpenCard(Struct, frozen=True):
    """`parts` are the first of the `part_count` other interventions on this card.

    `owner` and `action` are what accepting it would teach, or null where that differs between its files. `names` are
    those of its sides, as `first` takes them.
    """

    intervention: Intervention
    answers: tuple[Given, ...]
    parts: tuple[Part, ...] = ()
    part_count: int = 0
    owner: str | None = None
    action: Action | None = None
    names: tuple[str, ...] = ()


class LeftOut(Struct, frozen=True):
    """How many of each a snapshot has no room for."""

    cards: int = 0
    lessons: int = 0
    tasks: int = 0
    activity: int = 0


class LookAlike(Struct, frozen=True):
    """Two sides, or one and the main branch, that look like the same change."""

    episode: str
    names: tuple[str, ...]
    path: str
    why: str


class Snapshot(Struct, frozen=True):
    """All that the page shows, with each list cut to what fits on it. `taught` has `lessons` by answer."""

    pod: str
    member: str
    replay: bool
    members: tuple[str, ...]
    workspaces: tuple[WorkspaceStatus, ...]
    cards: tuple[OpenCard, ...]
    lessons: tuple[Lesson, ...]
    graph: PodGraph
    screens: tuple[ScreenStatus, ...] = ()
    tasks: tuple[Task, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    uncompared: Uncompared = Uncompared()
    taught: tuple[Taught, ...] = ()
    pulls: tuple[SyncPull, ...] = ()
    updates: tuple[Update, ...] = ()
    left_out: LeftOut = LeftOut()
    alike: tuple[LookAlike, ...] = ()


class Acknowledged(Struct, frozen=True):
    """Kafka has the signal, at this offset of the pod's partition."""

    position: int
