"""The MCP server in a repository that has joined no pod."""

from tests.agents.calling import mcp_agent


def test_without_a_pod_it_sees_the_worktrees_and_refuses_the_rest_in_a_sentence(trees):
    ours, theirs = trees
    with mcp_agent(ours.root / "lib") as agent:
        tools = agent.portal.call(agent.client.list_tools).tools
        assert all(tool.description and tool.output_schema for tool in tools)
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
        assert found["source"] == "local" and "no teammate's" in found["message"]
        found = agent("who_is_working", paths=["li", "lib/"])
        assert (found["work"], [place["checkout"] for place in found["clear"]]) == ([], ["theirs"])
        for number in range(60):
            theirs.write(f"lib/new{number}", str(number))
        found = agent("who_is_working", paths=["."])
        assert (len(found["work"]), found["omitted"]) == (50, 11)

        assert "has not joined a pod" in agent.refused("start_task", title="Add a cache")
        assert "has not joined a pod" in agent.refused("list_interventions")
        assert "`title` has no words" in agent.refused("check_task", title=" ")
        assert "`title` is over its limit of 300" in agent.refused("start_task", title="x" * 100_000)
        assert "either `task`" in agent.refused("start_task", title="Add a cache", task="ab")
        assert "`verdict`" in agent.refused("give_verdict", task="ab", verdict="maybe", reason="Unsure")
        assert "needs a `reason`" in agent.refused("give_verdict", task="ab", verdict="distinct", reason="")
        assert "not an intervention's id" in agent.refused("accept_intervention", intervention="../x")
        assert "outside this worktree" in agent.refused("who_is_working", paths=["../theirs"])
        assert "a pattern" in agent.refused("who_is_working", paths=["*.py"])
        assert "from 1 to 100" in agent.refused("who_is_working", paths=[])
