"""An answer to a card of many files, what it teaches, and how it is undone."""

from collections import Counter

import pytest

from schemas import signals
from tests.rules.test_learning import CONFLICT, FUNCTION, Learning
from tests.support.given import edit

PATHS = [f"file{number:02}.py" for number in range(40)]


@pytest.fixture
def pod():
    return Learning("alice", "bob", "carol")


@pytest.fixture
def card(pod):
    for member in ("alice", "bob"):
        pod.reports(member, *(edit(10, member, path) for path in PATHS))
    return pod.cards[0].id


def forget(pod, lesson, **how):
    return pod.when(signals.ForgetAsked("carol", lesson.lesson, **how))


def test_the_chosen_owner_and_action_are_learned_for_every_file(pod, card):
    pod.when(signals.Answered("bob", card, "accepted", owner="bob", action="hand_over", whole=True))
    assert sorted(pod.owners()) == [(path, "bob", "hand_over") for path in PATHS]


@pytest.mark.parametrize("answer", ["accepted", "dismissed"])
def test_forgetting_one_lesson_forgets_all_that_its_answer_taught(pod, card, answer):
    pod.when(signals.Answered("bob", card, answer, whole=True))
    lessons = [*pod.state.owners.values(), *(quiet.learned for quiet in pod.state.quiets.values())]
    assert forget(pod, lessons[7], only=True).count("lesson_ended") == 1
    assert forget(pod, lessons[20]).count("lesson_ended") == 39
    assert (pod.state.owners, pod.state.quiets) == ({}, {})


def test_files_that_were_answered_one_by_one_are_forgotten_one_by_one(pod, card):
    for part in pod.cards[:2]:
        pod.when(signals.Answered("bob", part.id, "accepted"))
    forget(pod, next(iter(pod.state.owners.values())))
    assert len(pod.owners()) == 1


def test_another_answer_undoes_the_whole_choice_even_after_the_conflict_is_over(pod, card):
    pod.when(signals.Answered("bob", card, "accepted", owner="bob", whole=True))
    pod.reports("bob"), pod.later(60)
    pod.when(signals.Answered("bob", card, "accepted", real=False, whole=True))
    assert pod.owners() == []


def test_a_choice_leaves_out_the_files_that_are_no_longer_on_the_card(pod, card):
    pod.reports("bob", *(edit(10, "bob", path) for path in PATHS[:2]))
    pod.when(signals.Answered("bob", card, "accepted", owner="bob", whole=True))
    assert [path for path, _, _ in pod.owners()] == PATHS[:2]


def test_rebasing_on_main_is_not_learned_for_a_teammates_file_on_the_same_card(pod):
    pod.reports("alice", edit(10, "hers"))
    pod.reports("bob", edit(10, "his"), edit(1, "his", "b.py"), main=(edit(1, "landed", "b.py"),))
    pod.answer("bob", "accepted", action="rebase_on_main", whole=True)
    assert pod.owners() == [("app.py", "alice", "ping_teammate")]


def test_a_three_way_conflict_teaches_its_file_once(pod):
    for member in ("alice", "bob", "carol"):
        pod.reports(member, edit(10, member))
    events = pod.when(signals.Answered("bob", pod.cards[0].id, "accepted", whole=True))
    assert Counter(events) == {
        "outcome_recorded": 2,
        "owner_learned": 1,
        "plan_changed": 2,
        "update_sent": 2,
        "intervention_revised": 2,
    }
    assert pod.reports("carol", edit(10, "typing on")) == ["work_changed"]


@pytest.mark.parametrize("line", [CONFLICT, FUNCTION])
def test_forgetting_a_dismissal_brings_the_card_back_to_whoever_dismissed_it(pod, line):
    pod.collide(line), pod.answer("bob", "dismissed")
    forget(pod, pod.events()[1])
    first, again = pod.cards
    assert (again.message, again.interrupts("bob"), again.interrupts("alice")) == (first.message, True, False)


def test_forgetting_a_dismissal_brings_no_card_for_a_collision_that_has_gone_until_it_is_back(pod):
    pod.collide(FUNCTION), pod.answer("bob", "dismissed")
    lesson = pod.events()[1]
    pod.reports("bob"), forget(pod, lesson)
    assert len(pod.cards) == 1
    assert pod.reports("bob", edit(FUNCTION, "again", symbol="total"))[-1] == "intervention_raised"


def test_an_owner_makes_a_warning_critical_only_for_people_whose_collision_was_real(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted")
    pod.collide(FUNCTION, "bob", "carol")
    assert (pod.cards[-1].severity, pod.cards[-1].seen_before.owner) == ("warn", "alice")
    pod.answer("carol", "accepted")
    for pair, severity in (
        (("alice", "bob"), "critical"),
        (("carol", "bob"), "critical"),
        (("alice", "carol"), "warn"),
    ):
        pod.collide(FUNCTION, *pair)
        assert pod.cards[-1].severity == severity


def test_a_forgotten_owner_is_neither_on_an_open_card_nor_learned_from_it(pod):
    pod.collide(CONFLICT), pod.answer("bob", "accepted", owner="carol", action="open_sync_pr")
    lesson = pod.events()[1]
    pod.collide(CONFLICT), forget(pod, lesson)
    assert "carol" not in pod.events()[-1].card.message
    pod.answer("bob", "accepted")
    assert pod.owners() == [("app.py", "alice", "ping_teammate")]
