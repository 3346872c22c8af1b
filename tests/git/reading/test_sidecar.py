"""The sidecar on real file-system events."""

import os
import shutil
from threading import Event, Thread

import pytest
from msgspec.structs import replace

from connectors.git.personal_settings import PersonalFiles
from connectors.git.plumbing.command import Git
from connectors.sidecar import repository as module
from connectors.sidecar.repository import Sidecar
from connectors.sidecar.worktree import Follower
from schemas.domain.work import Carried, Parked
from tests.support.commands import wait_for
from tests.support.repos import KEYED, numbered


def fresh(repo):
    return Follower(repo.root, KEYED).read()


class Watched:
    def __init__(self, repo):
        self.repo, self.states, self.notices, self.stop = repo, [], [], Event()
        self.sidecar = Sidecar(
            repo.root / ".git", KEYED, lambda work: self.states.append(dict(work)), self.notices.append
        )
        self.thread = Thread(target=self.sidecar.run, args=[self.stop])
        self.thread.start()
        wait_for(lambda: self.sidecar.polls)

    def agrees(self, *repos):
        """Waits until what it has put together from events equals a fresh reading."""
        expected = {repo.root: fresh(repo) for repo in repos or [self.repo]}
        wait_for(lambda: self.states[-1] == expected, seconds=20)
        return True


@pytest.fixture
def watch():
    started = []
    yield lambda repo: started.append(Watched(repo)) or started[-1]
    for watched in started:
        watched.stop.set()
        watched.thread.join()


def test_every_kind_of_change_is_followed_by_events_alone(origin, watch, monkeypatch):
    monkeypatch.setattr(module, "POLL_SECONDS", 300)
    alice, _ = origin.pair({"app.txt": numbered(), "lib/one.txt": numbered(20, "one"), "lib/two": numbered(9, "two")})
    watched = watch(alice)
    steps = [
        lambda: alice.line(5, "edit"),
        lambda: alice.line(9, "again"),
        lambda: alice.write("new/deep/file.txt", "x"),
        lambda: alice.write("*.txt", "a name, not a pattern"),
        lambda: alice.move("lib", "src"),
        lambda: alice.replace("src/one.txt", "one 3", "edit"),
        lambda: alice.write(".gitignore", "new/\n"),
        lambda: (alice.root / "app.txt").chmod(0o755),
        lambda: alice.commit(),
        lambda: (origin.seed.line(5, "landed"), origin.land(), alice.git("fetch")),
        lambda: alice.remove("app.txt"),
        lambda: alice.git("stash"),
        lambda: alice.git("rebase", "origin/main", check=False),
        lambda: alice.git("rebase", "--abort"),
        lambda: alice.write(".podmate.toml", "ignore = ['app.txt']"),
        lambda: alice.remove(".podmate.toml"),
        lambda: alice.git("switch", "main"),
        lambda: alice.line(5, "edit"),
        lambda: alice.write("app.txt", numbered()),
    ]
    for step in steps:
        step()
        assert watched.agrees()
    assert watched.sidecar.polls == 1


def test_worktrees_are_followed_as_they_come_and_go(origin, watch):
    alice, _ = origin.pair()
    watched = watch(alice)
    outside, inside = alice.worktree("outside"), alice.worktree("inside", alice.root / "trees" / "inside")
    assert watched.agrees(alice, outside, inside)
    assert watched.agrees(alice, outside.line(1, "a"), inside.line(2, "b"))
    alice.git("worktree", "remove", "--force", inside.root)
    shutil.rmtree(outside.root)
    assert watched.agrees(alice)


def test_a_broken_worktree_keeps_its_work_and_does_not_stop_the_others(origin, watch):
    alice, _ = origin.pair()
    broken = alice.worktree("broken").line(1, "kept")
    watched = watch(alice)
    broken.write(".podmate.toml", "oops")
    wait_for(lambda: watched.states[-1][broken.root].checkout.notes)
    expected = fresh(alice.line(5, "edit"))
    wait_for(lambda: watched.states[-1][alice.root] == expected)
    assert [file.path for file in watched.states[-1][broken.root].changes.files] == ["app.txt"]
    assert len(watched.notices) == 1
    assert watched.agrees(alice, broken.remove(".podmate.toml"))


def test_a_file_that_is_gone_for_a_moment_is_not_reported_as_deleted(origin):
    alice, _ = origin.pair()
    sidecar = Sidecar(alice.root / ".git", KEYED, lambda _: None, print)
    sidecar.read_once()
    follower = sidecar.followers[alice.root]
    for interrupted in (lambda: alice.remove("app.txt"), lambda: alice.write("app.txt", "")):
        interrupted(), follower.saved("app.txt")
        assert follower.read() is None
        alice.write("app.txt", numbered()), follower.saved("app.txt")
        assert follower.read().changes.files == ()


def test_a_lock_left_behind_does_not_stop_it(origin, watch):
    alice, _ = origin.pair()
    watched = watch(alice.write(".git/index.lock", ""))
    assert watched.agrees(alice.line(5, "edit"))


def test_the_poll_finds_what_events_cannot(origin, watch, monkeypatch):
    def no_watches(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(module.watchfiles, "watch", no_watches)
    alice, _ = origin.pair()
    watched = watch(alice)
    wait_for(lambda: watched.notices)
    assert watched.agrees(alice.line(5, "edit"))
    assert "found by polling" in watched.notices[0]


def test_saving_a_changed_file_again_reads_neither_the_index_nor_other_files(origin, monkeypatch):
    alice, _ = origin.pair({f"{number}.txt": numbered() for number in range(20)})
    for number in range(20):
        alice.line(5, "edit", f"{number}.txt")
    sidecar = Sidecar(alice.root / ".git", KEYED, lambda _: None, print)
    sidecar.read_once()
    ran, run = [], Git.run

    def recorded(git, *arguments, **options):
        ran.append((arguments[0], len(list(git.folder.glob("new/*")))))
        return run(git, *arguments, **options)

    monkeypatch.setattr(Git, "run", recorded)
    alice.line(9, "again", "3.txt"), sidecar.followers[alice.root].saved("3.txt")
    assert len(sidecar.followers[alice.root].read().changes.files) == 20
    assert ran == [("diff", 1)]


def test_files_that_git_changed_before_moving_the_branch_are_not_work(origin):
    alice, _ = origin.pair()
    sidecar = Sidecar(alice.root / ".git", KEYED, lambda _: None, print)
    sidecar.read_once()
    follower = sidecar.followers[alice.root]
    alice.line(5, "checked out").write(".git/HEAD.lock", ""), follower.saved("app.txt")
    assert follower.read() is None


def test_a_checkout_that_stalls_half_way_is_not_work(origin, watch):
    alice, _ = origin.pair({"app.txt": numbered(), "slow": "old", ".gitattributes": "slow filter=download"})
    origin.seed.line(5, "landed").write("slow", "new")
    origin.land(), alice.git("fetch")
    alice.git("config", "filter.download.smudge", "sleep 2.5; cat")
    watched = watch(alice)
    alice.git("merge", "origin/main")
    assert watched.agrees()
    assert not [work for state in watched.states for work in state.values() if work and work.changes.files]


@pytest.mark.parametrize("refs_apart", [False, True])
def test_what_git_does_in_a_linked_worktree_is_followed_by_events_alone(origin, watch, monkeypatch, refs_apart):
    monkeypatch.setattr(module, "POLL_SECONDS", 300)
    origin.found()
    with monkeypatch.context() as cloning:
        if refs_apart:
            (store := origin.folder / "refs").mkdir()
            cloning.setenv("GIT_REFERENCE_BACKEND", f"{os.environ['GIT_DEFAULT_REF_FORMAT']}://{store}")
        alice = origin.clone("alice")
    if refs_apart and not any(store.iterdir()):
        pytest.skip("this git keeps refs in the git folder only")
    linked = alice.worktree("linked").line(5, "hers").commit()
    alice.git("branch", "twin", "linked")
    origin.seed.line(5, "landed"), origin.land(), alice.git("fetch")
    watched = watch(alice)
    steps = ["switch twin", "switch --detach", "symbolic-ref HEAD refs/heads/linked", "cherry-pick origin/main"]
    for step in (*steps, "cherry-pick --quit", "reset --hard", "branch -m renamed"):
        linked.git(*step.split(), check=step != "cherry-pick origin/main")
        assert watched.agrees(alice, linked)
    assert watched.sidecar.polls == 1


def test_carried_work_that_is_made_private_is_withdrawn_while_nothing_can_be_read(origin, tmp_path):
    alice, _ = origin.pair()
    work = alice.line(5, "edit").write("secret", "x").work()
    carried = Carried(work.changes, work.changes)
    personal = PersonalFiles(tmp_path, alice.root / ".git")
    sidecar = Sidecar(alice.root / ".git", KEYED, lambda _: None, print, personal)
    sidecar.read_once()
    parked = Parked("branch", work.checkout, carried=carried)
    sidecar.work[alice.root] = replace(work, carried=carried, parked=(parked,))
    personal.everywhere.write_text("secret"), alice.write(".podmate.toml", "oops")
    sidecar.followers[alice.root].forget(), sidecar.read_once()
    sent = sidecar.work[alice.root]
    assert sent.carried == sent.parked[0].carried == Carried(sent.changes, sent.changes)
    assert [file.path for file in sent.changes.files] == ["app.txt"]


def test_a_merge_is_not_reported_before_the_commit_that_it_took(origin):
    alice, _ = origin.pair({"app.txt": numbered()})
    giver, states = alice.worktree("giver").line(5, "edit"), []
    sidecar = Sidecar(alice.root / ".git", KEYED, lambda work: states.append(dict(work)), print)
    sidecar.read_once()
    states.clear()
    giver.commit(), alice.git("merge", "-q", "giver")
    sidecar.followers[alice.root].forget()
    sidecar.read_once()
    assert [[(root, len(work.checkout.commits)) for root, work in one.items()] for one in states] == [
        [(giver.root, 1), (alice.root, 1)]
    ]


def test_a_plain_save_does_not_wait_for_git_in_another_worktree(origin):
    alice, _ = origin.pair({"app.txt": numbered()})
    other = alice.worktree("other")
    sidecar = Sidecar(alice.root / ".git", KEYED, lambda _: None, print)
    sidecar.read_once()
    other.commit(), alice.line(5, "saved")
    sidecar.followers[other.root].forget(after=60)
    saver = sidecar.followers[alice.root]
    saver.saved("app.txt")
    while saver.due_at is not None:
        sidecar._read_due()
    assert [file.path for file in sidecar.work[alice.root].changes.files] == ["app.txt"]
