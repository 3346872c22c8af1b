"""What git keeps as refs is read the same from files and from reftable. `--git` chooses which these run on."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from connectors.git.plumbing import reflogs
from connectors.git.plumbing.command import Git
from connectors.sidecar.worktree import Follower
from tests.support import gits
from tests.support.office import backdated
from tests.support.repos import KEYED, Repo, causes, numbered

FILES = {"app.txt": numbered(), "other.txt": numbered()}


def test_the_chosen_git_and_ref_format_are_in_use(origin, pytestconfig):
    kind, seed = pytestconfig.getoption("git"), origin.found().seed
    assert (seed.root / ".git/reftable").is_dir() == (kind == "reftable")
    assert Git(seed.root).lines("version") == [gits.version()]
    assert kind == "path" or gits.version().split()[2] == gits.CURRENT.packages[0].partition("==")[2]


@pytest.fixture(params=["main", "linked"])
def trees(origin, request):
    """Two worktrees of one clone, of which the first is the main one or not."""
    clone = origin.found(FILES).clone("clone").branch("ours")
    return clone if request.param == "main" else clone.worktree("linked"), clone.worktree("theirs")


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_what_a_stopped_pick_brings_is_no_conflict(trees, operation):
    ours, theirs = trees
    if operation == "revert":
        ours.line(5, "first").write("gone", "x").commit().replace("app.txt", "first", "second").commit()
    else:
        ours.line(5, "ours").commit()
        theirs.line(5, "picked").line(20, "picked", "other.txt").commit().branch("again", "main")
    theirs.line(20, "theirs", "other.txt")
    before = ours.work().changes
    ours.git(operation, "HEAD~" if operation == "revert" else "theirs", check=False)
    assert (ours.work().checkout.operation, ours.work().changes) == (operation, before)
    assert causes(ours, theirs) == {}


@pytest.mark.parametrize("command", ["merge", "merge --squash", "merge --no-commit -Xours", "rebase", "rebase --apply"])
def test_what_autostash_set_aside_still_conflicts(origin, trees, command):
    ours, theirs = trees
    origin.seed.line(5, "landed"), origin.land(), ours.git("fetch")
    ours.line(5, "ours").commit().line(20, "ours", "other.txt"), theirs.line(20, "theirs", "other.txt")
    ours.git(*command.split(), "--autostash", "origin/main", check=False)
    assert (ours.root / "other.txt").read_text() == numbered()
    assert causes(ours, theirs) == {"other.txt": "same_lines"}


def test_a_branch_named_like_an_operation_is_none(trees):
    trees[0].git("branch", "CHERRY_PICK_HEAD"), trees[0].git("tag", "MERGE_AUTOSTASH")
    assert trees[0].work().checkout.operation is None


def test_a_switch_is_noticed_at_a_save_that_is_heard_of_first(trees):
    follower = Follower(trees[0].root, KEYED)
    follower.read()
    trees[0].branch("next").line(5, "edit"), follower.saved("app.txt")
    assert follower.read().checkout.branch == "next"


def test_files_are_not_work_while_a_hook_holds_up_the_branch(origin, trees):
    ours, _ = trees
    origin.seed.line(5, "landed"), origin.land(), ours.git("fetch")
    hooks = Repo(origin.folder / "hooks")
    gate = origin.folder / "gate"
    os.mkfifo(gate)
    wait = f'if [ "$1" = prepared ] && grep -q refs/heads/; then cat "{gate}"; fi'
    (hooks.write("reference-transaction", f"#!/bin/sh\n{wait}\n").root / "reference-transaction").chmod(0o755)
    follower = Follower(ours.root, KEYED)
    follower.read()
    command = ["git", "-c", f"core.hooksPath={hooks.root}", "merge", "-q", "origin/main"]
    with subprocess.Popen(command, cwd=ours.root), gate.open("w"):
        assert "landed" in (ours.root / "app.txt").read_text()
        follower.saved("app.txt")
        assert follower.read() is None


def test_the_founding_branch_is_known(tmp_path):
    Repo(tmp_path).git("init", "-q", "-b", "first/one", "repo")
    repo = Repo(tmp_path / "repo").commit().branch("second").commit()
    repo.git("switch", "first/one"), repo.commit()
    assert [reflogs.founded(Git(repo.root), name) for name in ("first/one", "second", "none")] == [True, False, False]


def days_since_fetch(repo):
    return (datetime.now(UTC) - repo.work().checkout.fetched_at) // timedelta(days=1)


def test_only_seeing_the_target_counts_as_a_fetch(origin):
    origin.found().seed.git("push", "origin", "HEAD:refs/heads/topic")
    Repo(origin.folder).git("clone", origin.url, "alice", env=backdated(9))
    alice = Repo(origin.folder / "alice")
    assert days_since_fetch(alice) == 9
    origin.land(), alice.git("fetch", "--no-write-fetch-head", env=backdated(5))
    assert days_since_fetch(alice) == 5
    for command in ("fetch origin topic", "remote set-head origin -d", "remote set-head origin main", "gc"):
        alice.git(*command.split())
        assert days_since_fetch(alice) == 5, command
    alice.worktree("linked").git("fetch")
    assert days_since_fetch(alice) == 0


def test_a_push_counts_as_a_fetch(origin):
    assert days_since_fetch(origin.found().seed) == 0


def test_a_commit_that_git_history_rewrote_was_made_here(origin):
    alice, _ = origin.pair()
    if "history" not in alice.git("--list-cmds=builtins").split():
        pytest.skip("this git has no `git history`")
    before = alice.line(5, "hers").commit().work().checkout.commits
    alice.git("history", "reword", "HEAD", env={"GIT_EDITOR": "echo better >"})
    checkout = alice.work().checkout
    assert (checkout.received, checkout.former) == ((), before)
