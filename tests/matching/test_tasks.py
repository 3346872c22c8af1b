"""The task predicate. The two data files are model-labelled, and guard against regressions only."""

from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from podmate.tools.evaluation.rows import read_rows
from podmate.tools.evaluation.tasks import Pair, outcomes
from schemas.domain.tasks import MAX_SCOPE, MAX_TITLE, TaskText
from streams.rules.likeness.tasks import ESCALATE_AT, WARN_AT, judge

HERE = Path(__file__).parent
SCENARIOS = read_rows(HERE / "tasks.jsonl", dict)
BACKLOG = read_rows(HERE / "backlog.jsonl", dict)


def pairs_of(rows):
    return [Pair(row["a"], row["b"], row["duplicate"]) for row in rows]


def backlog_pairs():
    """Each task against all the others, and each rewording against the whole backlog."""
    apart = [Pair(a["title"], b["title"], False) for a, b in combinations(BACKLOG, 2)]
    return apart + [Pair(a["reworded"], b["title"], a is b) for a in BACKLOG if "reworded" in a for b in BACKLOG]


def judged(a, b, semantic=None, **context):
    return judge(TaskText(a), TaskText(b), semantic, **context)


def test_the_regression_set_keeps_its_size_and_its_kinds():
    kinds = Counter(row["kind"] for row in SCENARIOS)
    assert len(SCENARIOS) >= 80 and len(BACKLOG) == 24
    assert sum(row["duplicate"] for row in SCENARIOS) >= 40
    assert all(kinds[kind] >= 4 for kind in ("reword", "opposed", "component", "vague", "finished", "ticket"))


@pytest.mark.parametrize("pairs", [pairs_of(SCENARIOS), backlog_pairs()], ids=["scenarios", "backlog"])
def test_every_duplicate_escalates_and_nine_in_ten_escalations_are_right(model, pairs):
    escalated = [pair for pair, one in zip(pairs, outcomes(pairs, model), strict=True) if one.judged.escalated]
    wrong = [pair for pair in escalated if not pair.duplicate]
    assert [pair for pair in pairs if pair.duplicate and pair not in escalated] == []
    assert len(wrong) <= 0.1 * len(escalated), wrong


@pytest.mark.parametrize("with_model", [True, False])
def test_titles_in_other_languages_get_the_right_answer(model, with_model):
    pairs = pairs_of(row for row in SCENARIOS if row["kind"] == "language")
    found = outcomes(pairs, model if with_model else None)
    assert {pair.duplicate for pair in pairs} == {True, False}
    assert [one.judged.escalated for one in found] == [pair.duplicate for pair in pairs]


@pytest.mark.parametrize(
    ("a", "b", "context", "cause"),
    [
        (TaskText("Enable the beta banner"), TaskText("Remove the beta banner"), {}, "actions are opposed"),
        (TaskText("Uploads", component="ios"), TaskText("Uploads", component="web"), {}, "components differ"),
        (TaskText("Fix the bug"), TaskText("Fix the bug"), {}, "too vague"),
        (TaskText("Export invoices"), TaskText("Export invoices"), {"finished": True}, "finished"),
    ],
)
def test_a_guard_stops_the_escalation_and_keeps_the_score_and_the_warning(a, b, context, cause):
    found = judge(a, b, 1.0, **context)
    assert (found.score, found.warned, found.escalated) == (1.0, True, False)
    assert cause in found.reason


def test_the_score_is_the_greater_of_wording_and_meaning():
    assert judged("Export invoices", "Download bills", 0.7).score == 0.7
    assert judged("Export invoices", "Exporting an invoice", 0.1).score == 1.0


def test_the_floor_warns_and_only_the_threshold_escalates():
    def at(score, **context):
        return judged("Export invoices", "Download bills", score, **context)[1:3]

    assert [at(WARN_AT - 0.01), at(WARN_AT), at(ESCALATE_AT)] == [(False, False), (True, False), (True, True)]
    assert at(0.6, threshold=0.7) == (True, False)


def test_changing_the_same_function_escalates_a_warning_but_not_strangers():
    found = judged("Export invoices", "Download bills", 0.3, shared_symbols=("render",))
    assert found.escalated and "both are changing render" in found.reason.lower()
    assert not judged("Export invoices", "Rotate keys", 0.0, shared_symbols=("render",)).escalated


def test_the_order_of_two_tasks_does_not_matter():
    pairs = [(row["a"], row["b"]) for row in SCENARIOS if isinstance(row["a"], str) and isinstance(row["b"], str)]
    assert [judged(a, b)[:3] for a, b in pairs] == [judged(b, a)[:3] for a, b in pairs]


@pytest.mark.parametrize("unit", ["x", "a.", "A-1 ", "[x] ", "#1", "字", "aB", "word "])
def test_the_longest_task_of_any_shape_matches_itself(unit):
    task = TaskText((unit * MAX_TITLE)[:MAX_TITLE], (unit * MAX_SCOPE)[:MAX_SCOPE])
    assert judge(task, task, None).score == 1.0


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Backport X-1", "Backport X-2"),
        ("Backport X-1", "Backport Y-1"),
        ("Backport X-1", "Backport PAY-11 to 1.2"),
        ("Backport PAY-481", "Backport OPS-7"),
        ("Cherry-pick #1207 to the release branch", "Cherry-pick #1208 to the release branch"),
        ("Backport PAY-482 to 1.2", "Backport PAY-482 to 1.3"),
        ("Migrate shard 3 to the new cluster", "Move shard 4 onto the new cluster"),
        ("Patch CVE-2024-3094 in the image", "Patch CVE-2024-6387 in the image"),
        ("Release notes for v1.9", "Release notes for v1.10"),
        ("2023 tax tables", "Import the 2024 tax tables"),
        ("Reboot db1", "Reboot db2"),
    ],
)
def test_tasks_that_name_different_tickets_or_numbers_warn_and_do_not_escalate(a, b):
    for found in (judged(a, b, 0.9), judged(b, a, 0.9)):
        assert (found.warned, found.escalated, "they name different" in found.reason) == (True, False, True)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Backport X-1", "Backport x-1 to the release branch"),
        ("PAY-482 Support the X-1 reader", "Support the X-1 card reader"),
        ("Backport PAY-482", "Backport the rounding fix"),
        ("PAY-482 rounding, see OPS-7", "Fix the rounding in PAY-482"),
        ("Upgrade React to 19", "Upgrade React to v19.1"),
        ("Upgrade React from 18 to 19", "Upgrade React to 19"),
        ("Checkout answers 500 for large carts", "Carts of over 100 items break the checkout"),
        ("Crash in Parser.read(Parser.java:12)", "Crash in Parser.read(Parser.java:15)"),
    ],
)
def test_numbers_that_agree_or_count_different_things_hold_nothing_back(a, b):
    assert judged(a, b, 0.9).escalated
