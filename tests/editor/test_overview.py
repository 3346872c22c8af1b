"""What an editor can ask beyond the marks: its folders' shared files and cards, and the other side's texts."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tests.agents.calling import SOURCE
from tests.support.commands import podmate
from tests.support.editor import as_folders, editing
from tests.support.repos import numbered

pytestmark = pytest.mark.asyncio(loop_scope="module")

THEIRS = "your worktree theirs on branch theirs."


async def test_closed_files_are_listed_as_the_editor_names_them_and_follow_typing_mutes_and_folders(origin, trees):
    ours, theirs = trees
    theirs.write("new.py", "")
    bob = origin.clone("bob").branch("bob").replace("lib/util.py", "+= 2", "+= 20").commit()
    bob.git("push", "-q", "origin", "bob")
    ours.git("fetch", "-q")
    (link := origin.folder / "link").symlink_to(ours.root)
    app, util = ((link / path).as_uri() for path in ("app.py", "lib/util.py"))
    async with editing(folders=[link, origin.folder]) as editor:
        pushed = {util: ("nearby", "Changed by Test on the pushed branch origin/bob.")}
        await editor.until(lambda: editor.files == {app: ("nearby", f"Changed by {THEIRS}"), **pushed})
        editor.open(ours).type("+= 1", "+= 7")
        await editor.until(lambda: editor.files[app] == ("conflict", f"Git will conflict with {THEIRS}"))
        editor.close_all()
        await editor.until(lambda: editor.files[app][0] == "nearby")
        podmate("mute", "--worktree", "theirs", cwd=ours.root)
        await editor.until(lambda: editor.files == pushed)
        gone = types.WorkspaceFoldersChangeEvent([], as_folders(link))
        editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(gone))
        await editor.until(lambda: editor.files == {})
        assert editor.client.log_messages == []


async def test_one_window_claims_a_card_and_its_answer_covers_all_of_its_files(trees):
    ours, theirs = trees
    theirs.replace("lib/util.py", "+= 1", "+= 100").git("branch", "-m", "x](y)")
    for path in ("app.py", "lib/util.py"):
        ours.replace(path, "+= 1", "+= 7")
    async with editing(folders=[ours.root]) as first, editing(folders=[theirs.root]) as second:
        await first.until(lambda: first.cards and second.cards)
        assert [code for code, _ in first.files.values()] == ["conflict", "conflict"]
        (card,) = await first.ask("claimCards", {})
        assert [*await second.ask("claimCards", {}), *await first.ask("claimCards", {})] == []
        assert [one["title"] for one in card["actions"]] == ["Show change", "Accept", "Dismiss"]
        assert "](" not in card["message"] + str(first.files)
        shown = await first.ask("changes", card["actions"][0]["arguments"][0])
        assert sorted(one.path for one in shown.files) == ["app.py", "lib/util.py"]
        assert (await first.press(card, "Dismiss"))["ok"]
        await first.until(lambda: first.cards == [])


async def test_a_sides_change_comes_as_two_texts_and_what_cannot_be_shown_says_why(editor, origin):
    ours = origin.found({"app.py": SOURCE, "logo.png": b"\0a", "app.txt": numbered()}).seed.branch("ours")
    ours.worktree("one").replace("app.py", "+= 1", "+= 100").write("logo.png", b"\0b")
    ours.worktree("two").remove("app.py")

    async def changes(path, **more):
        found = await editor.ask("changes", {"uri": (ours.root / path).as_uri(), **more})
        return sorted((one.who, one.before, one.after) for one in found.files), found.problems

    one = "your worktree one", SOURCE, SOURCE.replace("+= 1", "+= 100", 1)
    assert await changes("app.py", checkout="one") == ([one], [])
    assert await changes("app.py") == ([one, ("your worktree two", SOURCE, "")], [])
    assert await changes("logo.png") == ([], ["logo.png: It is a binary file."])
    assert await changes("app.txt") == ([], ["No one else has changed app.txt, in the work that is known here."])
    assert "](" not in (await changes("app.py", card="[a](command:b)"))[1][0]
    with pytest.raises(JsonRpcInvalidParams, match="`uri` of a file"):
        await editor.ask("changes", {"uri": 7})
