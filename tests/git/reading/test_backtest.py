import json
import shlex

import pytest

from tests.git.reading.test_checkouts import everything_in
from tests.support.commands import json_lines, podmate, refusal
from tests.support.repos import Repo, numbered


@pytest.fixture
def merged(origin):
    """Three merges: one conflicts, one shares a file cleanly, and one shares only a file's name."""
    seed, pairs = origin.found({"app.txt": numbered(), "lib/app.txt": numbered()}).seed, []
    for number, (line, path) in enumerate([(10, "app.txt"), (35, "app.txt"), (30, "lib/app.txt")], 1):
        base = seed.git("rev-parse", "HEAD")
        seed.branch(f"topic{number}").line(line, "topic", path).commit().git("switch", "main")
        seed.line(number * 10, "main").commit()
        pairs.append(
            {"left": seed.git("rev-parse", "main"), "right": seed.git("rev-parse", f"topic{number}"), "base": base}
        )
        seed.git("merge", "-X", "ours", f"topic{number}")
    origin.land()
    return pairs


def test_a_bare_repositorys_history_is_scored_without_writing_to_it(origin, merged):
    before = everything_in(origin.url, touched_objects=True)
    rows = [line.split("  ") for line in podmate("backtest", origin.url).stdout.splitlines()]
    rows = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    assert rows[0] == ["3 pairs scored, of which 1 conflict."]
    assert rows[2] == ["Podmate", "pair", "1", "0", "0", "100.0%", "100.0%"]
    assert rows[3] == ["Shared file name", "pair", "1", "0", "2", "33.3%", "100.0%"]
    assert everything_in(origin.url, touched_objects=True) == before


def test_labels_play_no_part_in_the_prediction(origin, merged, tmp_path):
    pairs = tmp_path / "pairs.jsonl"
    pairs.write_text("\r\n\r\n".join(json.dumps(pair | {"conflicts": ["a lie"]}) for pair in merged), "utf-8-sig")
    lines = json_lines(podmate("backtest", origin.url, "--pairs", pairs, "--json").stdout)
    assert [line["predicted"] for line in lines] == [["app.txt"], [], []]


def test_pairs_from_different_bases_are_predicted(origin):
    seed, ids = origin.found().seed, {}
    for side, text in (("left", "hers"), ("right", "his")):
        ids[f"{side}_base"] = seed.git("rev-parse", "HEAD")
        ids[side] = seed.branch(side).line(20, text).commit().git("rev-parse", "HEAD")
        seed.git("switch", "main")
        seed.write("app.txt", numbered(7, "header") + numbered()).commit()
    done = podmate("backtest", seed.root, "--pairs", "-", "--json", stdin=json.dumps(ids))
    assert json_lines(done.stdout)[0]["predicted"] == ["app.txt"]


def test_pairs_can_name_branches_and_come_as_an_array(origin):
    seed = origin.found().seed.branch("topic/a").line(5, "a").commit().branch("topic/b", "main").line(5, "b").commit()
    pairs = json.dumps([{"left": "topic/a", "right": "topic/b"}], indent=2)
    assert "1 pair scored, of which 1 conflict" in podmate("backtest", seed.root, "--pairs", "-", stdin=pairs).stdout
    assert "holds no pairs" in refusal("backtest", seed.root, "--pairs", "-", stdin="\n")


def test_a_pair_that_cannot_be_read_keeps_its_line(origin, merged):
    pairs = "\n".join(map(json.dumps, [merged[0] | {"left": "f" * 40}, merged[0]]))
    done = podmate("backtest", origin.url, "--pairs", "-", "--json", stdin=pairs, code=2)
    assert [("error" in line, line["predicted"]) for line in json_lines(done.stdout)] == [
        (True, []),
        (False, ["app.txt"]),
    ]


def test_bad_input_is_named(origin, tmp_path):
    assert "is not a git repository" in refusal("backtest", tmp_path)
    assert "no merge commits" in refusal("backtest", origin.found().url)
    assert "Line 2 of" in refusal("backtest", origin.url, "--pairs", "-", stdin='\n{"left": "--all", "right": "x"}')
    Repo(tmp_path).git("init", "unborn")
    assert "no merge commits" in refusal("backtest", tmp_path / "unborn")


def test_a_team_that_squashes_is_told_what_to_fetch_and_then_scored_on_its_pull_requests(origin):
    seed = origin.found().seed
    for number, (line, day) in enumerate([(10, 10), (10, 10), (30, 10), (10, 20)]):
        seed.branch(f"pull{number}", "main").line(line, f"pull {number}").git("add", "-A")
        seed.git(
            "commit", "-qm", "work", env={f"GIT_{who}_DATE": f"2025-03-{day}T12:00Z" for who in ("AUTHOR", "COMMITTER")}
        )
        seed.git("push", "-q", "origin", f"HEAD:refs/pull/{number}/head")
    seed.git("switch", "-q", "main"), seed.git("merge", "--squash", "pull0"), origin.land()
    clone = origin.clone("clone")
    clone.git(*shlex.split(refusal("backtest", clone.root).partition("run this there: git ")[2]))
    lines = json_lines(podmate("backtest", clone.root, "--json").stdout)
    assert sorted((line["predicted"], line["conflicts"]) for line in lines) == [([], []), ([], []), (["app.txt"],) * 2]
