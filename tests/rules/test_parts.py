"""A long decision is written in parts, and counts as one wherever its writer stopped."""

import pytest
from msgspec.structs import replace

from schemas import signals
from schemas.codec import encode
from schemas.log import Cursor, WholeRecords
from streams.rules import ledger as ledger_module
from streams.rules.ledger import Ledger, TooLong
from streams.rules.state.decision import Undecidable
from tests.support.generated.formatting import formatted
from tests.support.given import Given, reported, signal

SECOND = signal(reported("bob", formatted(1, 1, files=12)))


@pytest.fixture
def given(monkeypatch):
    monkeypatch.setattr(ledger_module, "PART_BYTES", 5_000)
    made = Given("alice", "bob")
    made.when(reported("alice", formatted(0, 1, files=12)))
    return made


def folded(log):
    ledger = Ledger()
    for offset, value in enumerate(log):
        ledger.fold(offset, value)
    return ledger


def written(ledger, position, one, most=None):
    prepared = ledger.prepare(position, one)
    return [ledger.assume_part(prepared, None) for _ in prepared.parts[:most]]


def whole(log):
    reader = WholeRecords(Cursor())
    return [record for offset, value in enumerate(log) if (record := reader.advance(offset, value)[1])]


def test_the_parts_hold_the_events_of_one_record_wherever_a_writer_stopped(given):
    expected = folded(given.log).assume(4, SECOND)[1].events
    count = len(given.ledger.prepare(4, SECOND).parts)
    assert count > 3
    for stop in range(count):
        log = given.log + written(folded(given.log), 4, SECOND, stop)
        heir = folded(log)
        assert (heir.position, heir.is_decided("pod", 4), heir.pods["pod"].episodes) == (3, False, {})
        log += written(heir, 4, SECOND)
        assert whole(log)[-1].events == expected
        assert (heir.position, len(heir.pods["pod"].episodes)) == (4, 12)
        assert encode(heir) == encode(folded(log))


def test_what_other_rules_began_stands_and_the_next_signal_follows(given):
    log = given.log + written(folded(given.log), 4, SECOND, 2)
    heir, later = folded(log), signal(signals.Invited("carol"))
    log += written(heir, 5, later)
    assert (heir.unfinished, heir.is_decided("pod", 5), "bob" in heir.pods["pod"].members) == ({}, False, True)
    log += written(heir, 5, later)
    assert heir.pods["pod"].members == ("alice", "bob", "carol")
    assert encode(heir) == encode(folded(log))


def test_a_pod_that_went_ahead_is_not_decided_again_and_the_one_that_waited_is(given):
    other = replace(signal(signals.Invited("dan")), pod="other")
    value, _ = folded(given.log).assume(5, other, waiting=4)
    heir = folded([*given.log, value])
    assert (heir.position, heir.assume(5, other), heir.is_decided("pod", 4)) == (3, None, False)


def test_only_an_event_that_fits_in_no_record_is_refused(given):
    with pytest.raises(TooLong):
        given.ledger.assume(4, SECOND, max_bytes=6_000)
    assert given.ledger.prepare(4, SECOND, 6_000)
    with pytest.raises(Undecidable, match="limit of 2000 bytes"):
        given.ledger.prepare(4, SECOND, 2_000)
