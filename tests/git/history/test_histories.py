"""Histories of several steps: shared commits, merges from main, renames and squashes together."""

import pytest

from tests.support.repos import agreed, merged_by_git, numbered, reported


@pytest.fixture
def sharing(origin):
    """alice and bob both have a commit that changed line 5."""
    alice = origin.found().clone("alice").branch("topic").line(5, "shared").commit()
    return alice, alice.worktree("bob")


def merge_main(*repos):
    for repo in repos:
        repo.git("pull", "--no-rebase", "origin", "main")


def squash(origin, repo):
    origin.seed.git("fetch", repo.root, "HEAD")
    origin.seed.git("merge", "--squash", "FETCH_HEAD")
    origin.land()


@pytest.mark.parametrize(("line", "conflicts"), [(30, set()), (22, {"app.txt"})])
def test_what_both_merged_in_from_main_is_nobodys_edit(origin, sharing, line, conflicts):
    alice, bob = sharing
    bob.write("his", "x").commit()
    origin.seed.line(20, "landed")
    origin.land(), merge_main(alice, bob)
    alice.line(21, "hers"), bob.line(line, "his")
    assert agreed(alice, bob) == {"app.txt": "same_lines" if conflicts else "same_file"}
    assert merged_by_git(alice, bob) == conflicts


@pytest.mark.parametrize(("line", "conflicts"), [(30, set()), (6, {"moved.txt"})])
def test_a_shared_file_is_followed_through_a_rename_merged_in_from_main(origin, sharing, line, conflicts):
    alice, bob = sharing
    origin.seed.move("app.txt", "moved.txt")
    origin.land(), merge_main(alice)
    alice.line(7, "hers", "moved.txt"), bob.line(line, "his")
    assert agreed(alice, bob) == {"moved.txt": "same_lines" if conflicts else "same_file"}
    assert merged_by_git(alice, bob) == conflicts


@pytest.mark.parametrize("names", [["c"], ["c", "d"], ["app.txt"]])
def test_a_shared_file_is_followed_through_any_number_of_renames(origin, names):
    alice = origin.found().clone("alice").branch("topic").move("app.txt", "b").commit()
    bob = alice.worktree("bob").line(30, "his", "b")
    for old, new in zip(["b", *names], names, strict=False):
        alice.move(old, new).commit()
    assert agreed(alice, bob) == {names[-1]: "same_file"}
    assert merged_by_git(alice, bob) == set()


def test_a_deletion_has_not_landed_when_main_renamed_the_file(origin):
    alice, _ = origin.pair()
    origin.seed.move("app.txt", "moved.txt")
    origin.land(), alice.remove("app.txt").git("fetch")
    assert agreed(alice, kind="main") == {"moved.txt": "rename_delete"}
    assert merged_by_git(alice, origin.seed) == {"moved.txt"}


def test_a_rename_has_not_landed_when_main_gave_the_name_to_another_file(origin):
    alice, _ = origin.pair()
    origin.seed.write("name", "landed")
    origin.land(), alice.move("app.txt", "name").git("fetch")
    assert agreed(alice, kind="main") == {"name": "both_added"}
    assert merged_by_git(alice, origin.seed) == {"name"}


@pytest.mark.parametrize(
    "later",
    [
        lambda main: main.write("app.txt", numbered()).remove("new.txt"),
        lambda main: main.move("app.txt", "a").move("new.txt", "b"),
    ],
    ids=["reverted", "renamed"],
)
def test_squashed_work_is_finished_though_main_keeps_no_trace_of_it(origin, later):
    alice, _ = origin.pair()
    squash(origin, alice.line(5, "hers").write("new.txt", numbered(9, "new")).commit())
    later(origin.seed), origin.land(), alice.git("fetch")
    assert alice.changed() == {}


def test_work_that_goes_on_after_main_reverted_its_squash_does_not_conflict_with_the_revert(origin):
    alice, _ = origin.pair()
    squash(origin, alice.line(5, "hers").write("new.txt", numbered(9)).commit())
    origin.seed.write("app.txt", numbered()).line(30, "landed").remove("new.txt")
    origin.land(), alice.git("fetch")
    alice.replace("app.txt", "hers", "fixed").line(1, "fixed", "new.txt")
    assert agreed(alice, kind="main") == {}
    assert merged_by_git(alice, origin.seed) == set()


def test_work_squashed_into_a_file_that_main_had_renamed_is_finished(origin):
    alice, _ = origin.pair()
    origin.seed.move("app.txt", "moved.txt").commit()
    squash(origin, alice.line(5, "hers").commit())
    origin.seed.replace("moved.txt", "hers", "reworded")
    origin.land(), alice.git("fetch")
    assert alice.changed() == agreed(alice, kind="main") == {}


@pytest.mark.parametrize(("line", "is_avoidable"), [(30, True), (20, False)])
def test_work_after_a_squashed_rename_follows_mains_next_rename(origin, line, is_avoidable):
    alice, _ = origin.pair()
    squash(origin, alice.line(5, "hers").move("app.txt", "b").commit())
    origin.seed.line(20, "landed", "b").move("b", "c")
    origin.land(), alice.git("fetch")
    assert agreed(alice.line(line, "more", "b"), kind="main") == {"app.txt": "rename_rename"}
    assert merged_by_git(alice, origin.seed) == {"app.txt", "b", "c"}
    assert [bool(one.sides[0].rebase) for one in reported(alice)] == [is_avoidable]


def test_a_shared_file_is_followed_through_a_squash_and_a_rename_that_one_has_merged_in(origin, sharing):
    alice, bob = sharing
    squash(origin, alice)
    origin.seed.move("app.txt", "moved.txt")
    origin.land(), merge_main(alice)
    alice.write("hers", "x"), bob.line(30, "his")
    assert not any(one.conflict for one in reported(alice, bob))
    assert merged_by_git(alice, bob) == set()


@pytest.mark.parametrize("renames", [False, True])
def test_with_main_as_a_third_merge_base_a_conflict_is_not_called_clear(origin, renames):
    alice = origin.found({"app.txt": numbered(12)}).clone("alice").branch("hers")
    side = alice.worktree("side")
    (side.move("app.txt", "b") if renames else side.line(2, "side")).commit()
    bob = alice.line(7, "shared").commit().worktree("bob")
    origin.seed.line(7, "landed"), origin.land(), alice.git("fetch")
    for repo, keeps in ((alice, "theirs"), (bob, "theirs" if renames else "ours")):
        repo.git("merge", "side"), repo.git("merge", f"-X{keeps}", "origin/main")
    if renames:
        alice.move("b", "c").commit()
    assert merged_by_git(alice, bob)
    assert [one.conflict or one.cause == "unknown" for one in reported(alice, bob)] == [True]


def test_work_that_goes_on_after_main_reverted_its_squashed_rename_still_meets_a_teammates(origin):
    alice, bob = origin.pair()
    squash(origin, alice.line(5, "hers").move("app.txt", "b").commit())
    origin.seed.git("revert", "--no-edit", "HEAD")
    origin.land(), alice.git("fetch"), bob.git("fetch")
    alice.line(20, "more", "b"), bob.line(4, "his")
    assert agreed(alice, bob) == {"b": "same_lines"}
    assert merged_by_git(alice, bob) == {"b"}


def test_reverting_what_a_teammate_has_not_merged_yet_is_no_conflict_with_them(origin):
    alice, bob = origin.pair()
    origin.seed.line(5, "landed")
    origin.land(), merge_main(alice), bob.git("fetch")
    alice.write("app.txt", numbered()), bob.line(4, "his")
    assert merged_by_git(alice, bob) == set()
    assert [one.kind for one in reported(alice, bob) if one.conflict] == ["main"]
