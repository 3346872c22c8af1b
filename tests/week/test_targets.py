import pytest

from tests.support.commands import podmate, refusal
from tests.support.repos import collisions


def release(office, name="release/1.0", with_commit=True):
    seed = office.origin.seed.branch(name)
    if with_commit:
        seed.line(20, "released").commit()
    seed.git("push", "-q", "origin", name)
    seed.git("switch", "-q", "main")


@pytest.mark.parametrize("name", ["release/1.0", "release-2.1.3", "3.1.x", "stable"])
def test_commits_on_a_release_branch_are_nobodys_work(office, name):
    release(office, name)
    (alice,) = office.hire("alice")
    alice.branch("fix", f"origin/{name}")
    alice.line(3, "a fix", "b.txt").commit()
    assert (alice.work().checkout.target, alice.changed()) == (f"origin/{name}", {"b.txt": "modified"})


def test_a_branch_that_only_sounds_like_a_release_is_work(office):
    (alice,) = office.hire("alice")
    alice.branch("release-notes").line(3, "x").commit().git("push", "-q", "origin", "HEAD")
    assert (alice.work().checkout.target, alice.changed()) == ("origin/main", {"app.txt": "modified"})


def test_a_backport_is_info_and_two_fixes_for_one_release_conflict(office):
    release(office)
    alice, bob, carol = office.hire("alice", "bob", "carol")
    alice.line(10, "the fix")
    bob.branch("backport", "origin/release/1.0").line(10, "the fix, adapted")
    office.sync()
    assert (office.standing(), office.told()) == ([("app.txt", "alice+bob", "info", "other_target")], {})

    carol.branch("hotfix", "origin/release/1.0").line(10, "another fix")
    office.sync()
    assert office.told() == {"bob": ["app.txt"], "carol": ["app.txt"]}


@pytest.mark.parametrize("way", ["on it", "from the remote", "from HEAD", "stacked"])
def test_where_history_cannot_tell_the_branch_that_it_started_from_does(office, way):
    release(office, with_commit=False)
    alice, bob = office.hire("alice", "bob")
    if way == "from the remote":
        alice.git("switch", "-q", "--no-track", "-c", "fix", "origin/release/1.0")
    else:
        alice.git("switch", "-q", "release/1.0")
    if way in ("from HEAD", "stacked"):
        alice.branch("fix")
    if way == "stacked":
        alice.line(5, "x").commit().branch("more")
    alice.line(3, "x").commit()
    assert [repo.work().checkout.target for repo in (alice, bob)] == ["origin/release/1.0", "origin/main"]


def test_a_target_can_be_chosen_and_inferred_again(office):
    release(office, with_commit=False)
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers")
    bob.line(10, "his")

    def target(*arguments):
        return podmate("target", *arguments, cwd=alice.root).stdout

    assert target() == "alice is for origin/main (inferred).\n"
    assert target("origin/release/1.0") == "alice is for origin/release/1.0 (chosen).\n"
    assert [one.held for one in collisions(alice, bob)] == ["other_target"]
    assert "no branch 'nowhere'" in refusal("target", "nowhere", cwd=alice.root)
    assert target("--auto") == "alice is for origin/main (inferred).\n"
    assert [one.severity for one in collisions(alice, bob)] == ["critical"]
