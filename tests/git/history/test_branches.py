"""People start from different commits, share some, and land their work in different ways."""

import pytest

from tests.support.repos import Repo, agreed, causes, collisions, foreseen, merged_by_git, numbered, reported


@pytest.mark.parametrize(
    ("line", "cause"), [(20, "same_lines"), (21, "same_lines"), (22, "same_file"), (10, "same_file")]
)
def test_teammates_on_different_commits_of_main_are_compared_by_content(origin, line, cause):
    alice = origin.found().clone("alice").line(20, "hers")
    origin.seed.line(1, numbered(10, "new") + "line 1")
    origin.land()
    bob = origin.clone("bob").line(line, "his")
    assert causes(alice, bob) == {"app.txt": cause}
    assert foreseen(alice, bob) == {"app.txt": "unknown" if cause == "same_file" else cause}
    alice.git("fetch")
    assert agreed(alice, bob) == {"app.txt": cause}
    assert bool(merged_by_git(alice, bob)) == (cause == "same_lines")


@pytest.mark.parametrize(("block", "cause"), [(3, "same_lines"), (4, "same_file")])
def test_repeated_code_is_told_apart_across_bases(origin, block, cause):
    source = "".join(f"block {n}\nopen\nsame\nsame\nsame\nclose\n" for n in range(6))
    alice = origin.found({"app.txt": source}).clone("alice")
    alice.replace("app.txt", "block 3\nopen\nsame\nsame\n", "block 3\nopen\nsame\nhers\n")
    origin.seed.write("app.txt", "header\n" * 6 + source)
    origin.land(), alice.git("fetch")
    bob = origin.clone("bob").replace(
        "app.txt", f"block {block}\nopen\nsame\nsame\n", f"block {block}\nopen\nsame\nhis\n"
    )
    assert agreed(alice, bob) == {"app.txt": cause}


def test_a_file_is_followed_through_a_rename_on_main(origin):
    alice = origin.found().clone("alice").line(20, "hers")
    origin.seed.move("app.txt", "renamed.txt")
    origin.land()
    alice.git("fetch")
    bob = origin.clone("bob").line(20, "his", "renamed.txt")
    assert agreed(alice, bob) == agreed(bob, alice) == {"renamed.txt": "same_lines"}


def test_a_branch_far_behind_main_reports_only_its_own_work(origin):
    alice, bob = origin.pair()
    alice.write("mine.txt", "mine").commit()
    for number in range(1, 30):
        origin.seed.line(number, "landed")
        origin.land()
    alice.git("fetch"), bob.git("pull", "origin", "main")
    assert alice.changed() == {"mine.txt": "added"}
    assert agreed(alice, bob.line(35, "his")) == {}


def test_a_stale_local_main_is_not_the_base(origin):
    alice = origin.found().clone("alice")
    origin.seed.line(5, "landed")
    origin.land()
    alice.git("fetch")
    assert alice.branch("topic", "origin/main").changed() == {}


def test_all_work_short_of_main_is_reported(origin):
    alice = origin.found().clone("alice").write("on-local-main", "1").commit().branch("topic")
    alice.write("pushed", "2").commit().git("push", "origin", "topic")
    alice.write("staged", "3").git("add", "staged")
    alice.write("untracked/new", "4").line(1, "unstaged").write(".git/info/exclude", "*.log").write("x.log", "5")
    assert set(alice.changed()) == {"on-local-main", "pushed", "staged", "untracked/new", "app.txt"}


def test_the_default_branch_can_have_any_name(origin):
    origin.found(branch="production").seed.git("push", "origin", "HEAD:refs/heads/master")
    origin.seed.line(5, "landed")
    origin.land()
    alice = origin.clone("alice").branch("topic").write("mine", "x").commit()
    assert (alice.work().checkout.target, alice.changed()) == ("origin/production", {"mine": "added"})


@pytest.mark.parametrize("name", ["master", "oddly-named"])
def test_with_no_remote_the_local_main_branch_counts(tmp_path, name):
    Repo(tmp_path).git("init", "-b", name, "solo")
    solo = Repo(tmp_path / "solo").write("app.txt", numbered()).commit()
    one, two = solo.worktree("a-one").line(5, "a").commit(), solo.worktree("two").line(5, "b")
    assert one.work().checkout.target == name
    assert agreed(solo, one, two) == {"app.txt": "same_lines"}


def forked(origin):
    Repo(origin.folder).git("clone", "--bare", origin.found().url, "fork.git")
    Repo(origin.folder).git("clone", "fork.git", "alice")
    alice = Repo(origin.folder / "alice")
    alice.git("config", "user.email", "alice@example.com")
    alice.git("remote", "add", "-f", "upstream", origin.url)
    return alice


def test_in_a_fork_upstream_is_main(origin):
    alice = forked(origin)
    alice.line(20, "hers").commit().git("push", "origin", "main")
    assert alice.changed() == {"app.txt": "modified"}
    origin.seed.write("landed", "x")
    origin.land()
    alice.git("pull", "--rebase", "upstream", "main")
    assert alice.changed() == {"app.txt": "modified"}
    assert agreed(alice, origin.clone("bob").line(20, "his")) == {"app.txt": "same_lines"}


def test_a_fork_that_was_synced_past_a_stale_upstream_is_main(origin):
    alice = forked(origin)
    origin.seed.write("landed", "x")
    origin.land()
    origin.seed.git("push", origin.folder / "fork.git", "main")
    alice.git("pull", "origin", "main")
    assert alice.changed() == {}


@pytest.mark.parametrize("options", [(), ("--depth=1",)], ids=["full", "shallow"])
@pytest.mark.parametrize("ssh", ["git@example.com:Acme/shop.git", "ssh://git@example.com:2222/acme/shop/"])
def test_ssh_and_https_clones_are_one_repository(origin, options, ssh):
    origin.found().land()
    alice, bob = origin.clone("alice", *options), origin.clone("bob")
    alice.git("remote", "set-url", "origin", ssh)
    bob.git("remote", "set-url", "origin", "https://bob:secret@example.com/acme/shop")
    assert agreed(alice.line(5, "a"), bob.line(5, "b")) == {"app.txt": "same_lines"}
    assert bob.work().checkout.repo.name == "shop"


@pytest.fixture
def stacked(origin):
    """bob's branch starts from alice's, which changed one file and added another."""
    alice = origin.found().clone("alice").branch("topic")
    alice.line(5, "shared 5\nshared 6").write("new.txt", numbered()).commit().git("push", "origin", "topic")
    return alice, origin.clone("bob").branch("stacked", "origin/topic")


def test_shared_commits_are_nobodys_collision(stacked):
    alice, bob = stacked
    assert agreed(alice, bob) == {}
    assert agreed(alice, bob.replace("app.txt", "shared 5", "his").remove("new.txt").commit()) == {}


@pytest.mark.parametrize(("line", "cause"), [(5, "same_lines"), (30, "same_file")])
def test_work_on_top_of_shared_commits_is_compared_from_there(stacked, line, cause):
    alice, bob = stacked
    alice.line(5, "hers", "new.txt").commit().line(15, "more", "new.txt").commit()
    bob.line(line, "his", "new.txt")
    assert agreed(alice, bob) == {"new.txt": cause}
    assert bool(merged_by_git(alice, bob)) == (cause == "same_lines")


def test_undoing_a_shared_commit_conflicts_with_building_on_it(stacked):
    alice, bob = stacked
    alice.remove("new.txt").write("app.txt", numbered())
    bob.line(5, "his", "new.txt").replace("app.txt", "shared 5", "his")
    assert agreed(alice, bob) == {"new.txt": "modify_delete", "app.txt": "same_lines"}
    assert merged_by_git(alice, bob) == {"new.txt", "app.txt"}


@pytest.mark.parametrize(("line", "cause"), [(5, "same_lines"), (30, "same_file")])
@pytest.mark.parametrize("committed", [False, True])
def test_a_file_from_a_shared_commit_is_followed_through_a_rename(stacked, line, cause, committed):
    alice, bob = stacked
    alice.line(5, "hers", "new.txt").move("new.txt", "renamed.txt")
    if committed:
        alice.commit()
    assert agreed(alice, bob.line(line, "his", "new.txt")) == {"renamed.txt": cause}
    assert bool(merged_by_git(alice, bob)) == (cause == "same_lines")


def test_what_a_branch_did_and_undid_is_nothing_to_anyone_else(origin):
    alice, bob = origin.pair()
    alice.line(5, "tried").write("new", "tried").commit().write("app.txt", numbered()).remove("new").commit()
    assert agreed(alice, bob.line(5, "his").write("new", "his")) == {}


def test_a_fork_point_too_far_back_is_unknown_and_not_a_conflict(stacked):
    alice, bob = stacked
    for number in range(1, 13):
        alice.line(number, "hers", "new.txt").commit()
    assert foreseen(alice, bob.line(30, "his", "new.txt")) == {"new.txt": "unknown"}
    assert causes(alice, bob) == {"new.txt": "same_file"}


def squashed(origin):
    """alice's branch is squashed onto a main that has moved, and main then edits the same lines again."""
    alice = origin.found({"app.txt": numbered(), "old.txt": numbered(9, "old")}).clone("alice").branch("topic")
    alice.line(5, "hers").commit().write("new.txt", numbered()).remove("old.txt").commit().git(
        "push", "origin", "topic"
    )
    origin.seed.line(30, "someone else").commit().git("fetch")
    origin.seed.git("merge", "--squash", "origin/topic")
    origin.land()
    origin.seed.replace("app.txt", "hers", "reworded").line(1, "later", "new.txt")
    origin.land()
    alice.git("fetch")
    return alice


def test_a_squash_merged_branch_is_finished_work(origin):
    alice = squashed(origin)
    assert alice.changed() == {}
    assert agreed(alice, origin.clone("bob").replace("app.txt", "reworded", "his")) == agreed(alice, kind="main") == {}


def test_work_after_a_squash_merge_counts_from_what_landed_and_is_merged_as_git_would(origin):
    alice = squashed(origin).line(15, "more").line(20, "more", "new.txt")
    assert [(file.status, len(file.hunks)) for file in alice.work().changes.files] == [("modified", 1)] * 2
    assert agreed(alice, kind="main") == {"app.txt": "same_lines", "new.txt": "both_added"}
    assert merged_by_git(alice, origin.seed) == {"app.txt", "new.txt"}
    assert all(one.sides[0].rebase for one in reported(alice))
    alice.line(30, "clash")
    assert [one.path for one in reported(alice) if not one.sides[0].rebase] == ["app.txt"]


def test_work_that_landed_unknown_to_its_author_collides_with_no_one(origin):
    alice = origin.found().clone("alice").branch("topic").line(5, "hers").write("new.txt", numbered()).commit()
    origin.seed.git("pull", alice.root, "topic")
    origin.land()
    bob = origin.clone("bob").replace("app.txt", "hers", "his").line(1, "his", "new.txt")
    assert agreed(alice, bob) == {}


@pytest.mark.parametrize(
    ("landed", "mine", "expected"),
    [
        (lambda r: r.line(5, "x"), lambda r: r.line(5, "mine"), {"app.txt": "same_lines"}),
        (lambda r: r.line(30, "x"), lambda r: r.line(5, "mine"), {}),
        (lambda r: r.remove("app.txt"), lambda r: r.line(5, "mine"), {"app.txt": "modify_delete"}),
        (lambda r: r.line(5, "x"), lambda r: r.remove("app.txt"), {"app.txt": "modify_delete"}),
        (lambda r: r.move("app.txt", "b.txt"), lambda r: r.line(5, "mine"), {}),
        (lambda r: r.line(5, "x").move("app.txt", "b.txt"), lambda r: r.line(5, "mine"), {"b.txt": "same_lines"}),
        (lambda r: r.write("n", "x"), lambda r: r.write("n", "mine"), {"n": "both_added"}),
        (lambda r: r.move("lib", "src"), lambda r: r.write("lib/n", "mine"), {"src/n": "directory_rename"}),
        (lambda r: r.write("lib/n", "x"), lambda r: r.move("lib", "src"), {"src/n": "directory_rename"}),
    ],
)
def test_main_moving_is_seen_once_fetched(origin, landed, mine, expected):
    alice, _ = origin.pair({"app.txt": numbered(), "lib/one": numbered(9, "one")})
    mine(alice), landed(origin.seed), origin.land()
    assert collisions(alice, kind="main") == []
    alice.git("fetch")
    assert agreed(alice, kind="main") == expected
    assert merged_by_git(alice, origin.seed) == set(expected)


def test_commits_on_a_long_lived_branch_are_not_work(origin):
    origin.found({"app.txt": numbered(), ".podmate.toml": 'branches = ["main", "release/*"]'})
    origin.seed.branch("release/1").line(5, "released")
    origin.land()
    alice = origin.clone("alice").branch("fix", "origin/release/1").write("fix", "x").commit()
    assert (alice.work().checkout.target, alice.changed()) == ("origin/release/1", {"fix": "added"})
