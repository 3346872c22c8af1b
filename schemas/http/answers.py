"""A member's answer to a card, and what that card must be to take it."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from schemas.domain.collisions import Action, Answer, Intervention, side_called
from schemas.domain.kinds import KINDS
from schemas.domain.tasks import Verdict
from schemas.errors import PodmateError
from schemas.fields import Label, MemberId, Note
from schemas.http.status import PodStatus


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

    def keeping(self, name: str, intervention: str, status: PodStatus, workspace: str) -> "OutcomeRequest":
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

    def part_for(self, intervention: str, status: PodStatus) -> str:
        """A card among three has a part for each two, and whoever goes first may be in another than the one named."""
        cards = (*status.interventions, *status.answered)
        named = [one for one in cards if one.id == intervention]
        for part in (*named, *(one for one in cards if named and one.card_of(status.member) == intervention)):
            with suppress(PodmateError):
                self.check_against(part)
                return part.id
        return intervention
