"""`podmate order`, judged by really merging in that order."""

import random
from itertools import combinations

import pytest

from podmate.laptop.comparing.naming import named
from podmate.laptop.comparing.order import landing_order
from tests.agents.calling import mcp_agent
from tests.support.commands import json_lines, podmate


def merged_in_order(repo, branches):
    """Those that git merged. One that conflicts is left out."""
    repo.git("switch", "-q", "--detach", "origin/main")
    landed = []
    for branch in branches:
        repo.git("merge", "-q", "--no-edit", branch, check=False)
        repo.git("merge", "--abort") if repo.git("ls-files", "--unmerged") else landed.append(branch)
    return landed


def test_most_land_first_stacks_keep_their_order_and_the_rest_say_what_to_rebase_over(origin, me):
    me.worktree("a-wide").line(10, "wide").line(20, "wide").line(5, "wide", "b.txt").commit()
    me.worktree("stale").line(10, "stale", "c.txt").commit()
    parent = me.worktree("z-parent").line(10, "parent").commit()
    parent.worktree("child").replace("app.txt", "parent", "child").commit()
    me.worktree("small").line(20, "small").commit()
    origin.seed.line(10, "main", "c.txt"), origin.land(), me.git("fetch", "-q")

    steps = json_lines(podmate("order", "--json", cwd=me.root).stdout)
    names = [step["branch"] for step in steps]
    assert sorted(names[:3]) == ["child", "small", "z-parent"] and names.index("z-parent") < names.index("child")
    assert sorted(steps[3:], key=str) == [
        {"branch": "a-wide", "conflicts_with": names[:3], "paths": ["app.txt"]},
        {"branch": "stale", "conflicts_with": ["origin/main"], "paths": ["c.txt"]},
    ]
    shown = podmate("order", cwd=me.root).stdout
    assert "rebase over origin/main, in c.txt" in shown and "3 of 5 can land as they are" in shown
    with mcp_agent(me.root) as agent:
        assert agent("merge_order")["steps"] == steps
    assert merged_in_order(me, names) == names[:3]


def test_uncommitted_work_counts_and_nothing_to_land_is_said(me):
    assert podmate("order", cwd=me.root).stdout == "There is no unmerged work to land.\n"
    me.line(10, "mine").worktree("other").line(10, "other")
    first, second = landing_order(named((), me.root)).steps
    assert (first.paths, second.conflicts_with, second.paths) == ([], [first.branch], ["app.txt"])


@pytest.mark.parametrize("seed", range(4))
def test_git_merges_exactly_the_clean_ones_and_no_larger_set(me, seed):
    chance, lines = random.Random(seed), {}
    for name in (f"b{number}" for number in range(7)):
        lines[name] = {*chance.sample(range(4, 40, 4), chance.randint(1, 3))}
        me.branch(name, "origin/main")
        for line in lines[name]:
            me.line(line, name)
        me.commit()
    steps, problems = landing_order(named([*lines], me.root, alone=True))
    clean = [step.branch for step in steps if not step.paths]
    assert (merged_in_order(me, [step.branch for step in steps]), problems) == (clean, [])
    for larger in combinations(lines.values(), len(clean) + 1):
        assert any(first & second for first, second in combinations(larger, 2))
    for place, step in enumerate(steps):
        assert step.conflicts_with == [one.branch for one in steps[:place] if lines[one.branch] & lines[step.branch]]


@pytest.mark.parametrize("is_behind", [False, True])
def test_commits_on_the_local_main_come_first(origin, me, is_behind):
    me.git("switch", "-q", "main")
    me.worktree("a").line(10, "a").commit()
    me.worktree("b").line(20, "b").commit()
    me.worktree("free").line(5, "free", "b.txt").commit()
    merged = me.worktree("merged").line(10, "merged").line(20, "merged").line(5, "merged", "c.txt").commit()
    me.git("merge", "-q", "merged")
    merged.line(30, "goes on", "b.txt").commit()
    if is_behind:
        origin.seed.line(5, "theirs", "c.txt"), origin.land(), me.git("fetch", "-q")
    over = {step.branch: step.conflicts_with for step in landing_order(named((), me.root)).steps}
    assert next(iter(over.items())) == ("main", ["origin/main"] * is_behind)
    assert (over["a"][0], over["b"][0], over["free"]) == ("main", "main", [])
