"""The outbox: its order, and a full disk."""

import errno
from pathlib import Path

from connectors.gateway import outbox as module
from connectors.gateway.outbox import Outbox
from tests.support.given import edit, report

FIRST, SECOND = ({Path("checkout"): report(1, edit(1, text)).work} for text in ("first", "second"))


def test_reports_go_in_the_order_in_which_they_were_offered(tmp_path):
    outbox = Outbox(tmp_path, "machine")
    giver, taker = (report(1, edit(1, text)).work for text in ("giver", "taker"))
    outbox.offer({Path("checkout"): FIRST[Path("checkout")], Path("other"): SECOND[Path("checkout")]})
    outbox.offer({Path("other"): giver, Path("checkout"): taker})
    assert [one.work for one in outbox.waiting()] == [giver, taker]


def test_numbers_that_a_full_disk_lost_are_never_used_again(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    said = []
    outbox = Outbox(tmp_path, "machine", on_disk_notice=said.append)
    outbox.offer(FIRST)
    with monkeypatch.context() as patch:
        patch.setattr(module, "write_private", full)
        outbox.offer(SECOND), outbox.offer(SECOND)
    assert said == [f"Cannot write to {tmp_path} (No space left on device): make room there. Still trying."]

    restarted = Outbox(tmp_path, "machine")
    restarted.offer(FIRST)
    assert restarted.waiting()[0].seq > outbox.waiting()[0].seq
