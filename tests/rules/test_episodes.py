import pytest

from schemas import signals
from streams.rules.decide import timer_is_due
from streams.rules.state.decision import Undecidable
from tests.support.given import Given, edit, signal

CLOSED = ["update_sent", "card_ended", "intervention_ended", "episode_closed"]
FIRED = ["work_changed", "episode_opened", "intervention_raised"]


@pytest.fixture
def pod():
    given = Given("alice", "bob")
    given.reports("alice", edit(10, "hers", symbol="total"))
    return given


def test_the_same_file_is_recorded_and_interrupts_no_one(pod):
    assert pod.reports("bob", edit(30, "his")) == ["work_changed", "episode_opened"]
    assert [episode.collision.severity for episode in pod.state.episodes.values()] == ["info"]


@pytest.mark.parametrize(("line", "cards"), [(8, 0), (9, 1), (10, 1), (11, 1), (12, 0)])
def test_overlapping_and_adjacent_hunks_are_critical(pod, line, cards):
    pod.reports("bob", edit(line, "his"))
    assert [card.severity for card in pod.cards] == ["critical"] * cards


def test_a_card_says_who_where_why_and_what_next(pod):
    assert pod.reports("bob", edit(11, "his")) == FIRED
    (card,) = pod.cards
    assert card.engineers == ("alice", "bob")
    assert card.message == (
        "alice and bob changed the same lines of app.py (alice: line 10; bob: line 11). Git will conflict."
    )
    assert card.why == "The edits overlap or are adjacent, and they differ."
    assert "alice was there first" in card.next_step


def test_first_means_first_on_those_lines_and_not_in_the_file(pod):
    pod.reports("bob", edit(30, "his"))
    pod.reports("alice", edit(30, "hers"))
    assert "bob was there first" in pod.cards[0].next_step


def test_more_typing_on_either_side_fires_nothing(pod):
    pod.reports("bob", edit(10, "his"))
    assert pod.reports("bob", edit(11, "more")) == ["work_changed"]
    assert pod.reports("alice", edit(10, "more of hers")) == ["work_changed"]


def test_an_undo_within_the_settle_time_does_not_fire_again(pod):
    pod.reports("bob", edit(10, "his"))
    assert pod.reports("bob") == ["work_changed", "collision_cleared", "side_moved"]
    assert pod.later(29) == []
    assert pod.reports("bob", edit(10, "his")) == ["work_changed", "collision_changed"]
    assert pod.later(3600) == []


def test_it_resolves_after_the_settle_time_and_then_fires_anew(pod):
    pod.reports("bob", edit(10, "his"))
    pod.reports("bob")
    assert not timer_is_due(pod.state, signal(None, 29).at)
    assert timer_is_due(pod.state, signal(None, 30).at)
    assert pod.later(30) == CLOSED
    assert pod.reports("bob", edit(10, "his")) == FIRED
    assert len({card.id for card in pod.cards}) == 2


def test_it_re_arms_on_time_even_if_the_timer_is_late(pod):
    pod.reports("bob", edit(10, "his"))
    pod.reports("bob")
    pod.seconds += 31
    assert pod.reports("bob", edit(10, "his")) == [*CLOSED, *FIRED]


def test_rising_severity_fires_again_and_supersedes_the_first_card(pod):
    pod.reports("bob", edit(14, "his", symbol="total"))
    assert pod.reports("bob", edit(10, "his", symbol="total")) == [
        "work_changed",
        "collision_changed",
        "intervention_ended",
        "intervention_raised",
    ]
    assert [card.severity for card in pod.cards] == ["warn", "critical"]
    assert pod.cards[0].episode == pod.cards[1].episode


@pytest.mark.parametrize("milder", [edit(30, "his"), edit(14, "his", symbol="total")], ids=["info", "warn"])
def test_getting_better_never_interrupts_and_getting_worse_again_does(pod, milder):
    pod.reports("bob", edit(10, "his"))
    pod.reports("bob", milder)
    assert pod.later(30) == [*CLOSED, "episode_opened"]
    assert pod.reports("alice", edit(10, "typing on", symbol="total")) == ["work_changed"]
    pod.reports("bob", edit(10, "his"))
    assert [card.severity for card in pod.cards] == ["critical", "critical"]


def test_lowering_interrupt_at_gives_a_card_for_a_shared_file(pod):
    pod.reports("bob", edit(30, "his"))
    assert pod.when(signals.Configured(interrupt_at="info")) == ["settings_changed", "intervention_raised"]
    assert pod.when(signals.Configured(interrupt_at="info")) == []
    assert pod.cards[0].why == "Git will merge the changes cleanly."


def test_a_quiet_file_is_recorded_as_a_conflict_and_interrupts_no_one(pod):
    assert pod.reports("bob", edit(10, "his", quiet=True)) == ["work_changed", "episode_opened"]
    (episode,) = pod.state.episodes.values()
    assert (episode.collision.severity, episode.collision.conflict) == ("info", True)


def test_different_repositories_never_share_a_file(pod):
    assert pod.reports("bob", edit(10, "his"), repo="another") == ["work_changed"]


def test_two_workspaces_of_one_member_collide(pod):
    assert pod.reports("alice", edit(10, "her agent's"), workspace="agent") == FIRED
    assert pod.cards[0].engineers == ("alice",)
    assert pod.cards[0].message.startswith("alice's laptop and agent changed")


def test_main_moving_is_told_to_its_member_alone_and_once(pod):
    assert pod.reports("bob", edit(30, "his", "b.py"), main=(edit(5, "far off", "b.py"),)) == ["work_changed"]
    assert pod.reports("bob", edit(30, "his", "b.py"), main=(edit(30, "landed", "b.py"),)) == FIRED
    assert pod.reports("bob", edit(30, "more", "b.py"), main=(edit(30, "again", "b.py"),)) == ["work_changed"]
    assert [(card.kind, card.engineers, card.action) for card in pod.cards] == [("main", ("bob",), "rebase_on_main")]


def test_an_answer_is_recorded_once_and_can_be_changed_after_the_collision_is_over(pod):
    pod.reports("bob", edit(10, "his"))
    accept, dismiss = (signals.Answered("bob", pod.cards[0].id, answer) for answer in ("accepted", "dismissed"))
    assert pod.when(accept) == [
        "outcome_recorded",
        "owner_learned",
        "plan_changed",
        "update_sent",
        "intervention_revised",
    ]
    assert pod.when(accept) == []
    pod.reports("bob")
    pod.later(30)
    assert pod.when(dismiss) == ["outcome_recorded", "lesson_ended", "quiet_learned"]


def test_only_those_named_can_answer(pod):
    pod.reports("bob", edit(10, "his"))
    pod.when(signals.Invited("carol"))
    with pytest.raises(Undecidable, match="was not given"):
        pod.when(signals.Answered("carol", pod.cards[0].id, "dismissed"))


def test_interventions_that_can_no_longer_be_answered_leave_the_state(pod):
    for _ in range(2):
        pod.reports("alice", edit(10, "hers"))
        pod.reports("bob", edit(10, "his"))
        pod.reports("bob")
        pod.later(31 * 86_400)
    assert list(pod.state.interventions) == [pod.cards[1].id]
