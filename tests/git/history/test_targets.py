"""Work is compared with the branch that it will be merged into."""

import pytest

from tests.support.commands import json_lines, podmate
from tests.support.office import age, backdated
from tests.support.repos import Repo, agreed, numbered, reported


def long_lived(origin, name, subject="next"):
    origin.found().seed.branch(name).line(30, "next")
    origin.land(subject)
    return origin.clone("alice")


@pytest.mark.parametrize("tracks", [True, False])
@pytest.mark.parametrize(
    ("name", "subject"), [("develop", "x"), ("next", "x"), ("payments", "Merge pull request #7 from a/b")]
)
def test_a_branch_that_was_cut_from_a_long_lived_one_is_for_that(origin, name, subject, tracks):
    alice = long_lived(origin, name, subject)
    alice.git("switch", "--track" if tracks else "--no-track", "-c", "topic", f"origin/{name}")
    origin.seed.line(5, "landed"), origin.land(), alice.line(5, "hers").commit().git("fetch")
    assert agreed(alice, kind="main") == {"app.txt": "same_lines"}
    assert alice.work().checkout.target == f"origin/{name}"


def test_a_stack_on_a_teammates_branch_is_for_main_and_check_tries_its_pull_too(origin):
    alice = long_lived(origin, "bobs").branch("topic", "origin/bobs").line(5, "hers").commit()
    origin.seed.line(5, "his"), origin.land(), alice.git("fetch")
    assert alice.work().checkout.target == "origin/main"
    (row,) = json_lines(podmate("check", "--json", cwd=alice.root, code=1).stdout)
    assert (row["kind"], row["target"], row["path"]) == ("main", "origin/bobs", "app.txt")


def test_work_that_was_merged_into_staging_to_be_tried_is_still_work(origin):
    alice, _ = origin.pair()
    alice.line(5, "hers").commit().git("push", "origin", "HEAD:refs/heads/staging")
    assert (alice.work().checkout.target, alice.changed()) == ("origin/main", {"app.txt": "modified"})


def renamed(origin, name, prune, keeps_old=False):
    alice = origin.found(branch="master").clone("alice").branch("topic").line(5, "hers").commit()
    Repo(origin.url).git("branch", "-c" if keeps_old else "-m", "master", name)
    Repo(origin.url).git("symbolic-ref", "HEAD", f"refs/heads/{name}")
    origin.seed.branch(name).line(5, "landed"), origin.land()
    alice.git("fetch", *["--prune"] * prune)
    return alice


@pytest.mark.parametrize(
    ("name", "prune", "keeps_old"),
    [
        ("main", False, False),
        ("main", True, False),
        ("main", False, True),
        ("live", False, False),
        ("live", True, False),
    ],
)
def test_a_renamed_default_branch_is_followed(origin, name, prune, keeps_old):
    alice = renamed(origin, name, prune, keeps_old)
    assert agreed(alice, kind="main") == {"app.txt": "same_lines"}
    assert (alice.work().checkout.target, alice.work().checkout.release) == (f"origin/{name}", None)


@pytest.mark.parametrize("prune", [False, True])
def test_a_default_branch_whose_new_name_cannot_be_told_is_no_all_clear(origin, prune):
    alice = renamed(origin, "live", prune=False)
    origin.seed.git("push", "origin", "HEAD:refs/heads/other")
    alice.git("-c", "remote.origin.followRemoteHEAD=never", "fetch", *["--prune"] * prune)
    assert "git remote set-head origin -a" in podmate("check", "--local", cwd=alice.root, code=2).stderr
    assert podmate("check", cwd=alice.root, code=1).stderr.count("git remote set-head origin -a") == 1
    alice.git("remote", "set-head", "origin", "-a")
    podmate("check", cwd=alice.root, code=1)


@pytest.mark.parametrize("committed", [False, True])
def test_an_unrelated_history_collides_with_nothing_outside_it(origin, committed):
    shop = origin.found().seed
    pages = shop.worktree("site")
    pages.git("switch", "--orphan", "pages")
    pages.write("about.html", numbered())
    if committed:
        pages.commit()
    assert reported(pages.write("index.html", "built"), shop.worktree("oak").write("index.html", "source")) == []
    done = podmate("check", cwd=shop.root)
    assert (done.stdout, done.stderr) == ("3 checkouts compared: no conflict found.\n", "")


def test_work_on_one_unrelated_history_is_compared(origin):
    origin.found().seed.git("switch", "--orphan", "pages")
    origin.seed.write("app.txt", numbered()), origin.land()
    alice, bob = (origin.clone(name, "--branch=pages").line(5, name).commit() for name in ("alice", "bob"))
    assert agreed(alice, bob) == {"app.txt": "same_lines"}
    origin.seed.line(6, "landed"), origin.land(), alice.git("fetch")
    assert agreed(alice, kind="main") == {"app.txt": "same_lines"}


def test_check_holds_a_conflict_with_dormant_work_at_info(origin):
    oak = origin.found().seed.worktree("oak").line(5, "hers")
    oak.git("commit", "-am", "old", env=backdated(20)), age(oak.root / "app.txt", 20)
    origin.seed.line(5, "his")
    (row,) = json_lines(podmate("check", "--json", cwd=oak.root, code=1).stdout)
    assert (row["severity"], row["held"]) == ("info", "dormant")
