"""Hover and code actions, with no server."""

from pathlib import Path

import pytest
from lsprotocol import types
from markdown_it import MarkdownIt
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from tests.support.commands import podmate
from tests.support.repos import numbered

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_a_card_is_shown_and_accepted_and_its_plan_is_in_the_hover(editor, trees):
    ours, _ = trees
    document = editor.open(ours.replace("app.py", "+= 1", "+= 7"))
    await document.has_card()
    assert [title.split()[0] for title in await document.actions(8)] == ["Show", "Accept", "Dismiss", "Mute", "Mute"]
    assert (await document.hover(7), await document.actions(9)) == (None, {})
    await document.choose(8, "Show")
    await document.until(lambda: editor.client.shown_documents)
    assert "+    value += 100" in Path(to_fs_path(editor.client.shown_documents[-1].uri)).read_text()
    await document.choose(8, "Accept")
    await document.has_card(answered=True)
    first, plan = (await document.hover(8)).split("\n\n")
    assert first.startswith("Git will conflict. Changed by your worktree `theirs` on branch `theirs`. Saved ")
    assert "goes first" in plan
    assert editor.client.messages[-1].message.startswith("Accepted ")


async def test_mutes_apply_whether_set_here_or_at_the_command_line(editor, trees):
    ours, _ = trees
    document = editor.open(ours)
    for action in ("Mute the worktree", "Mute this file"):
        await document.shows((8, 8, "nearby"))
        assert (await document.choose(8, action))["ok"]
        await document.shows()
        podmate("unmute", "--all", cwd=ours.root)


async def test_muting_a_file_leaves_its_namesake_in_another_folder_marked(editor, origin):
    ours = origin.found({"app.txt": numbered(), "lib/app.txt": numbered()}).seed.branch("ours")
    ours.worktree("theirs").line(5, "theirs").line(5, "theirs", "lib/app.txt")
    top = editor.open(ours, "app.txt")
    await top.shows((5, 5, "nearby"))
    await top.choose(5, "Mute this file")
    await top.shows()
    await editor.open(ours, "lib/app.txt").shows((5, 5, "nearby"))


async def test_a_name_stays_text_in_markdown(editor, trees):
    ours, theirs = trees
    name = "`**x**`<img src=y>![a](command:b)"
    ours.git("worktree", "move", theirs.root, theirs.root.with_name(name))
    document = editor.open(ours)
    await document.shows((8, 8, "nearby"))
    (_, paragraph, _) = MarkdownIt().parse(await document.hover(8))
    assert {token.type for token in paragraph.children} == {"text", "code_inline"}
    assert paragraph.children[1].content == name
    assert "](" not in document.diagnostics[0].message + "".join(await document.actions(8))


async def test_a_bad_command_gets_a_clear_error(editor, trees):
    uri = (trees[0].root / "app.py").as_uri()

    def run(*arguments):
        return editor.client.workspace_execute_command_async(types.ExecuteCommandParams("podmate.dismiss", arguments))

    with pytest.raises(JsonRpcInvalidParams, match="`uri` of a file"):
        await run(7)
    with pytest.raises(JsonRpcInvalidParams, match="needs one `card`"):
        await run({"uri": uri})
    outcome = await run({"uri": uri, "card": "--help", "silent": True})
    assert not outcome["ok"] and "not a card's id" in outcome["problems"]
