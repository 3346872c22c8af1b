"""What a beat of the demo waits for, and shows: a card, an update, a command's output, or that no one was told."""

import time

from podmate.terminal import print_card, print_code, print_update, say
from podmate.tools.demo.cast import BeatMissed, Cast, Member, wait_for
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import Cause
from schemas.domain.updates import UpdateKind

QUIET_SECONDS = 1.0


class Scene:
    def __init__(self, cast: Cast, alice: Member, bob: Member) -> None:
        self.cast = cast
        self.alice = alice
        self.bob = bob
        self.told: list[Intervention] = []

    def _expect_update(self, member: Member, kind: UpdateKind, card: Intervention) -> None:
        """On that card, in the member's own `podmate watch`."""
        found = wait_for(
            f"the update `{kind}`", lambda: [one for one in member.updates() if (one.update, one.id) == (kind, card.id)]
        )
        say(f"   `podmate watch` tells {found[0].to[0]}:")
        say()
        print_update(found[0])

    def _expect_output(self, member: Member, wanted: str, *arguments: str) -> None:
        output = self.cast.podmate(*arguments, where=member.root)
        if wanted not in output:
            raise BeatMissed(f"`podmate {arguments[0]}` did not show {wanted!r}.")
        say(f"   $ podmate {' '.join(arguments)}")
        print_code([f"   {line}".rstrip() for line in output.rstrip().split("\n")], is_a_patch=False)
        say()

    def _expect_card(self, cause: Cause, timed: bool = True) -> None:
        """A task's card is out before its request returns, which leaves nothing to time."""
        started = time.monotonic()
        card = wait_for("a card to reach bob", lambda: self.bob.cards()[len(self.told) :])[0]
        took = time.monotonic() - started
        if card.interrupts("alice"):
            wait_for("the same card to reach alice", lambda: card in self.alice.cards())
        if card.cause != cause:
            raise BeatMissed(f"The card was for {card.cause}, and not for {cause}.")
        self.told.append(card)
        after = f"After {took * 1000:.0f} ms, " if timed else ""
        say(f"   {after}`podmate watch` shows {' and '.join(card.to or card.engineers)}:")
        say()
        print_card(card, answerable=False)

    def _expect_quiet(self, narration: str) -> None:
        time.sleep(QUIET_SECONDS)
        hers = [card for card in self.told if card.interrupts("alice")]
        if self.bob.cards() != self.told or self.alice.cards() != hers:
            raise BeatMissed("Someone was interrupted who should not have been.")
        say(f"   {narration}")
        say()

    def _lines_of(self, member: str) -> list[tuple[int, int]]:
        workspaces = [one for one in self.bob.client.status().workspaces if one.member == member]
        return [span for workspace in workspaces for file in workspace.files for span in file.lines]
