"""An edit of a contested line is told at that edit, and git's own merge is the judge."""

import json

import pytest

from tests.agents.calling import SOURCE, answered, call, edit, read, told
from tests.support.commands import podmate
from tests.support.repos import merged_by_git

CONTESTED = "Git will conflict with this edit"
OURS = SOURCE.replace("+= 1\n", "+= 111\n")


@pytest.mark.parametrize(
    ("old", "new", "conflicts"),
    [
        ("+= 1\n", "+= 111\n", True),
        ("def step_1(value)", "def step_1(amount)", True),
        ("+= 1\n    value *= 2\n", "+= 1\n    value *= 2\n    value -= 1\n", False),
        ("+= 1\n    value *= 2\n    return value", "+= 1\n    value *= 2\n    return -value", False),
        ("    value += 1\n", "", True),
        ("+= 1\n", "+= 100\n", False),
    ],
    ids=["same line", "next line", "one line away", "only as context", "removed", "the same change"],
)
def test_an_edit_is_told_of_a_conflict_just_when_git_will_have_one(trees, old, new, conflicts):
    ours, theirs = trees
    ours.write("app.py", "import os\n" * 9 + SOURCE)
    assert "theirs" in read(ours)
    assert (CONTESTED in edit(ours, old, new)) == conflicts
    assert bool(merged_by_git(ours.replace("app.py", old, new), theirs)) == conflicts


def test_each_agents_ways_to_edit_are_understood(trees):
    ours, _ = trees

    def patch(*lines):
        return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])

    def doubling(step):
        return patch("*** Update File: app.py", f"@@ def step_{step}(value):", "-value *= 2", "+    value *= 3")

    path, doubles = {"file_path": "app.py"}, {"old_string": "*= 2", "new_string": "*= 3"}
    ways = [
        (True, "claude-code", "Write", path | {"content": OURS}),
        (False, "claude-code", "Write", path | {"content": SOURCE + "more = 1\n"}),
        (True, "claude-code", "Edit", path | doubles | {"replace_all": True}),
        (False, "claude-code", "Edit", path | {"old_string": "not there", "new_string": "x"}),
        (True, "claude-code", "MultiEdit", path | {"edits": [doubles, doubles]}),
        (True, "codex", "apply_patch", {"command": doubling(1)}),
        (False, "codex", "apply_patch", {"command": doubling(2)}),
        (True, "codex", "Bash", {"command": f"apply_patch <<'EOF'\n{doubling(1)}\nEOF"}),
        (True, "codex", "apply_patch", {"command": patch("*** Delete File: app.py")}),
    ]
    for expected, agent, tool, given in ways:
        assert (CONTESTED in told(call(ours.root, tool, **given), agent)) == expected, given
    ours.write("app.py", OURS)
    done = call(ours.root, "replace", "AfterTool", old_string="+= 1\n", new_string="+= 111\n", **path)
    assert f"{CONTESTED}, at line 8 of your copy." in told(done, "gemini")


def test_each_contested_edit_is_told_and_no_other(trees):
    ours, _ = trees
    assert CONTESTED in edit(ours, "+= 1\n", "+= 111\n")
    ours.write("app.py", OURS)
    assert CONTESTED in edit(ours, "+= 111\n", "+= 112\n")
    assert edit(ours, "+= 4\n", "+= 400\n") == edit(ours, "+= 111\n", "+= 1\n") == ""


def test_a_contested_edit_is_denied_once_where_the_repository_asks(trees):
    ours, _ = trees
    ours.write(".podmate.toml", "deny_edits = true")
    for old, new in (("+= 4\n", "+= 400\n"), ("+= 1\n", "+= 111\n")):
        sent = call(ours.root, "Edit", file_path="app.py", old_string=old, new_string=new)
        assert answered(sent)["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert (CONTESTED in told(sent)) == (old == "+= 1\n")


def test_a_line_that_the_main_branch_changed_is_contested_from_the_fetch_until_the_rebase(origin):
    ours = origin.found({"app.py": SOURCE}).clone("alone").branch("ours")
    origin.seed.replace("app.py", "+= 1", "+= 100").move("app.py", "steps.py"), origin.land()
    assert edit(ours, "+= 1\n", "+= 2\n") == ""
    ours.git("fetch", "-q")
    text = edit(ours, "+= 1\n", "+= 111\n")
    assert 'the main branch "origin/main" renamed it to "steps.py" and changed line 8' in text and CONTESTED in text
    assert edit(ours, "+= 4\n", "+= 400\n") == ""
    ours.git("rebase", "-q", "origin/main")
    assert edit(ours, "+= 100\n", "+= 111\n", "steps.py") == ""


def test_a_line_that_an_unpushed_main_changed_is_contested_though_that_is_not_checked_out(origin):
    ours = origin.found({"app.py": SOURCE}).clone("alone")
    ours.replace("app.py", "+= 1", "+= 100").commit().branch("ours", "origin/main")
    text = edit(ours, "+= 1\n", "+= 111\n")
    assert 'the main branch "main"' in text and CONTESTED in text
    assert edit(ours, "+= 4\n", "+= 400\n") == ""
    ours.git("rebase", "-q", "main")
    assert edit(ours, "+= 100\n", "+= 111\n") == ""


def test_a_stacked_branch_may_edit_what_it_has_from_the_other(trees):
    _, theirs = trees
    stacked = theirs.commit().worktree("stacked")
    theirs.replace("app.py", "+= 3", "+= 300")
    assert CONTESTED not in edit(stacked, "+= 100\n", "+= 111\n")
    assert CONTESTED in edit(stacked, "+= 3\n", "+= 333\n")


def test_gits_attributes_decide_and_a_driver_is_named(trees):
    ours, theirs = trees
    attributes = ours.root / ".git/info/attributes"
    attributes.write_text("app.py merge=union\n")
    assert CONTESTED not in edit(ours, "+= 1\n", "+= 2\n")
    attributes.write_text("app.py merge=clever\n"), ours.git("config", "merge.clever.driver", "false")
    assert 'The merge driver "clever" may settle it.' in edit(ours, "+= 1\n", "+= 3\n")
    attributes.write_text("app.py text eol=crlf\n")
    for tree in (ours, theirs):
        tree.write("app.py", (tree.root / "app.py").read_text().replace("\n", "\r\n"))
    assert CONTESTED not in edit(ours, "+= 4\n", "+= 400\n") and CONTESTED in edit(ours, "+= 1\n", "+= 4\n")


def test_an_edit_that_meets_nobodys_work_starts_no_git_after_the_first(trees):
    sent = json.dumps(call(trees[0].root, "Edit", file_path="lib/util.py", old_string="+= 1", new_string="+= 2"))
    runs = [podmate("hook", "claude-code", stdin=sent, env={"PYTHONPROFILEIMPORTTIME": "1"}) for _ in range(2)]
    assert [{"msgspec", "subprocess"} & {*run.stderr.split()} for run in runs] == [{"msgspec", "subprocess"}, set()]
