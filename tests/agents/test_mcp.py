"""The MCP server in a repository that has joined no pod."""

import json

from tests.agents.calling import answered, call, mcp_agent


def test_without_a_pod_it_sees_the_worktrees_and_refuses_bad_arguments_in_a_sentence(trees):
    ours, theirs = trees
    with mcp_agent(ours.root / "lib") as agent:
        tools = agent.portal.call(agent.client.list_tools).tools
        assert all(tool.description and tool.output_schema for tool in tools)
        schemas = json.dumps([tool.output_schema for tool in tools])
        assert len(schemas) < 17_000 and "`escalated`: Alike enough" in schemas
        assert not any("override" in tool.input_schema["properties"] for tool in tools)
        assert "start_task" in agent.client.instructions

        found = agent("who_is_working", paths=[str(ours.root / "app.py"), "lib"])
        (work,) = found["work"]
        assert (work["branch"], work["path"], work["lines"], work["symbols"]) == (
            "theirs",
            "app.py",
            [[8, 8]],
            ["step_1"],
        )
        assert found["source"] == "local" and "no one's unpushed work" in found["message"]
        found = agent("who_is_working", paths=["li", "lib/"])
        assert (found["work"], [place["checkout"] for place in found["clear"]]) == ([], ["theirs"])
        for number in range(60):
            theirs.write(f"lib/new{number}", str(number))
        found = agent("who_is_working", paths=["."])
        assert (len(found["work"]), found["omitted"]) == (50, 11)

        assert "has not joined a pod" in agent("list_interventions")["message"]
        assert "`title` has no words" in agent.refused("check_task", title=" ")
        assert "`title` is over its limit of 300" in agent.refused("start_task", title="x" * 100_000)
        assert "either `task`" in agent.refused("start_task", title="Add a cache", task="ab")
        assert "`verdict`" in agent.refused("give_verdict", task="ab", verdict="maybe", reason="Unsure")
        assert "needs a `reason`" in agent.refused("give_verdict", task="ab", verdict="distinct", reason="")
        assert "not a card's id" in agent.refused("accept_intervention", intervention="../x")
        assert "outside this worktree" in agent.refused("who_is_working", paths=["../theirs"])
        assert "a pattern" in agent.refused("who_is_working", paths=["*.py"])
        assert "from 1 to 100" in agent.refused("who_is_working", paths=[])


def test_a_server_at_the_top_answers_for_the_worktree_that_the_agent_is_in(trees):
    top, theirs = trees
    (top.root / ".git/info/exclude").write_text(".claude\n")
    inner = top.worktree("inner", top.root / ".claude/worktrees/inner").replace("app.py", "+= 1", "+= 111")
    for name in ("third", "fourth"):
        top.worktree(name).replace("lib/util.py", "+= 1", f"+= {name}")

    def conflicts(**where):
        found = agent("list_interventions", **where)
        return [(one["path"], one["checkout"]) for one in found["conflicts"]], found["clear"]

    with mcp_agent(top.root) as agent:
        guessed = agent("list_interventions")
        assert not guessed["clear"] and 'There are conflicts in "inner".' in guessed["message"]
        for path in (str(inner.root / "app.py"), ".claude/worktrees/inner/app.py"):
            found = agent("who_is_working", paths=[path])
            assert [(one["checkout"], one["path"], one["conflict"]) for one in found["work"]] == [
                ("theirs", "app.py", True)
            ]
            assert found["checkout"] == str(inner.root)
        assert conflicts() == ([("app.py", "theirs")], False)
        assert conflicts(checkout=str(top.root.parent / "third/lib")) == ([("lib/util.py", "fourth")], False)
        assert conflicts(checkout=str(top.root)) == ([], True)

        # From the top, the same change in another worktree is no news. From the inner one it is a conflict.
        top.replace("app.py", "+= 1", "+= 100")
        assert "theirs" not in [one["checkout"] for one in agent("who_is_working", paths=["app.py"])["clear"]]

        both = [str(tree.root / "app.py") for tree in (inner, theirs)]
        assert "several worktrees" in agent.refused("who_is_working", paths=both)
        assert "not in a worktree" in agent.refused("list_interventions", checkout=str(top.root.parent))


def test_claude_codes_hook_tells_the_server_where_the_caller_is_and_decides_nothing(trees):
    _, theirs = trees
    reply = answered(call(theirs.root / "lib", "mcp__podmate__start_task", title="Add a cache"))
    given = {"title": "Add a cache", "checkout": str(theirs.root)}
    assert reply == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": given}}
    assert answered(call(theirs.root, "mcp__podmate__list_interventions", checkout="/its/own/choice")) is None
