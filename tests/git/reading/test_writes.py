"""A save is reported at once, and a file that is still being written is not."""

from threading import Event
from types import SimpleNamespace

import pytest

from connectors.sidecar import debounce, unfinished_writes
from connectors.sidecar.repository import Sidecar
from connectors.sidecar.worktree import Follower
from tests.support.repos import KEYED, numbered


@pytest.fixture
def clock(monkeypatch):
    """Stands still. `meanwhile` is what happens during a pause."""
    clock = SimpleNamespace(now=1.0, pauses=0, meanwhile=lambda: None, monotonic=lambda: clock.now)

    def sleep(_):
        clock.pauses += 1
        clock.meanwhile()

    clock.sleep = sleep
    monkeypatch.setattr(unfinished_writes, "time", clock)
    return clock


def following(repo):
    follower = Follower(repo.root, KEYED)
    follower.read()
    return follower


def lines_changed(work):
    return [(hunk.start, hunk.end) for file in work.changes.files for hunk in file.hunks]


def test_a_file_that_ends_as_it_did_is_reported_without_a_pause(origin, clock):
    alice, _ = origin.pair()
    follower = following(alice)
    alice.line(5, "edit"), follower.saved("app.txt")
    assert (lines_changed(follower.read()), clock.pauses) == ([(5, 6)], 0)
    alice.line(40, "the end"), follower.saved("app.txt")
    assert (lines_changed(follower.read()), clock.pauses) == ([(5, 6), (40, 41)], 1)
    alice.line(9, "edit"), follower.saved("app.txt")
    assert (len(lines_changed(follower.read())), clock.pauses) == (3, 1)


@pytest.mark.parametrize("path", ["app.txt", "new.txt"])
def test_the_first_half_of_a_file_is_not_work(origin, clock, path):
    alice, _ = origin.pair()
    follower = following(alice)
    alice.write(path, numbered(20)), follower.saved(path)
    clock.meanwhile = lambda: alice.write(path, numbered(41))
    assert follower.read() is None
    assert follower.read() == Follower(alice.root, KEYED).read()


def test_a_new_file_that_is_moved_aside_for_a_moment_is_not_withdrawn(origin, clock):
    alice, _ = origin.pair()
    follower = following(alice.move("app.txt", "renamed.txt"))
    alice.remove("renamed.txt"), follower.saved("renamed.txt")
    clock.meanwhile = lambda: alice.write("renamed.txt", numbered())
    assert follower.read() is None
    assert [file.status for file in follower.read().changes.files] == ["renamed"]


def test_a_log_that_keeps_growing_does_not_hold_back_other_work(origin, clock):
    alice, _ = origin.pair()
    follower = following(alice)
    alice.line(5, "edit").write("log", "line\n"), follower.saved("app.txt"), follower.saved("log")
    clock.meanwhile = lambda: alice.write("log", numbered(clock.pauses))
    assert follower.read() is None
    clock.now += 2 * unfinished_writes.WRITE_LONGEST
    assert (5, 6) in lines_changed(follower.read())


def test_watchfiles_rests_before_every_look_and_only_briefly_before_the_second(origin, monkeypatch):
    alice, _ = origin.pair()
    rests, sleep = [], debounce.time.sleep
    monkeypatch.setattr(
        debounce, "time", SimpleNamespace(sleep=lambda seconds: rests.append(seconds) or sleep(seconds))
    )
    events = Sidecar(alice.root / ".git", KEYED, print, print)._events(Event())
    assert [next(events), next(events)] == [set(), set()]
    assert set(rests) == {debounce.LOOK_SECONDS}
    alice.write(".git/saved", "")
    assert next(filter(None, events)) == {str(alice.root / ".git/saved")}
    assert debounce.SECOND_LOOK_SECONDS in rests[-3:]


def test_it_looks_more_often_for_a_while_after_an_event(monkeypatch):
    rests = []
    monkeypatch.setattr(debounce, "time", SimpleNamespace(sleep=rests.append))
    pace = debounce.Debounce(Event())
    for had_events in (True, *[False] * debounce.BRISK_LOOKS):
        pace.batch_ended(had_events)
        pace.is_set()
    assert rests == [debounce.BRISK_SECONDS] * debounce.BRISK_LOOKS + [debounce.LOOK_SECONDS]
