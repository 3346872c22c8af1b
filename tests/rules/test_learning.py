import pytest

from schemas import signals
from schemas.codec import decode
from schemas.events import Record
from streams.rules.state.decision import Decision, Undecidable
from tests.support.given import START, Given, edit

DAY = 86_400
CONFLICT, FUNCTION, FILE = 10, 14, 30


class Learning(Given):
    def collide(self, line, first="alice", second="bob", path="app.py", repo="shop"):
        """After all earlier work has been undone and has settled."""
        for member in ("alice", "bob", "carol"):
            self.reports(member)
        self.later(30)
        self.reports(first, edit(10, "first", path, "total"), repo=repo)
        return self.reports(second, edit(line, "second", path, None if line == FILE else "total"), repo=repo)[-1]

    def answer(self, member, answer, **said):
        return self.when(signals.Answered(member, self.cards[-1].id, answer, **said))

    def events(self):
        return decode(self.log[-1], Record).events

    def owners(self):
        return [(lesson.subject.path, lesson.owner, lesson.action) for lesson in self.state.owners.values()]


@pytest.fixture
def pod():
    return Learning("alice", "bob", "carol")


@pytest.mark.parametrize(
    ("line", "answer", "word", "real", "basis"),
    [
        (CONFLICT, "accepted", None, True, "git"),
        (CONFLICT, "dismissed", None, True, "git"),
        (FUNCTION, "accepted", None, True, "git"),
        (FUNCTION, "accepted", False, False, "member"),
        (FILE, "dismissed", None, False, "member"),
        (FILE, "dismissed", True, True, "member"),
        (FILE, "accepted", None, True, "member"),
    ],
)
def test_real_comes_from_the_evidence_at_detection_or_the_members_word(pod, line, answer, word, real, basis):
    pod.when(signals.Configured(interrupt_at="info"))
    pod.collide(line)
    pod.reports("bob")
    pod.answer("bob", answer, real=word)
    assert (pod.events()[0].real, pod.events()[0].basis) == (real, basis)
    assert bool(pod.owners()) == (answer == "accepted" and real)


def test_accepting_teaches_that_whoever_was_there_first_owns_the_file(pod):
    pod.collide(CONFLICT)
    assert pod.answer("bob", "accepted") == [
        "outcome_recorded",
        "owner_learned",
        "plan_changed",
        "update_sent",
        "intervention_revised",
    ]
    assert (pod.events()[1].intervention, pod.events()[1].member) == (pod.cards[0].id, "bob")
    assert pod.owners() == [("app.py", "alice", "ping_teammate")]


def test_the_next_collision_says_seen_before_and_ranks_higher(pod):
    pod.collide(FUNCTION)
    pod.answer("bob", "accepted", owner="carol", action="open_sync_pr")
    pod.collide(FUNCTION, "bob", "alice")
    first, second = pod.cards
    assert (first.severity, second.severity, second.conflict) == ("warn", "critical", False)
    assert second.message.endswith("Seen before: carol owns this file.")
    assert (second.action, "open a sync PR" in second.next_step) == ("open_sync_pr", True)


def test_a_conflict_that_was_seen_before_outranks_one_that_was_not(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted"), pod.collide(CONFLICT)
    assert pod.cards[1].rank > pod.cards[0].rank


@pytest.mark.parametrize("elsewhere", [{"path": "other.py"}, {"repo": "another"}])
def test_a_lesson_is_about_one_file(pod, elsewhere):
    pod.collide(FUNCTION), pod.answer("bob", "accepted"), pod.collide(FUNCTION, **elsewhere)
    assert (pod.cards[1].severity, pod.cards[1].seen_before) == ("warn", None)


def test_learning_interrupts_no_one_again(pod):
    pod.collide(FUNCTION)
    pod.reports("carol", edit(18, "third", symbol="total"))
    told = len(pod.cards)
    pod.answer("carol", "accepted")
    for member, line in (("alice", 10), ("bob", 14), ("carol", 18)):
        pod.reports(member, edit(line, "typing on", symbol="total"))
    pod.later(60)
    assert len(pod.cards) == told


def test_a_shared_file_stays_quiet_though_it_has_an_owner(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted")
    assert pod.collide(FILE) == "episode_opened"


def test_accepting_without_a_choice_keeps_what_was_chosen(pod):
    pod.collide(CONFLICT)
    pod.answer("bob", "accepted", owner="bob", action="hand_over")
    assert pod.answer("alice", "accepted") == ["outcome_recorded", "update_sent"]
    pod.collide(CONFLICT, "carol", "alice"), pod.answer("carol", "accepted")
    assert pod.owners() == [("app.py", "bob", "hand_over")]
    learned, revised = (
        ["outcome_recorded", "lesson_ended", "owner_learned", "update_sent"],
        ["collision_changed", "intervention_revised"],
    )
    assert pod.answer("carol", "accepted", owner="carol") == learned + revised
    assert pod.events()[-1].card.message.endswith("Seen before: carol owns this file.")


def test_a_lesson_stands_only_while_an_accepted_answer_does(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted"), pod.answer("alice", "accepted")
    pod.answer("bob", "dismissed")
    assert [lesson.member for lesson in pod.state.owners.values()] == ["alice"]
    pod.answer("alice", "accepted", real=False)
    assert pod.owners() == []


def test_taking_an_answer_back_restores_what_was_known_before(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted", action="open_sync_pr")
    pod.collide(CONFLICT), pod.answer("bob", "accepted", owner="carol"), pod.answer("bob", "dismissed")
    assert pod.owners() == [("app.py", "alice", "open_sync_pr")]
    assert [lesson.intervention for lesson in pod.state.owners.values()] == [pod.cards[0].id]
    pod.when(signals.Answered("bob", pod.cards[0].id, "dismissed"))
    assert pod.owners() == []


def test_the_answer_that_is_left_teaches_its_own_choice(pod):
    pod.collide(CONFLICT), pod.answer("alice", "accepted", owner="carol"), pod.answer("bob", "accepted", owner="bob")
    pod.answer("bob", "dismissed")
    assert [(lesson.owner, lesson.member) for lesson in pod.state.owners.values()] == [("carol", "alice")]


def test_a_teammates_not_real_leaves_my_dismissal(pod):
    pod.collide(FUNCTION), pod.answer("alice", "dismissed")
    assert pod.answer("bob", "accepted", real=False) == ["outcome_recorded"]


def test_a_card_that_was_held_back_comes_when_the_dismissal_ends(pod):
    pod.when(signals.Configured(quiet_days=1))
    pod.collide(FUNCTION), pod.answer("bob", "dismissed"), pod.collide(FUNCTION)
    assert pod.later(DAY) == ["lesson_ended", "intervention_raised"]


def test_forgetting_an_owner_resolves_no_card(pod):
    pod.collide(FUNCTION), pod.answer("bob", "accepted")
    lesson = pod.events()[1].lesson
    pod.collide(FUNCTION), pod.when(signals.ForgetAsked("bob", lesson))
    assert (pod.reports("bob", edit(FUNCTION, "typing on", symbol="total")), pod.later(60)) == (["work_changed"], [])


def test_an_owner_must_be_a_member(pod):
    pod.collide(CONFLICT)
    with pytest.raises(Undecidable, match="not a member"):
        pod.answer("bob", "accepted", owner="stranger")


@pytest.mark.parametrize(
    ("again", "result"),
    [
        ({"line": FUNCTION}, "intervention_quieted"),
        ({"line": FUNCTION, "first": "bob", "second": "alice"}, "intervention_quieted"),
        ({"line": CONFLICT}, "intervention_raised"),
        ({"line": FUNCTION, "second": "carol"}, "intervention_raised"),
        ({"line": FUNCTION, "path": "docs/app.py"}, "intervention_raised"),
        ({"line": FUNCTION, "repo": "another"}, "intervention_raised"),
    ],
)
def test_a_dismissal_quiets_only_that_path_for_those_people_and_never_a_conflict(pod, again, result):
    pod.collide(FUNCTION)
    assert pod.answer("bob", "dismissed") == ["outcome_recorded", "quiet_learned", "update_sent"]
    assert pod.collide(**again) == result


def test_a_quieted_collision_still_fires_when_git_will_conflict(pod):
    pod.collide(FUNCTION, "alice", "carol"), pod.answer("carol", "accepted")
    pod.collide(FUNCTION), pod.answer("bob", "dismissed")
    assert pod.collide(FUNCTION) == "intervention_quieted"
    assert pod.reports("bob", edit(15, "typing on", symbol="total")) == ["work_changed"]
    assert pod.reports("bob", edit(10, "his", symbol="total"))[-1] == "intervention_raised"


def test_a_card_that_memory_made_critical_does_not_hide_a_later_conflict(pod):
    pod.collide(FUNCTION), pod.answer("bob", "accepted")
    pod.collide(FUNCTION), pod.answer("bob", "dismissed")
    assert pod.reports("bob", edit(10, "his", symbol="total"))[-1] == "intervention_raised"
    assert [card.conflict for card in pod.cards] == [False, False, True]
    assert pod.cards[1].episode != pod.cards[2].episode


def test_a_dismissal_runs_out(pod):
    pod.collide(FUNCTION), pod.answer("bob", "dismissed")
    assert pod.later(7 * DAY - 1) == []
    assert pod.later(1) == ["lesson_ended"]
    assert pod.collide(FUNCTION) == "intervention_raised"


@pytest.mark.parametrize("answer", ["accepted", "dismissed"])
def test_a_forgotten_lesson_changes_nothing_any_more(pod, answer):
    pod.collide(FUNCTION), pod.answer("bob", answer)
    forget = signals.ForgetAsked("carol", pod.events()[1].lesson)
    card_is_back = ["intervention_ended", "episode_rearmed", "intervention_raised"] * (answer == "dismissed")
    assert (pod.when(forget), pod.when(forget)) == (["lesson_ended", *card_is_back], [])
    assert pod.collide(FUNCTION) == "intervention_raised"
    assert (pod.cards[-1].severity, pod.cards[-1].seen_before) == ("warn", None)


def test_nothing_is_learned_about_the_main_branch(pod):
    pod.reports("bob", edit(1, "his"), main=(edit(1, "landed"),))
    assert pod.answer("bob", "accepted") == pod.answer("bob", "dismissed") == ["outcome_recorded"]


def test_deciding_a_save_does_not_copy_the_past(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted"), pod.reports("bob", edit(10, "typing on"))
    decision = Decision(pod.state, "pod", START, 99)
    decision.emit(pod.events()[0])
    assert decision.pod.interventions is pod.state.interventions
    assert decision.pod.owners is pod.state.owners


def test_a_new_card_does_not_cite_a_lesson_that_was_forgotten_since_the_last(pod):
    pod.collide(FUNCTION), pod.answer("bob", "accepted", owner="carol"), pod.collide(FUNCTION)
    (lesson,) = pod.state.owners.values()
    pod.when(signals.ForgetAsked("bob", lesson.lesson))
    pod.reports("bob", edit(CONFLICT, "second", symbol="total"))
    assert [(card.conflict, bool(card.seen_before)) for card in pod.cards[1:]] == [(False, True), (True, False)]
