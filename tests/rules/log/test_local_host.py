import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from schemas import signals
from schemas.log import Cursor, advance
from streams.rules.state.decision import Undecidable
from streams.runtime.local_host import LocalHost
from tests.support.given import START, edit, report, reported

HERS, HIS = reported("alice", report(1, edit(10, "hers"))), reported("bob", report(1, edit(10, "his")))


@pytest.fixture
def hosts(tmp_path):
    with closing(LocalHost(tmp_path / "log", "pod")) as one, closing(LocalHost(tmp_path / "log", "pod")) as other:
        for member in ("alice", "bob"):
            one.submit([signals.Invited(member)], START)
        yield one, other


def accepted(host):
    cursor, records = Cursor(), []
    for offset, value in host.since(0, 0)[1]:
        cursor, record = advance(cursor, offset, value)
        records.append(record)
    return records


def test_two_processes_write_one_log_and_raise_one_card(hosts):
    one, other = hosts
    one.submit([HERS], START)
    (card,) = other.submit([HIS], START)[0].interventions()
    assert (card.engineers, card.conflict) == (("alice", "bob"), True)
    assert one.submit([HIS], START) == []
    assert [record.position for record in accepted(one)] == [0, 1, 2, 3]


def test_a_tick_closes_what_has_settled(hosts):
    one, _ = hosts
    for body in (HERS, HIS, reported("bob", report(2))):
        one.submit([body], START)
    assert one.tick(START + timedelta(seconds=1)) == []
    assert one.tick(START + timedelta(minutes=1))
    assert one.state().episodes == {}


def test_a_refused_signal_changes_nothing(hosts):
    one, _ = hosts
    with pytest.raises(Undecidable):
        one.submit([reported("stranger", report(1))], START)
    assert len(accepted(one)) == 2


def test_a_record_that_was_not_written_does_not_count(hosts, tmp_path):
    one, _ = hosts
    with closing(sqlite3.connect(tmp_path / "log", isolation_level=None)) as db:
        db.execute("CREATE TRIGGER full BEFORE INSERT ON log BEGIN SELECT RAISE(ABORT, 'full'); END")
        with pytest.raises(sqlite3.Error):
            one.submit([HERS], START)
        db.execute("DROP TRIGGER full")
    assert one.submit([HERS], START) == accepted(one)[2:]
