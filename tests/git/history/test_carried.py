"""A branch with any work left is judged as git would merge it, whatever part of it has landed."""

import shlex

import pytest

from tests.support.commands import json_lines, podmate
from tests.support.repos import agreed, causes, collisions, merged_by_git, numbered, reported


@pytest.fixture
def shop(origin):
    return origin.found({"app.txt": numbered(), "b.txt": numbered()}).clone("shop")


def squash(shop, branch, pushed=True):
    shop.git("merge", "--squash", branch)
    shop.commit("squashed")
    if pushed:
        shop.git("push")


def advice(found):
    return [side.rebase for collision in found for side in collision.sides if side.rebase]


@pytest.mark.parametrize("pushed", [True, False])
@pytest.mark.parametrize("back_merged", [False, True])
def test_a_child_of_a_squashed_branch_is_given_the_rebase_that_ends_its_conflict(shop, pushed, back_merged):
    parent = shop.worktree("parent").line(5, "first").commit().replace("app.txt", "first", "second").commit()
    child = shop.worktree("child;$x", start="parent").replace("app.txt", "second", "third").commit()
    if back_merged:
        shop.line(30, "other").commit().git("push")
        child.git("merge", "main")
    squash(shop, "parent", pushed)
    (command,) = advice(reported(shop, parent, child))
    assert advice(collisions(shop, parent, child, kind="main" if pushed else "file")) == [command]
    assert command in podmate("check", cwd=shop.root, code=1).stdout
    assert command in json_lines(podmate("check", "--json", cwd=shop.root, code=1).stdout)[0]["message"]
    child.git(*shlex.split(command)[1:])
    assert "third" in (child.root / "app.txt").read_text()
    assert podmate("check", cwd=shop.root).stdout.endswith("no conflict found.\n")


def test_no_rebase_is_offered_that_would_stop_at_a_conflict(shop):
    shop.worktree("parent").line(5, "first").commit()
    child = shop.worktree("child", start="parent").replace("app.txt", "first", "second").commit()
    child.line(9, "tried", "b.txt").commit().write("b.txt", numbered()).commit()
    squash(shop, "parent")
    shop.line(9, "landed", "b.txt").commit().git("push")
    assert (agreed(child, kind="main"), advice(reported(child))) == ({"app.txt": "same_lines"}, [])


def test_editing_squashed_lines_again_conflicts_even_before_the_commit(shop):
    topic = shop.worktree("topic").line(5, "first").commit()
    squash(shop, "topic")
    assert agreed(topic, kind="main") == {}
    assert agreed(topic.replace("app.txt", "first", "again"), kind="main") == {"app.txt": "same_lines"}
    assert merged_by_git(topic, shop) == {"app.txt"}


@pytest.mark.parametrize(("line", "expected"), [(6, {"app.txt": "same_lines"}), (7, {})])
def test_landed_lines_that_a_branch_still_carries_conflict_with_work_on_them(shop, line, expected):
    topic = shop.worktree("topic").line(5, "first").commit()
    squash(shop, "topic")
    topic.line(1, "more", "b.txt")
    later = shop.worktree("later").line(line, "later")
    assert agreed(topic, later) == expected
    assert merged_by_git(topic, later) == set(expected)


def test_a_branch_that_was_squashed_with_its_conflict_settled_is_silent(shop):
    topic = shop.worktree("topic").line(5, "hers").commit()
    shop.line(6, "landed").commit().git("merge", "--squash", "-Xtheirs", "topic")
    shop.commit().replace("app.txt", "hers", "reworded").commit().git("push")
    assert merged_by_git(topic, shop) == {"app.txt"}
    assert agreed(topic, kind="main") == topic.changed() == {}


def test_a_conflict_is_found_beside_what_main_changed_between_two_bases(origin):
    alice = origin.found().clone("alice").line(20, "hers")
    origin.seed.line(19, "landed").line(21, "landed too")
    origin.land()
    bob = origin.clone("bob").line(20, "his")
    assert causes(alice, bob, kind="main") == {"app.txt": "same_lines"}
    assert [one.cause for one in reported(alice, bob)] == ["unknown"]
    alice.git("fetch")
    assert agreed(alice, bob) == {"app.txt": "same_lines"}


def test_work_that_only_another_clone_has_seen_land_is_silent(origin):
    alice = origin.found().clone("alice").branch("topic").line(5, "hers").commit()
    origin.seed.git("fetch", alice.root, "topic")
    squash(origin.seed, "FETCH_HEAD")
    origin.seed.replace("app.txt", "hers", "reworded").commit().git("push")
    assert causes(alice, origin.clone("bob"), kind="main") == {}


@pytest.mark.parametrize("resolutions", [("-Xours", "-Xours"), ("-Xours", "-Xtheirs")], ids=["apart", "alike"])
def test_two_branches_that_merged_each_other_start_from_both_merge_bases(shop, resolutions):
    oak, elm = (
        shop.worktree(name).line(5, name).line(line, name).commit() for name, line in (("oak", 20), ("elm", 30))
    )
    first = oak.git("rev-parse", "HEAD")
    oak.git("merge", resolutions[0], "elm"), elm.git("merge", resolutions[1], first)
    oak.line(29, "beside the other's"), elm.line(21, "beside the other's")
    conflicts = resolutions[0] == resolutions[1]
    assert agreed(oak, elm) == {"app.txt": "same_lines" if conflicts else "same_file"}
    assert bool(merged_by_git(oak, elm)) == conflicts


def test_a_branch_and_main_that_merged_each_other_start_from_both_merge_bases(shop):
    topic = shop.worktree("topic").line(5, "hers").commit()
    first = shop.line(5, "landed").commit().git("rev-parse", "HEAD")
    shop.git("merge", "-Xours", "topic"), topic.git("merge", "-Xours", first), shop.git("push")
    assert agreed(topic, kind="main") == {"app.txt": "same_lines"}
    assert merged_by_git(topic, shop) == {"app.txt"}


def test_two_who_share_a_commit_and_settled_its_conflict_with_main_differently_conflict(shop):
    oak = shop.worktree("oak").line(5, "shared").commit()
    elm = shop.worktree("elm", start="oak")
    shop.line(5, "landed").commit().git("push")
    oak.git("merge", "-Xours", "main"), elm.git("merge", "-Xtheirs", "main")
    assert agreed(oak, elm.line(30, "his")) == {"app.txt": "same_lines"}
    assert merged_by_git(oak, elm) == {"app.txt"}


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff", "--squash"])
def test_work_in_an_unpushed_local_main_is_counted_once(shop, how):
    oak, elm = (shop.worktree(name).line(5, name).commit() for name in ("oak", "elm"))
    shop.git("merge", how, "oak")
    later = shop.commit().worktree("later").line(30, "later")
    for found in (reported(shop, oak, elm, later), collisions(shop, oak, elm, later)):
        conflicts = [one for one in found if one.conflict]
        assert [(one.engineers, one.severity) for one in conflicts] == [(("shop", "elm"), "critical")]


def test_check_compares_with_an_unpushed_local_main_that_is_not_checked_out(shop):
    elm = shop.worktree("elm").line(5, "elm").commit()
    shop.worktree("oak").line(5, "oak").commit()
    squash(shop, "oak", pushed=False)
    shop.git("switch", "--detach", "origin/main")
    (row,) = json_lines(podmate("check", "--json", cwd=shop.root, code=1).stdout)
    assert [side["branch"] for side in row["sides"]] == ["elm", "main"]
    elm.git("rebase", "-Xtheirs", "main")
    assert podmate("check", cwd=shop.root).stdout == "3 checkouts compared: no conflict found.\n"
