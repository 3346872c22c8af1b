"""Checkouts in which something cannot be read as git would read it. None of it may pass for a conflict."""

import os
from hashlib import sha256

import pytest

from connectors.git.plumbing import contents
from tests.support.commands import podmate
from tests.support.repos import Repo, agreed, causes, numbered


def partial(origin, spec, *options):
    Repo(origin.url).git("config", "uploadpack.allowFilter", "true")
    return origin.clone("alice", f"--filter={spec}", *options)


def test_a_rename_that_a_blobless_clone_cannot_see_is_not_a_deletion(origin):
    alice = partial(origin.found(), "blob:none").line(5, "hers")
    origin.seed.line(30, "landed").move("app.txt", "moved.txt")
    origin.land(), alice.git("fetch")
    assert agreed(alice, kind="main") == {"app.txt": "unknown"}


def test_a_treeless_clone_still_reports_its_work_after_a_fetch(origin):
    alice = partial(origin.found(), "tree:0").line(5, "hers").commit()
    origin.seed.line(30, "landed")
    origin.land(), alice.git("fetch")
    assert causes(alice, origin.clone("bob").line(5, "his")) == {"app.txt": "same_lines"}
    assert "What origin/main changed is unknown" in alice.work().checkout.notes[0]


def test_a_treeless_clone_of_a_branch_reports_what_is_uncommitted(origin):
    origin.found().seed.branch("topic").write("committed", "x")
    origin.land()
    alice = partial(origin, "tree:0", "--branch=topic").line(5, "hers")
    assert alice.changed() == {"app.txt": "modified"}
    assert not alice.work().checkout.base_known


def test_a_worktree_with_nothing_checked_out_has_deleted_nothing(origin):
    alice, _ = origin.pair()
    alice.write("mine", "x").commit().git("worktree", "add", "--no-checkout", origin.folder / "empty")
    assert Repo(origin.folder / "empty").changed() == {"mine": "added"}


def test_a_filtered_file_that_was_only_touched_conflicts_with_nothing(origin):
    alice = origin.found().clone("alice")
    for step in ("clean", "smudge"):
        alice.git("config", f"filter.crypt.{step}", "tr a-z n-za-m")
    alice.write(".gitattributes", "secret filter=crypt").write("secret", "text").commit().git("push")
    os.utime(alice.root / "secret", (1, 1))
    assert causes(alice, alice.worktree("bob").remove("secret")) == {"secret": "unknown"}


@pytest.mark.parametrize("lfs", [False, True])
def test_a_huge_file_that_was_only_touched_is_not_work(origin, monkeypatch, lfs):
    monkeypatch.setattr(contents, "MAX_HASHED_BYTES", contents.MAX_TEXT_BYTES)
    data = bytes(5 * 2**20)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256(data).hexdigest()}\nsize {len(data)}\n"
    alice = origin.found({"huge": pointer if lfs else data}).clone("alice")
    alice.git("config", "filter.lfs.clean", "git-lfs clean -- %f")
    alice.write(".git/info/attributes", "huge filter=lfs" * lfs).write("huge", data)
    assert alice.changed() == {}
    assert alice.write("huge", data[: 2**21] + b"x" + data[2**21 + 1 :]).changed() == {"huge": "modified"}


def test_work_that_a_merge_set_aside_still_counts(origin):
    alice, _ = origin.pair({"app.txt": numbered(), "other.txt": numbered()})
    origin.seed.line(5, "landed")
    origin.land(), alice.line(5, "hers").commit().line(9, "uncommitted", "other.txt").git("fetch")
    before = alice.work().changes
    alice.git("merge", "--autostash", "origin/main", check=False)
    assert alice.work().changes == before


def test_check_in_a_bare_repository_compares_its_worktrees(origin):
    bare = Repo(origin.found().url)
    bare.worktree("one").line(5, "a").commit(), bare.worktree("two").line(5, "b")
    assert "git will conflict in 1 place" in podmate("check", cwd=bare.root, code=1).stdout
