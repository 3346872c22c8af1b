import pytest

from schemas.log import Cursor, LogUnreadable, advance
from tests.support.given import Given, edit


@pytest.fixture
def log():
    given = Given("alice", "bob")
    given.reports("alice", edit(1, "hers"))
    return given.log


def positions(values):
    cursor, found = Cursor(), []
    for offset, value in enumerate(values):
        cursor, record = advance(cursor, offset, value)
        found += [record.position] if record else []
    assert cursor.offset == len(values)
    return found


def test_a_fork_is_dropped(log):
    rival = Given("alice", "mallory").log[1]
    assert positions([log[0], log[1], rival, log[2]]) == [1, 2, 3]


def test_what_follows_a_hole_is_dropped_until_the_hole_is_filled(log):
    assert positions([log[0], log[2]]) == [1]
    assert positions([log[0], log[2], log[1], log[2]]) == [1, 2, 3]


@pytest.mark.parametrize("junk", [b"", b"\xff", b"[]", b"null", b'{"v": 9}', b'{"prev": "ab"}'])
def test_junk_is_dropped(log, junk):
    assert positions([junk, log[0], junk, log[1]]) == [1, 2]


def test_a_newer_releases_record_stops_the_reader_instead_of_forking_it(log):
    with pytest.raises(LogUnreadable, match=r"version 2.*upgrade"):
        positions([log[0], log[1].replace(b'"v":1', b'"v":2', 1)])
