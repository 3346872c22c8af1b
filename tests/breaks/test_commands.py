"""How `check`, `order`, `backtest`, the hooks and MCP tell of a merge that breaks."""

import json

import pytest

from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import named
from podmate.laptop.comparing.pushed import Scope
from tests.agents.calling import commit, mcp_agent
from tests.breaks.merging import SHOP, rename, use
from tests.support.commands import json_lines, podmate

SAID = "parse_date is renamed to parse_day by "


@pytest.fixture
def trees(origin):
    ours = origin.found(SHOP).clone("ours").branch("ours")
    return use(ours), rename(ours.worktree("theirs"))


def test_check_fails_and_says_that_it_breaks_and_is_no_conflict(trees):
    ours, _ = trees
    shown = podmate("check", cwd=ours.root, code=1).stdout
    assert SAID in shown and shown.endswith("2 checkouts compared: the merge will not build in 1 place.\n")
    assert "theirs (shop/dates.py, line 1)" in shown
    (line,) = json_lines(podmate("check", "--json", cwd=ours.root, code=1).stdout)
    assert (line["breaks"], line["conflict"], line["path"]) == (True, False, "shop/views.py")


def test_order_lands_only_one_of_the_two_as_it_is(trees):
    first, second = json_lines(podmate("order", "--json", cwd=trees[0].root).stdout)
    assert first == {"branch": "ours", "conflicts_with": [], "paths": []}
    assert (second["conflicts_with"], second["paths"]) == (["ours"], ["shop/views.py"])
    assert second["breaks"][0].startswith(SAID)


def test_backtest_lists_the_paths_on_every_line(trees, tmp_path):
    ours, theirs = (tree.snapshot() for tree in trees)
    pairs = tmp_path / "pairs.jsonl"
    pairs.write_text("".join(json.dumps({"left": ours, "right": right}) + "\n" for right in (theirs, "HEAD")))
    lines = json_lines(podmate("backtest", trees[0].root, "--pairs", pairs, "--json").stdout)
    assert [(line["predicted"], line["breaks"]) for line in lines] == [([], ["shop/views.py"]), ([], [])]


def test_a_coding_agent_hears_of_it_at_a_commit_and_when_it_asks(trees):
    ours, _ = trees
    told = commit(ours)
    assert 'will not build with the worktree "theirs"' in told and SAID in told
    with mcp_agent(ours.root) as agent:
        found = agent("list_interventions")
    assert not found["clear"] and [one["breaks"][: len(SAID)] for one in found["conflicts"]] == [SAID]


@pytest.mark.parametrize(("pushed", "local"), [(rename, use), (use, rename)])
def test_a_pushed_branch_is_read_though_it_shares_no_file(origin, pushed, local):
    alice, bob = origin.pair(SHOP)
    pushed(alice).commit().git("push", "-q", "origin", "alice")
    local(bob).git("fetch", "-q")
    for _ in ("read", "from the cache"):
        (found,) = check(named((), bob.root), Scope(everything=True)).collisions
        assert (found.cause, found.sides[0].checkout) == ("renamed_name", "origin/alice")


def test_with_no_server_watch_raises_the_card_and_diff_shows_the_other_sides_file(trees):
    ours, theirs = trees
    (card,) = json_lines(podmate("watch", "--once", "--json", cwd=ours.root).stdout)
    assert "+def parse_day(text):" in podmate("diff", card["id"], cwd=ours.root).stdout
    assert "+    return dates.parse_date(text)" in podmate("diff", card["id"], cwd=theirs.root).stdout
    merged = podmate("diff", card["id"], "--merged", cwd=ours.root)
    assert "with no conflict. The result will not build." in merged.stdout + merged.stderr


def test_diff_shows_the_main_branchs_file(origin):
    ours = use(origin.found(SHOP).clone("ours").branch("ours"))
    rename(origin.seed), origin.land(), ours.git("fetch", "-q")
    (card,) = json_lines(podmate("watch", "--once", "--json", cwd=ours.root).stdout)
    assert "+def parse_day(text):" in podmate("diff", card["id"], cwd=ours.root).stdout
