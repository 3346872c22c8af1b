"""An open card follows the facts in silence, and a separate conflict is news."""

import pytest
from msgspec.structs import replace

from projections.folds import fold
from schemas import signals
from schemas.codec import decode
from schemas.domain.work import Hunk
from schemas.events import Record
from streams.rules.decide import timer_is_due
from streams.rules.detectors import table
from tests.support.given import Given, edit, hashed, signal


def edits(who, *lines, below=0, path="app.py", symbols=None):
    """One-line edits, which `below` new lines at the top of the file have pushed down."""
    top = (Hunk(1, 1, 1, 1 + below, hashed(below)),) if below else ()
    hunks = (
        Hunk(line, line + 1, line + below, line + below + 1, hashed((who, line)), symbols=(symbols or {}).get(line, ()))
        for line in lines
    )
    return replace(edit(1, (who, lines, below), path), hunks=(*top, *hunks))


def shown(pod, number=0):
    """The card as Mongo has it."""
    documents = {}
    for offset, value in enumerate(pod.log):
        fold.apply(documents, offset, decode(value, Record))
    return documents["interventions", f"pod/{pod.cards[number].id}"]


@pytest.fixture
def pod():
    given = Given("alice", "bob", "carol")
    given.reports("alice", edits("alice", 10, 30))
    given.reports("bob", edits("bob", 10))
    given.later(5)
    return given


def answer(pod, how="accepted", member="bob"):
    pod.when(signals.Answered(member, pod.cards[-1].id, how, whole=True))


def test_line_numbers_follow_soon_and_tell_no_one(pod):
    assert pod.reports("bob", edits("bob", 10, below=5)) == ["work_changed"]
    assert timer_is_due(pod.state, signal(None, pod.seconds + 2).at)
    pod.later(2)
    assert "(alice: line 10; bob: line 15)" in shown(pod)["message"]
    assert [side["lines"] for side in shown(pod)["sides"]] == [[[10, 10]], [[15, 15]]]
    assert (len(pod.cards), timer_is_due(pod.state, signal(None, 3_600).at)) == (1, False)


def test_a_minute_of_typing_new_lines_revises_the_card_a_few_times(pod):
    events = []
    for below in range(1, 121):
        events += pod.reports("bob", edits("bob", 10, below=below)) + pod.later(0.5)
    events += pod.later(10)
    assert 2 <= events.count("intervention_revised") <= 7
    assert "bob: line 130" in shown(pod)["message"]


def test_lines_that_move_and_move_back_leave_no_timer_running(pod):
    pod.reports("bob", edits("bob", 10, below=5)), pod.reports("bob", edits("bob", 10))
    assert "intervention_revised" not in pod.later(2)
    assert not timer_is_due(pod.state, signal(None, 3_600).at)


def test_a_card_for_an_open_file_follows_its_holders_lines():
    pod = Given("alice", "bob")
    pod.reports("alice", edits("alice", 10, path="shop/tax.py"))
    pod.sees("bob", "editing", file="shop/tax.py")
    pod.reports("alice", edits("alice", 10, below=1, path="shop/tax.py")), pod.later(2)
    assert "(lines 1, 11)" in shown(pod)["message"]


def test_a_card_names_only_the_files_that_still_conflict():
    pod = Given("alice", "bob")
    for member, paths in (("alice", "abcd"), ("bob", "abcd"), ("bob", "abd")):
        pod.reports(member, *(edit(10, member, path) for path in paths))
    assert (shown(pod)["message"].endswith("in 2 more files: b and d."), shown(pod)["parts"]) == (True, 2)
    pod.reports("bob", edit(10, "bob", "a"), edit(20, "bob", "b"))
    assert (shown(pod)["message"].endswith("Git will conflict."), shown(pod)["parts"]) == (True, 0)
    pod.reports("bob", edit(10, "bob", "a"), edit(10, "bob", "c"))
    assert shown(pod)["message"].endswith("in 1 more file: c.")
    assert sum(card.interrupts("alice") for card in pod.cards) == 1


def test_a_card_follows_a_rename_and_a_change_of_cause(pod):
    pod.reports("bob", replace(edits("bob", 10), path="new.py", old_path="app.py", status="renamed"))
    assert (shown(pod)["path"], "same lines of new.py" in shown(pod)["message"]) == ("new.py", True)
    pod.reports("bob", replace(edits("bob"), status="deleted", digest=""))
    assert (shown(pod)["cause"], len(pod.cards)) == ("modify_delete", 1)


def test_a_way_out_is_on_the_card_for_as_long_as_there_is_one(pod, monkeypatch):
    def with_ways(*asked):
        return [
            replace(one, driver="mergiraf", sides=(one.sides[0], replace(one.sides[1], rebase="git rebase --onto a b")))
            for one in between(*asked)
        ]

    between, before = table.between, shown(pod)["message"]
    with monkeypatch.context() as patch:
        patch.setattr(table, "between", with_ways)
        pod.reports("bob", replace(edits("bob, again", 10), driver="mergiraf"))
    assert "mergiraf may settle it" in shown(pod)["message"]
    assert shown(pod)["message"].endswith("git rebase --onto a b")
    pod.reports("bob", edits("bob", 10))
    assert (shown(pod)["message"], len(pod.cards)) == (before, 1)


def test_a_second_conflict_joins_a_card_that_no_one_has_answered(pod):
    pod.reports("bob", edits("bob", 10, 30))
    assert ("lines 10, 30" in shown(pod)["message"], len(pod.cards)) == (True, 1)


@pytest.mark.parametrize("how", ["accepted", "dismissed"])
@pytest.mark.parametrize("lines", [(10, 30), (30,)])
def test_a_separate_conflict_after_an_answer_tells_both_once(pod, how, lines):
    answer(pod, how)
    pod.reports("bob", edits("bob", *lines))
    assert [(card.interrupts("alice"), card.interrupts("bob")) for card in pod.cards] == [(True, True)] * 2
    answer(pod, how)
    pod.reports("bob", edits("bob", 10)), pod.reports("bob", edits("bob, again", *lines))
    assert len(pod.cards) == 2 + (lines == (30,))


def test_an_answered_conflict_may_move_grow_and_be_rebased_without_a_new_card(pod):
    answer(pod)
    for file in (edits("bob", 10, below=20), edits("bob", 9, 11), edits("bob", 10, 20)):
        pod.reports("bob", file), pod.later(60)
    for member in ("alice", "bob"):
        moved = Hunk(50, 51, 50, 51, hashed((member, 10)))
        pod.reports(member, replace(edit(1, member), base_digest=hashed("newer"), hunks=(moved,)))
    assert (len(pod.cards), pod.open()) == (1, [("file", "app.py", "critical")])


def test_a_conflict_that_was_over_for_the_settle_time_is_news_though_another_stands(pod):
    pod.reports("bob", edits("bob", 10, 30)), answer(pod)
    pod.reports("bob", edits("bob", 10)), pod.later(2), pod.later(30)
    pod.reports("bob", edits("bob", 10, 30))
    assert len(pod.cards) == 2


def test_a_separate_conflict_is_not_lost_in_a_three_way_card(pod):
    pod.reports("carol", edits("carol", 10)), pod.later(5)
    pod.when(signals.Answered("alice", pod.cards[0].id, "accepted", whole=True))
    pod.reports("bob", edits("bob", 10, 30))
    assert (len(pod.cards), pod.cards[-1].interrupts("alice"), pod.cards[-1].interrupts("bob")) == (4, True, True)


def test_deleting_the_file_after_an_answer_is_another_conflict(pod):
    answer(pod)
    pod.reports("bob", replace(edits("bob"), status="deleted", digest=""))
    assert [card.cause for card in pod.cards] == ["same_lines", "modify_delete"]


def test_another_shared_function_after_an_answer_is_news():
    pod, symbols = Given("alice", "bob"), {10: ("f",), 14: ("f",), 16: ("f",), 30: ("g",), 34: ("g",)}
    pod.reports("alice", edits("alice", 10, 30, symbols=symbols))
    pod.reports("bob", edits("bob", 14, symbols=symbols)), answer(pod)
    pod.reports("bob", edits("bob", 14, 16, symbols=symbols))
    assert len(pod.cards) == 1
    pod.reports("bob", edits("bob", 14, 34, symbols=symbols))
    assert [card.symbols for card in pod.cards] == [("f",), ("f", "g")]


def test_a_separate_conflict_with_main_after_an_answer_is_news():
    pod = Given("bob")
    pod.reports("bob", edits("bob", 10), main=(edits("main", 10, 30),)), answer(pod)
    pod.reports("bob", edits("bob", 10, 30), main=(edits("main", 10, 30),))
    assert [card.kind for card in pod.cards] == ["main", "main"]
