"""The branches that git has fetched are work: for `check`, the hooks and MCP."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import named
from podmate.laptop.comparing.pushed import Scope
from podmate.settings import SELF
from tests.agents.calling import commit, edit, mcp_agent, read
from tests.support.commands import json_lines, podmate, refusal
from tests.support.repos import Repo


def everything(repo):
    checked = check(named((), repo.root), Scope(everything=True))
    assert checked.problems == []
    return checked.collisions


def found(repo):
    """Each collision's pushed branch, path and severity."""
    return sorted((one.sides[0].checkout, one.path, one.severity) for one in everything(repo))


def test_check_names_the_branch_its_author_and_its_age_and_local_leaves_it_out(me, pushes):
    pushes("tax", days=3), pushes("elsewhere", path="b.txt")
    me.line(10, "mine")
    shown = podmate("check", cwd=me.root, code=1).stdout
    assert "origin/tax (line 10; Ida Lund, 3 days ago) and me (line 10)" in shown
    assert "fetched within the hour" in shown
    assert shown.endswith("1 checkout and 2 pushed branches compared: git will conflict in 1 place.\n")
    (line,) = json_lines(podmate("check", "--json", cwd=me.root, code=1).stdout)
    assert (line["conflict"], line["sides"][0]["member"], line["sides"][0]["branch"]) == (True, "Ida Lund", "tax")
    assert podmate("check", "--local", cwd=me.root).stdout == "1 checkout compared: no conflict found.\n"


def test_dormant_and_bots_branches_are_info_and_do_not_fail_the_check(me, pushes):
    pushes("old", days=15), pushes("dependabot/pip/x"), pushes("bump", author="helper[bot]")
    me.line(10, "mine")
    assert found(me) == [(f"origin/{name}", "app.txt", "info") for name in ("bump", "dependabot/pip/x", "old")]
    assert "except with the branches marked `info`" in podmate("check", cwd=me.root).stdout
    assert edit(me, "line 11\n", "more\n", "app.txt") == ""


def test_two_branches_of_other_people_are_compared_only_when_named(me, pushes):
    pushes("one"), pushes("two")
    me.line(30, "mine")
    assert {severity for *_, severity in found(me)} == {"info"}
    shown = podmate("check", "origin/one", "origin/two", cwd=me.root, code=1).stdout
    assert shown.endswith("2 refs compared: git will conflict in 1 place.\n")
    assert "nowhere is not a folder, nor a branch" in refusal("check", "origin/one", "nowhere", cwd=me.root)


@pytest.mark.parametrize("then", ["edit", "amend", "rebase", "rename", "stop", "detach", "branch off"])
@pytest.mark.parametrize("name", ["mine", "another-name"])
def test_my_own_branchs_copy_is_not_a_rival(origin, me, name, then):
    me.line(10, "first").commit().git("push", "-qu", "origin", f"HEAD:{name}")
    me.replace("app.txt", "first", "second")
    if then != "edit":
        me.git("commit", "-qa", "--amend", "--no-edit")
    if then == "rebase":
        origin.seed.line(30, "main"), origin.land()
        me.git("pull", "-q", "--rebase", "origin", "main")
    elif then == "rename":
        me.git("branch", "-m", "renamed")
    elif then == "stop":
        me.git("rebase", "--exec", "false", "origin/main", check=False)
    elif then in ("detach", "branch off"):
        me.git("switch", "-q", "--detach" if then == "detach" else "-cnext")
    assert found(me) == [] == check(named((), me.root)).collisions


@pytest.mark.parametrize("is_shared", [True, False])
def test_someone_elses_commits_under_my_branchs_name_are_a_rival(origin, me, is_shared):
    if is_shared:
        me.line(30, "first").commit().git("push", "-qu", "origin", "mine"), origin.seed.git("fetch", "-q")
    origin.seed.branch("mine", "origin/mine" if is_shared else "main").line(10, "theirs")
    origin.seed.git("commit", "-qam", "theirs", "--author", "Ida Lund <ida@example.com>")
    origin.seed.git("push", "-q", "origin", "mine")
    me.line(10, "ours").commit().git("fetch", "-q")
    assert found(me) == [("origin/mine", "app.txt", "critical")]
    assert "origin/mine" in commit(me)
    me.git("reset", "-q", "--hard", "origin/mine")
    me.replace("app.txt", "theirs", "better").git("commit", "-qa", "--amend", "--no-edit")
    assert found(me) == []


@pytest.mark.parametrize("how", [["merge", "--no-ff"], ["merge", "--squash"], ["cherry-pick"]])
def test_a_branch_that_has_landed_is_silent(origin, me, pushes, how):
    pushes("tax")
    origin.seed.line(30, "main").commit().git(*how, "tax")
    origin.land()
    origin.seed.replace("app.txt", "line 29", "later"), origin.land()
    me.git("pull", "-q", "origin", "main")
    me.replace("app.txt", "tax", "mine")
    assert found(me) == []


def test_what_i_am_stacked_on_is_silent_until_it_goes_its_own_way(origin, me, pushes):
    pushes("base"), pushes("sibling", 20, start="base")
    me.git("reset", "-q", "--hard", "origin/base")
    me.replace("app.txt", "base", "mine").commit()
    assert [one for one in found(me) if one[2] != "info"] == []
    origin.seed.git("switch", "-q", "base")
    origin.seed.replace("app.txt", "base", "theirs").commit().git("push", "-q", "origin", "base")
    me.git("fetch", "-q")
    assert [one for one in found(me) if one[2] != "info"] == [("origin/base", "app.txt", "critical")]


def test_what_i_am_stacked_on_stays_silent_when_it_is_amended(origin, me, pushes):
    pushes("base")
    me.git("reset", "-q", "--hard", "origin/base")
    me.line(20, "mine").commit()
    origin.seed.git("switch", "-q", "base")
    origin.seed.replace("app.txt", "base", "better").git("commit", "-qa", "--amend", "--no-edit")
    origin.seed.git("push", "-qf", "origin", "base"), me.git("fetch", "-q")
    assert found(me) == []
    assert "me is built on origin/base, which has been rewritten" in podmate("check", cwd=me.root).stderr


def test_what_is_kept_between_checks_is_never_stale(origin, me, pushes):
    pushes("tax")
    me.line(10, "mine", "b.txt")
    assert found(me) == []
    me.line(10, "mine")
    assert found(me) == [("origin/tax", "app.txt", "critical")]
    origin.seed.git("switch", "-q", "tax")
    origin.seed.replace("app.txt", "tax", "line 10").line(10, "theirs", "b.txt").commit().git(
        "push", "-q", "origin", "tax"
    )
    me.git("fetch", "-q")
    assert found(me) == [("origin/tax", "b.txt", "critical")]
    origin.seed.git("push", "-q", "origin", ":tax")
    me.git("fetch", "-q", "--prune")
    assert found(me) == []


def test_a_file_that_main_renamed_since_the_branch_left_it_is_followed(origin, me, pushes):
    pushes("tax")
    origin.seed.move("app.txt", "src/main.txt"), origin.land()
    me.git("pull", "-q", "origin", "main")
    me.line(10, "mine", "src/main.txt")
    assert [(branch, severity) for branch, _, severity in found(me)] == [("origin/tax", "critical")]


def test_hooks_mcp_and_a_push_tell_of_it(me, pushes):
    pushes("tax", days=2)
    for told in (read(me, "app.txt"), edit(me, "line 10\n", "mine\n", "app.txt")):
        assert all(part in told for part in ("origin/tax", "Ida Lund", "2 days ago"))
    assert "will conflict" in told
    me.line(10, "mine")
    assert "origin/tax" in commit(me)
    with mcp_agent(me.root) as agent:
        (work,) = agent("who_is_working", paths=["app.txt"])["work"]
        assert (work["checkout"], work["conflict"]) == ("origin/tax", True)
        assert [one["checkout"] for one in agent("list_interventions")["conflicts"]] == ["origin/tax"]
    podmate("hook", "pre-push", "--install", cwd=me.root)
    assert "Ida Lund's pushed branch origin/tax (last commit 2 days ago)" in me.commit().git("push", "origin", "HEAD")


def test_only_fetch_fetches_and_it_leaves_fetch_head_alone(origin, me):
    origin.seed.branch("tax").line(10, "theirs").commit().git("push", "-q", "origin", "tax")
    me.line(10, "mine")
    podmate("check", cwd=me.root)
    assert "origin/tax" in podmate("check", "--fetch", cwd=me.root, code=1).stdout
    assert not (me.root / ".git/FETCH_HEAD").exists()
    me.git("remote", "set-url", "origin", me.root / "gone")
    assert "`git fetch` failed" in refusal("check", "--fetch", cwd=me.root)


@pytest.mark.parametrize(("line", "code"), [(10, 1), (30, 0)])
def test_the_manuals_step_for_pull_requests(origin, me, pushes, tmp_path, monkeypatch, line, code):
    guide = (Path(__file__).parents[2] / "docs/guides/alone.md").read_text("utf-8")
    (step,) = re.findall(r"(?m)^ +- run: (podmate check.*)", guide)
    pushes("rival"), pushes("proposed", line)
    # As actions/checkout leaves it: every branch, no local one, no origin/HEAD, and the request's commit detached.
    (runner := Repo(tmp_path / "runner")).root.mkdir()
    runner.git("init", "-q"), runner.git("remote", "add", "origin", origin.url)
    runner.git("fetch", "-q", "origin", "+refs/heads/*:refs/remotes/origin/*")
    runner.git("checkout", "-q", "-B", "proposed", "refs/remotes/origin/proposed")
    script = f'podmate() {{ {" ".join(map(json.dumps, SELF))} "$@"; }}; {step}'
    done = subprocess.run(["bash", "-ec", script], cwd=runner.root, capture_output=True, text=True)
    assert (done.returncode, "origin/proposed" in done.stdout) == (code, False), done.stdout + done.stderr


@pytest.mark.parametrize(
    ("ours", "theirs", "main", "conflict"),
    [
        ("top..a..old..end", "top..b..old..end", "top.top..old..old..end", False),
        ("top..a.old..end", "top.b...old..end", "top..old.old..end", True),
    ],
)
def test_git_has_the_last_word_where_main_has_changed_the_file_too(origin, me, ours, theirs, main, conflict):
    """A dot ends a line. Among repeated lines, git places an addition differently once the main branch has moved."""

    def writes(repo, text):
        return repo.write("log.txt", text.replace(".", "\n") + "\n")

    def conflicts():
        return [one.conflict for one in everything(me) if one.kind == "file"]

    writes(origin.seed, "top..old..end"), origin.land(), me.git("pull", "-q", "origin", "main")
    writes(origin.seed.branch("theirs"), theirs).commit().git("push", "-q", "origin", "HEAD")
    origin.seed.git("switch", "-q", "main"), writes(origin.seed, main), origin.land()
    writes(me, ours).git("fetch", "-q")
    assert conflicts() == conflicts() == [conflict]
    writes(me, "top..old..end.more")
    assert conflicts() == [False]
