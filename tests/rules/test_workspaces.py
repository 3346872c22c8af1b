import pytest

from schemas import signals
from schemas.codec import decode
from schemas.domain.work import Report
from schemas.events import Record
from streams.rules.state.decision import Undecidable
from tests.support.given import Given, edit, hashed, reported

HOUR, DAY = 3_600, 86_400


@pytest.fixture
def pod():
    given = Given("alice", "bob")
    given.reports("alice", edit(10, "hers"), seq=1)
    return given


def test_the_log_holds_only_the_files_that_changed(pod):
    pod.reports("bob", edit(1, "a", "a.py"), edit(1, "b", "b.py"), edit(1, "c", "c.py"))
    pod.reports("bob", edit(1, "a", "a.py"), edit(2, "b", "b.py"))
    (event,) = decode(pod.log[-1], Record).events
    assert (event.changed, event.cleared, event.checkout) == ((edit(2, "b", "b.py"),), ("c.py",), None)


def test_a_heartbeat_is_not_logged(pod):
    pod.seconds += HOUR
    assert pod.reports("alice", edit(10, "hers"), seq=1) == []


def test_a_late_retry_does_not_revive_a_reverted_conflict(pod):
    pod.reports("bob", edit(10, "his"), seq=1)
    pod.reports("bob", seq=2)
    pod.later(60)
    assert pod.reports("bob", edit(10, "his"), seq=1) == []


def test_a_report_overtaken_by_its_own_undo_is_dropped(pod):
    pod.reports("bob", seq=1)
    pod.reports("bob", seq=3)
    assert pod.reports("bob", edit(10, "his"), seq=2) == []


def test_a_late_report_does_not_bring_back_a_removed_worktree(pod):
    pod.reports("bob", edit(30, "his"), seq=1)
    assert pod.when(reported("bob", Report(hashed("laptop"), 3, None))) == ["work_withdrawn", "collision_cleared"]
    assert pod.reports("bob", edit(10, "his"), seq=2) == []


def test_a_night_offline_clears_nothing_and_fires_nothing(pod):
    pod.reports("bob", edit(10, "his"), seq=1)
    assert pod.later(14 * HOUR) == []
    assert pod.reports("bob", edit(10, "his"), seq=1) == ["work_changed"]
    assert len(pod.cards) == 1


def test_work_stays_for_seven_silent_days_after_the_last_heartbeat(pod):
    pod.seconds += 5 * HOUR
    pod.reports("alice", edit(10, "hers"), seq=1)
    assert pod.later(7 * DAY) == []
    assert pod.later(HOUR) == ["work_withdrawn"]
    assert pod.reports("alice", edit(10, "hers"), seq=1) == ["work_changed"]
    assert len(pod.state.workspaces) == 1


def test_unchanged_work_stays_for_as_long_as_it_is_reported(pod):
    for _ in range(20):
        pod.later(DAY)
        assert pod.state.workspaces
        pod.reports("alice", edit(10, "hers"), seq=1)


def test_revoking_a_device_withdraws_its_work_and_drops_its_reports_under_way(pod):
    assert pod.when(signals.Revoked(hashed("alice"))) == ["device_revoked", "work_withdrawn"]
    assert pod.reports("alice", edit(10, "late"), seq=2) == []


def test_a_member_cannot_report_for_a_teammates_workspace(pod):
    pod.reports("bob", workspace="laptop", seq=99)
    assert pod.state.workspaces[f"alice/{hashed('laptop')}"].work.changes.files == (edit(10, "hers"),)


def test_a_stranger_cannot_report(pod):
    with pytest.raises(Undecidable, match="not a member"):
        pod.reports("mallory", edit(10, "x"))
