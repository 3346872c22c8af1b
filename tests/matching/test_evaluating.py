"""`podmate eval tasks` and `podmate eval research`, as commands."""

import json

import pytest

from tests.support.commands import json_lines, podmate, refusal

NO_MODEL = {"PODMATE_MODEL": "none"}
REWORDED = {"a": "Let customers reset a forgotten password", "b": "Account recovery for users who lost their login"}
SAME = {"a": "Export invoices", "b": "Exporting an invoice"}
LIVEKIT = {"topic": "LiveKit agent init", "source": "docs.livekit.io", "path": "livekit.py"}


@pytest.fixture
def saved(tmp_path):
    def save(*rows, encoding="utf-8"):
        (file := tmp_path / "rows.jsonl").write_text("".join(f"{json.dumps(row)}\r\n" for row in rows), encoding)
        return file

    return save


def test_tasks_get_a_line_each_and_those_that_the_gateway_refuses_say_why(saved):
    odd = [{"a": "", "b": "x"}, {"a": "x", "b": "x" * 100_000}, {"a": None, "b": "x"}]
    finished = SAME | {"b": {"title": SAME["b"], "status": "done"}}
    done = podmate("eval", "tasks", saved(REWORDED, *odd, finished), "--json")
    rows = json_lines(done.stdout)
    assert [(row["warned"], row["escalated"]) for row in rows] == [(True, True), *[(False, False)] * 3, (True, False)]
    assert list(rows[0]) == ["score", "warned", "escalated"]
    assert "no words" in rows[1]["refused"] and "300" in rows[2]["refused"]
    assert "Row 3 " in done.stderr and len(done.stderr) < 1_000


def test_research_gets_a_line_each(saved):
    odd = [LIVEKIT | {"topic": ""}, LIVEKIT | {"path": ""}, {"topic": "字" * 100_000, "path": "/", "symbols": None}]
    rows = json_lines(podmate("eval", "research", saved(LIVEKIT, *odd, encoding="utf-16"), "--json").stdout)
    assert rows[0]["overlap"] and rows[1:] == [{"score": 0.0, "overlap": False}] * 3


def test_labelled_tasks_are_counted_and_a_missing_model_is_mentioned(saved):
    file = saved(SAME | {"duplicate": True}, REWORDED | {"duplicate": True}, SAME | {"duplicate": False})
    done = podmate("eval", "tasks", file, env=NO_MODEL)
    assert "escalated 50.0% (1 of 2) 50.0% (1 of 2) 100.0% (1 of 1)" in " ".join(done.stdout.split())
    assert "wording alone" in done.stderr


def test_labelled_research_lists_its_mistakes(saved):
    file = saved(LIVEKIT | {"overlap": True}, LIVEKIT | {"path": "tax.py", "overlap": True})
    said = " ".join(podmate("eval", "research", file, env=NO_MODEL).stdout.split())
    assert "Row 2, missed" in said and "overlap 50.0% (1 of 2) 100.0% (1 of 1) -" in said


@pytest.mark.parametrize(
    ("kind", "rows", "cause"),
    [
        ("tasks", [SAME | {"duplicate": True}, SAME], "Row 2 of"),
        ("research", [LIVEKIT], "no `overlap`"),
        ("tasks", [LIVEKIT], "field `a`"),
        ("research", [], "no rows"),
    ],
)
def test_a_file_that_cannot_be_scored_is_refused_with_its_cause(saved, kind, rows, cause):
    assert cause in refusal("eval", kind, saved(*rows))
