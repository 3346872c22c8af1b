"""From a card to the merge with no server: the plan, the updates and the report."""

import re

import pytest

from connectors.gateway.links import Links
from connectors.git.plumbing.repository import locate
from podmate.laptop.serverless.solo import Solo
from podmate.settings import SELF
from schemas.signals import Configured
from tests.agents.calling import mcp_agent, read
from tests.follow_up.git_steps import finish, settle
from tests.support.commands import Background, json_lines, podmate, refusal, wait_for


def lines(repo, *words):
    return json_lines(podmate(*words, "--json", cwd=repo.root).stdout)


def two_agents(me):
    me.git("switch", "-q", "main")
    trees = [me.worktree(name).line(10, name).commit(name) for name in ("one", "two")]
    (card,) = lines(me, "status")[0]["interventions"]
    return *trees, card["id"]


def test_one_agents_plan_reaches_the_other_and_so_does_its_landing(me, tmp_path):
    me.git("remote", "remove", "origin")
    one, two, card = two_agents(me)
    watch = Background(tmp_path, *SELF, "watch", "--json", "--updates", "--no-notify", cwd=me.root)
    try:
        wait_for(watch.lines)
        with mcp_agent(one.root) as agent:
            assert "Only one side of this card can go first" in agent.refused(
                "accept_intervention", intervention=card, first="x"
            )
            plan = agent("accept_intervention", intervention=card, first="two", note="mine is\nnot ready")["plan"]
            assert plan.endswith("Test's two goes first, then Test's one rebases. Note: \"mine is not ready\"")
            assert [one["plan"] for one in agent("list_interventions")["plans"]] == [plan]
        assert "mine is not ready" in wait_for(lambda: read(two, "b.txt"))
        assert read(two, "b.txt") == ""
        me.git("merge", "-q", "two")
        (update,) = wait_for(lambda: watch.lines()[1:])
        assert (update["update"], update["id"], update["command"]) == ("landed", card, "git rebase --autostash main")
        assert "has landed on main" in wait_for(lambda: read(one, "b.txt"))
        one.git("rebase", "main", check=False)
        finish(one, "rebase")
        wait_for(lambda: [one["ended"] for one in lines(me, "report")] == ["resolved_in_merge"])
    finally:
        watch.stop()
    assert len(watch.lines()) == 2


def test_the_report_knows_of_merges_that_were_made_while_nothing_watched(me):
    one, two, card = two_agents(me)
    assert [(one["id"], one["path"], one["ended"]) for one in lines(me, "report")] == [(card, "app.txt", None)]
    one.line(20, "unseen", "b.txt").commit()
    two.line(20, "unseen too", "b.txt").commit()
    me.git("merge", "-q", "one")
    me.git("merge", "two", check=False)
    settle(me), settle(me, path="b.txt")
    me.git("merge", "--continue")
    me.git("push", "-q")
    for tree in (one, two):
        me.git("worktree", "remove", tree.root)
        me.git("branch", "-d", tree.root.name)
    assert [(one["id"], one["ended"]) for one in lines(me, "report")] == [(card, "resolved_in_merge")]
    assert [one["path"] for one in lines(me, "report", "--missed")] == ["b.txt"]
    printed = podmate("report", "--since", "1d", cwd=me.root).stdout
    assert "1  resolved in a merge" in printed and "Missed: 1 conflict" in printed
    assert re.findall("[-+#o!]", "".join(line[16:] for line in printed.partition("! missed")[2].split("\n"))) == [
        "#",
        "!",
    ]
    assert "Test" not in printed
    assert "not a length of time" in refusal("report", "--since", "lately", cwd=me.root)


@pytest.mark.parametrize(
    ("then", "ending", "hears"),
    [("goes on elsewhere", "avoided", 1), ("is deleted", "abandoned", 1), ("is left alone", "avoided", 0)],
)
def test_how_a_card_with_a_pushed_branch_ends(origin, me, home, pushes, then, ending, hears):
    me.line(10, "mine").line(1, "more", "c.txt").commit()
    pushes("theirs")
    solo = Solo(locate(me.root).common_dir, Links(home))
    solo.refresh()
    if then == "goes on elsewhere":
        origin.seed.git("switch", "-q", "-C", "theirs", "main")
        origin.seed.line(5, "other", "b.txt").commit().git("push", "-qf", "origin", "theirs")
    elif then == "is deleted":
        origin.seed.git("push", "-q", "origin", ":theirs")
    else:
        me.git("checkout", "origin/main", "app.txt")
    me.git("fetch", "-qp")
    solo.pod.submit(Configured(settle_seconds=0))
    solo.refresh()
    wait_for(lambda: [one["ended"] for one in lines(me, "report")] == [ending])
    assert len(lines(me, "status")[0]["updates"]) == hears


def test_whoever_goes_first_may_be_in_any_part_of_a_card(me):
    me.git("switch", "-q", "main")
    for name in ("one", "two", "three"):
        me.worktree(name).line(10, name).commit(name)
    lead, *_ = (one for one in lines(me, "status")[0]["interventions"] if not one.get("part_of"))
    (absent,) = {"one", "two", "three"} - {side["branch"] for side in lead["sides"]}
    assert f"{absent} goes first" in podmate("accept", lead["id"], "--first", absent, cwd=me.root).stdout
