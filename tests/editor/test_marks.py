"""Which lines are marked, with no server and no `watch`."""

import pytest

from tests.agents.calling import SOURCE
from tests.duplicates.changes import RETRY, SHOP, retry
from tests.support.repos import Repo, merged_by_git, numbered

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_mark_follows_unsaved_edits_and_becomes_a_warning_and_then_an_error(editor, trees):
    ours, theirs = trees
    document = editor.open(ours)
    await document.shows((8, 8, "nearby"))
    assert document.diagnostics[0].message == "Changed by your worktree theirs on branch theirs."
    document.type("def step_0", "import os\n\n\ndef step_0")
    await document.shows((11, 11, "nearby"))
    severities = [document.diagnostics[0].severity]
    document.type("return value\n\n\ndef step_2", "return -value\n\n\ndef step_2")
    await document.shows((11, 11, "function"))
    assert document.diagnostics[0].message.startswith("You are both changing step_1.")
    severities.append(document.diagnostics[0].severity)
    document.type("+= 1\n", "+= 7\n")
    await document.shows((11, 11, "conflict"))
    assert [*severities, document.diagnostics[0].severity] == [4, 2, 1]
    assert (ours.root / "app.py").read_text() == SOURCE
    document.type("+= 7\n", "+= 100\n")
    await document.shows()
    theirs.replace("app.py", "+= 5", "+= 500")
    await document.shows((35, 35, "nearby"))


async def test_an_error_is_shown_exactly_where_git_conflicts(editor, origin):
    ours = origin.found().seed.branch("ours")
    theirs = ours.worktree("theirs").line(10, "theirs").line(20, "line 20\nadded").line(30, None)
    document = editor.open(ours, "app.txt")
    hints = (10, 10, "nearby"), (20, 20, "nearby"), (30, 30, "nearby")
    await document.shows(*hints)
    for line, text, marks in (
        (11, "ours\n", [(10, 11, "conflict"), *hints[1:]]),
        (12, "a\nb\n", [hints[0], (21, 21, "nearby"), (31, 31, "nearby")]),
        (21, "ours\n", [hints[0], (21, 21, "conflict"), hints[2]]),
        (29, "", [*hints[:2], (29, 29, "conflict")]),
        (8, "", [(9, 9, "nearby"), (19, 19, "nearby"), (29, 29, "nearby")]),
    ):
        document.type(document.text, numbered().replace(f"line {line}\n", text, 1))
        await document.shows(*marks)
        judge = origin.clone(f"judge{line}").write("app.txt", document.text)
        assert bool(merged_by_git(judge, theirs)) == any(mark[2] == "conflict" for mark in marks)


async def test_main_and_a_pushed_branch_on_another_base_are_marked_in_my_lines(editor, origin):
    ours, bob = origin.pair()
    origin.seed.line(2, "one\ntwo\nthree")
    origin.land()
    bob.git("pull", "-q", "origin", "main")
    bob.line(20, "his").commit().git("-c", "user.name=Bob", "push", "-q", "origin", "bob")
    document = editor.open(ours, "app.txt")
    ours.git("fetch", "-q")
    await document.shows((2, 2, "nearby"), (20, 20, "nearby"))
    assert [(one.data["party"], one.data["checkout"]) for one in document.diagnostics] == [
        ("main", "origin/main"),
        ("pushed", "origin/bob"),
    ]
    document.type("line 2\n", "mine\n")
    await document.shows((2, 2, "conflict"), (20, 20, "nearby"))
    assert (await document.choose(20, "Mute the branch"))["ok"]
    await document.shows((2, 2, "conflict"))


@pytest.mark.parametrize(
    ("start", "end", "encoding", "word", "units"),
    [("\ufeff", "\r\n", "utf-8", "😀\f\u2028", 6), ("", "\n", "latin-1", "é", 3)],
)
async def test_positions_are_right_in_any_form_of_text(editor, origin, start, end, encoding, word, units):
    text = start + numbered(9, word).replace("\n", end)
    ours = origin.found({"é f.txt": text.encode(encoding)}).seed.branch("ours")
    ours.worktree("theirs").write("é f.txt", text.replace(" 2", " two").encode(encoding))
    document = editor.open(ours, "é f.txt", encoding.replace("utf-8", "utf-8-sig"))
    await document.shows((2, 2, "nearby"))
    assert document.diagnostics[0].range.end.character == units
    document.type(" 2", " 😀")
    await document.shows((2, 2, "conflict"))
    assert document.diagnostics[0].range.end.character == units + 1


async def test_a_quiet_path_gets_only_a_hint_and_a_deleted_file_conflicts_with_any_edit(editor, trees):
    ours, theirs = trees
    theirs.write("yarn.lock", "2\n").remove("lib/util.py")
    lock, util = editor.open(ours, "yarn.lock"), editor.open(ours, "lib/util.py")
    await util.shows((1, 1, "nearby"))
    lock.type("1", "3\n4")
    util.type("+= 4", "+= 44")
    await lock.shows((1, 2, "nearby"))
    await util.shows((1, 1, "conflict"))
    assert "This file is deleted by" in util.diagnostics[0].message


async def test_a_merge_that_will_break_is_an_error_at_the_use(editor, origin):
    ours = origin.found({"lib.py": "def total():\n    return 1\n", "app.py": SOURCE}).seed.branch("ours")
    ours.worktree("theirs").replace("lib.py", "total", "amount")
    document = editor.open(ours.write("app.py", SOURCE + "import lib\n\nlib.total()\n"))
    await document.shows((39, 39, "breaks"))
    assert "total is renamed to amount" in document.diagnostics[0].message
    document.type("def step_0", "\ndef step_0")
    await document.shows((40, 40, "breaks"))


async def test_outside_a_repository_it_is_quiet_and_broken_settings_are_only_logged(editor, trees, tmp_path):
    ours, _ = trees
    loose = editor.open(Repo(tmp_path).write("loose.py", SOURCE), "loose.py")
    loose.type("+= 1", "+= 2")
    assert (await loose.hover(8), await loose.actions(8), loose.marks) == (None, {}, [])
    document = editor.open(ours.write(".podmate.toml", "quiet = ["))
    await document.until(lambda: any(".podmate.toml" in one.message for one in editor.client.log_messages))
    ours.remove(".podmate.toml")
    await document.shows((8, 8, "nearby"))
    editor.close_all()
    await document.shows()


async def test_what_i_have_from_the_main_branch_is_not_my_conflict(editor, origin):
    origin.found().clone("bob").branch("bob").line(10, "his").commit().git("push", "-q", "origin", "bob")
    origin.seed.line(10, "landed")
    origin.land()
    document = editor.open(origin.clone("ours"), "app.txt")
    await document.shows((10, 10, "nearby"))
    document.type("landed", "mine")
    await document.shows((10, 10, "conflict"))


@pytest.mark.parametrize("how", ["not added", "committed", "on main"])
async def test_a_renamed_file_has_the_marks_of_work_under_its_old_name(editor, origin, how):
    ours = origin.found().seed
    ours.worktree("theirs").line(10, "theirs")
    if how != "on main":
        ours.branch("ours")
    (ours.root / "app.txt").rename(ours.root / "new é.txt")
    if how != "not added":
        ours.commit()
    if how == "on main":
        origin.land()
    document = editor.open(ours, "new é.txt")
    await document.shows((10, 10, "nearby"))
    document.type("line 10\n", "mine\n")
    await document.shows((10, 10, "conflict"))
    assert "+theirs" in (await document.choose(10, "Show the change"))["output"]
    assert (await document.choose(10, "Mute this file"))["ok"]
    await document.shows()


async def test_my_rename_conflicts_with_their_deletion_or_other_name_and_not_with_the_same_name(editor, origin):
    ours = origin.found().seed.branch("ours")
    theirs = ours.worktree("theirs").remove("app.txt")
    document = editor.open(ours.remove("app.txt").write("new.txt", numbered()), "new.txt")
    document.type("line 20\n", "mine\n")
    await document.shows((1, 1, "conflict"))
    theirs.write("other.txt", numbered()).commit()
    await document.until(lambda: any("other.txt" in one.message for one in document.diagnostics))
    assert document.marks == [(1, 1, "conflict")]
    theirs.remove("other.txt").write("new.txt", numbered().replace("line 10\n", "theirs\n")).commit()
    await document.shows((1, 1, "nearby"), (10, 10, "nearby"))


@pytest.mark.parametrize(("attribute", "mark"), [("-text", (1, 9, "conflict")), ("text", (2, 2, "nearby"))])
async def test_new_line_ends_change_every_line_unless_git_converts_them(editor, origin, attribute, mark):
    ours = origin.found({"app.txt": numbered(9), ".gitattributes": f"*.txt {attribute}\n"}).seed.branch("ours")
    ours.worktree("theirs").write("app.txt", numbered(9).replace(" 2", " two").replace("\n", "\r\n").encode())
    document = editor.open(ours, "app.txt")
    document.type("line 7", "mine")
    await document.shows(mark)


async def test_an_empty_file_is_unchanged_as_neovim_sends_it_and_conflicts_once_it_is_typed_in(editor, origin):
    ours = origin.found({"filled.txt": "", "deleted.txt": ""}).seed.branch("ours")
    ours.worktree("theirs").write("filled.txt", "theirs\n").remove("deleted.txt")
    for path in ("filled.txt", "deleted.txt"):
        document = editor.open(ours, path)
        document.type("", "mine\n")
        await document.shows((1, 1, "conflict"))
        document.type("mine", "")
        await document.shows((1, 1, "nearby"))


async def test_an_id_that_git_fills_in_is_no_edit_of_mine(editor, origin):
    seed = origin.found({"app.txt": "$Id$\nold\n", ".gitattributes": "*.txt ident\n"}).seed
    seed.worktree("theirs").replace("app.txt", "old", "new")
    await editor.open(seed.worktree("ours"), "app.txt").shows((1, 1, "nearby"))


async def test_marks_go_when_my_own_worktree_is_removed(editor, trees):
    ours, _ = trees
    third = ours.worktree("third")
    document = editor.open(third)
    await document.shows((8, 8, "nearby"))
    ours.git("worktree", "remove", "--force", str(third.root))
    await document.shows()


async def test_the_same_change_in_another_file_is_marked_though_it_has_no_card(editor, origin):
    ours = retry(origin.found(SHOP).clone("ours").branch("ours"), "shop/retry.py")
    ours.worktree("theirs").write("shop/net.py", RETRY + "jitter, ceiling, logger, metrics, clock, budget = range(6)\n")
    document = editor.open(ours, "shop/retry.py")
    await document.shows((1, 1, "duplicate"))
    (mark,) = document.diagnostics
    assert (mark.severity, mark.data["party"], mark.data["card"]) == (3, "worktree", None)
    assert mark.message.startswith("Compare your change with that of your worktree theirs on branch theirs. They look")
    document.type("def retry", "import time\n\n\ndef retry")
    await document.shows((4, 4, "duplicate"))
