"""The beats of the demo. Each acts, waits for the pipeline's real answer, and fails if that is not the promised one."""

import time

from podmate.terminal import say
from podmate.tools.demo.cast import (
    FILE,
    OTHER_FILE,
    SCREENSHOT,
    VOICE_FILE,
    VOICE_SOURCE,
    BeatMissed,
    wait_for,
)
from podmate.tools.demo.coding_agent import coding_agent
from podmate.tools.demo.scene import Scene
from schemas.codec import decode
from schemas.domain.collisions import Intervention
from schemas.http.report import DEFAULT_SECONDS
from schemas.text import counted

SETTLE_SECONDS = 2


class Story(Scene):
    def tell(self, pause: float) -> None:
        """`pause` is the time for a viewer to look at the page before each beat."""
        self.cast.podmate("settings", self.cast.pod, "--settle", str(SETTLE_SECONDS))
        wait_for("both sidecars to report", lambda: len(self.alice.client.status().workspaces) == 2)
        beats = (
            self.same_file,
            self.conflict,
            self.more_typing,
            self.see,
            self.accept,
            self.revert,
            self.same_function,
            self.dismiss,
            self.seen_before,
            self.main_moves,
            self.research,
            self.duplicate_task,
            self.lands,
            self.resolves,
            self.replay,
        )
        for number, beat in enumerate(beats, 1):
            time.sleep(pause)
            say(f"{number}. {beat.__doc__}", bold=True)
            beat()

    def same_file(self) -> None:
        """alice changes the shipping rate. bob rewords the receipt, in the same file."""
        self.alice.edit("rate = 4", "rate = 5")
        wait_for("alice's edit to be reported", lambda: self._lines_of("alice"))
        self.bob.edit("Thank you", "Many thanks")
        found = wait_for("the shared file to be recorded", lambda: self.bob.client.status().collisions)[0]
        self._expect_quiet(
            f"Recorded as {found.severity} ({found.cause.replace('_', ' ')}), and no one is interrupted."
        )

    def conflict(self) -> None:
        """bob changes the shipping rate too. Neither has committed."""
        self.bob.edit("rate = 4", "rate = 3")
        self._expect_card("same_lines")

    def more_typing(self) -> None:
        """bob keeps typing on those lines."""
        self.bob.edit("rate = 3", "rate = 3\n    rate += order.express")
        wait_for("bob's new line to be reported", lambda: (17, 18) in self._lines_of("bob"))
        self._expect_quiet("Still one card: a collision interrupts once.")

    def see(self) -> None:
        """bob wants to see alice's change. It is not pushed, so she is asked, and it is sealed to his device."""
        card = self.told[-1].id
        if self.cast.podmate("diff", card, where=self.bob.root, ok=(2,)):
            raise BeatMissed("bob saw alice's change before she had agreed.")
        self._expect_output(self.alice, "bob can now see", "share", card)
        self._expect_output(self.bob, "rate = 5", "diff", card, "--merged")

    def accept(self) -> None:
        """bob accepts the card: alice goes first, and they open a sync PR."""
        plan = ("--first", "alice", "--note", "Mine can wait.", "--action", "open_sync_pr")
        self.cast.podmate("accept", self.told[-1].id, *plan, where=self.bob.root)
        self._expect_update(self.alice, "answered", self.told[-1])
        lesson = wait_for("the pod to learn from that", self.bob.client.lessons)[0]
        wait_for("the lesson to reach the graph", lambda: self.bob.client.ask("owner", self.told[-1].id))
        self._expect_quiet(f"Learned: {lesson.summary}")

    def revert(self) -> None:
        """bob takes his change to the rate back."""
        self.bob.edit("rate = 3\n    rate += order.express", "rate = 4")
        self._expect_update(self.alice, "cleared", self.told[-1])
        wait_for("the collision to settle", lambda: not self.alice.client.status().interventions)
        self._expect_quiet(f"Resolved after {SETTLE_SECONDS} s clear, and armed again.")

    def same_function(self) -> None:
        """Both change one function of another file, on different lines. Git would merge that without a word."""
        self.alice.edit("Your order", "Your shop order", OTHER_FILE)
        wait_for("alice's edit to be reported", lambda: (2, 2) in self._lines_of("alice"))
        self.bob.edit("Regards", "Best wishes", OTHER_FILE)
        self._expect_card("same_function")

    def dismiss(self) -> None:
        """alice dismisses that one. bob undoes his edit, and later makes another."""
        self.cast.podmate("dismiss", self.told[-1].id, where=self.alice.root)
        self.bob.edit("Best wishes", "Regards", OTHER_FILE)
        wait_for("the collision to settle", lambda: not self.bob.client.status().interventions)
        self.bob.edit("Regards", "Yours", OTHER_FILE)
        rows = wait_for(
            "a card to be held back", lambda: [r for r in self.bob.client.graph().activity if r.badge == "quiet"]
        )
        self._expect_quiet(f"{rows[0].label}: {rows[0].detail}")

    def seen_before(self) -> None:
        """bob goes back to the function where they first collided. This time the pod remembers."""
        self.bob.edit("return 12", "return 15")
        self._expect_card("same_function")
        if not self.told[-1].seen_before or self.told[-1].severity != "critical":
            raise BeatMissed("The card did not use what the pod had learned.")

    def main_moves(self) -> None:
        """Someone else's change to the receipt lands on main, and bob fetches."""
        seed = self.cast.folder / "seed"
        (seed / FILE).write_text((seed / FILE).read_text().replace("Thank you", "Cheers"))
        self.cast.git(seed, "commit", "-am", "Shorten the receipt")
        self.cast.git(seed, "push", str(self.cast.origin), "main")
        self.cast.git(self.bob.root, "fetch")
        self._expect_card("same_lines")
        self.cast.podmate("accept", self.told[-1].id, where=self.bob.root)

    def research(self) -> None:
        """alice starts on livekit.py. bob shares his screen, a real screenshot of a browser, and OCR reads it."""
        (self.alice.root / VOICE_FILE).write_text(VOICE_SOURCE)
        wait_for("alice's new file to be reported", lambda: (1, 7) in self._lines_of("alice"))
        with self.cast.running(self.bob.root, self.cast.folder / "screen.out", "screen", "--image", str(SCREENSHOT)):
            self._expect_card("same_topic")
        wait_for("bob's screen to be withdrawn", lambda: not self.bob.client.status().screens)

    def duplicate_task(self) -> None:
        """alice starts a task. bob's coding agent, over MCP, is about to start it too, in other words."""
        hers = "Add rate limiting to the checkout API"
        his = "Throttle requests to the checkout API"
        self.cast.podmate("task", "start", hers, where=self.alice.root)
        with coding_agent(self.bob) as call:
            answer = call("start_task", title=his)
            if answer["status"] != "requires_verdict":
                raise BeatMissed(f"The agent's task was {answer['status']}, and not held for a verdict.")
            self._expect_card("similar_task", timed=False)
            say("   The agent is handed both tasks, and answers that they are the same.")
            reason = "Both limit how often the checkout API can be called."
            call("give_verdict", task=answer["task"]["id"], verdict="duplicate", reason=reason)
            self._expect_card("duplicate_task", timed=False)

    def lands(self) -> None:
        """bob rewords the subject line that alice has changed. She commits, and lands her branch first."""
        self.bob.edit("Your order", "Order confirmed", OTHER_FILE)
        self._expect_card("same_lines")
        self.cast.git(self.alice.root, "add", ".")
        self.cast.git(self.alice.root, "commit", "-m", "Raise the shipping rate")
        self.cast.git(self.alice.root, "pull", "--rebase", "origin", "main")
        self.cast.git(self.alice.root, "push", "origin", "HEAD:main")
        self._expect_update(self.bob, "landed", self.told[-1])

    def resolves(self) -> None:
        """bob rebases, and settles the conflicts that git stops on. The report says how each card ended."""
        self.cast.git(self.bob.root, "commit", "-am", "Reword the receipt")
        self.cast.git(self.bob.root, "fetch")
        self.cast.git(self.bob.root, "rebase", "origin/main", ok=(1,))
        self.cast.git(self.bob.root, "checkout", "--theirs", ".")
        self.cast.git(self.bob.root, "add", ".")
        self.cast.git(self.bob.root, "rebase", "--continue")
        wait_for("every card to end", lambda: not self.bob.client.endings(DEFAULT_SECONDS).tally.open)
        if self.bob.client.endings(DEFAULT_SECONDS).cards[0].ended != "resolved_in_merge":
            raise BeatMissed("The last card did not end as resolved in a merge.")
        self._expect_output(self.bob, "Missed: 0", "report", "--since", "1h")

    def replay(self) -> None:
        """The pod is exported, and replayed through Kafka into a new one."""
        recording = self.cast.folder / "recording.jsonl"
        recording.write_text(self.cast.podmate("export", self.cast.pod), encoding="utf-8")
        lines = self.cast.podmate("replay", str(recording), "--speed", "0", "--json").splitlines()
        replayed = [decode(line, Intervention) for line in lines]
        if [card.message for card in replayed] != [card.message for card in self.told]:
            raise BeatMissed("The replay did not give the same interventions.")
        self._expect_quiet(f"{replayed[0].pod} gave the same {counted(len(replayed), 'intervention')}.")
