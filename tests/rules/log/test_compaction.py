"""A laptop's log is bounded, and shortening it changes no later decision."""

import sqlite3
from collections import Counter
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from msgspec.structs import replace

from projections.views.in_memory import InMemory
from projections.views.report import reported_cards
from schemas import signals
from schemas.codec import decode
from schemas.events import Record
from schemas.log import Cursor, advance
from streams.rules.state.decision import Undecidable
from streams.runtime import local_host
from streams.runtime.local_host import LocalHost
from tests.rules.log.test_properties import MEMBERS, history
from tests.support.given import START, edit, report, reported
from tests.support.seeds import seeds


def shown(host):
    documents, cursor = InMemory(), Cursor()
    for offset, value in host.since(-1, 0)[1]:
        cursor, record = advance(cursor, offset, value)
        assert record == decode(value, Record)
        documents.apply(offset, record)
    cards = [sorted(card.id for card in documents.waiting(member)) for member in MEMBERS]
    return cards, sorted(one.id for one in documents.lessons()), documents.mutes(), documents.tasks(False)


@pytest.mark.parametrize("seed", seeds(3, 8))
def test_the_same_events_follow_and_the_same_things_are_shown(tmp_path, monkeypatch, seed):
    with closing(LocalHost(tmp_path / "whole", "p")) as whole, closing(LocalHost(tmp_path / "short", "p")) as short:
        for place, signal in enumerate(one for one in history(seed, 200) if one.pod == "p"):
            decided = []
            if isinstance(signal.body, signals.Reported):
                # On one machine, no report is late.
                signal = replace(signal, body=replace(signal.body, report=replace(signal.body.report, seq=place)))
            for host, slack in ((whole, 2**30), (short, -(2**30) if place % 7 == 6 else 2**30)):
                monkeypatch.setattr(local_host, "SLACK_BYTES", slack)
                with suppress(Undecidable):
                    decided.append([record.events for record in host.submit([signal.body], signal.at)])
            assert decided[:1] == decided[1:]
        assert short.since(0, 0)[0] > 1
        assert shown(short) == shown(whole)

    # As a release with another shape of state finds it.
    with closing(sqlite3.connect(tmp_path / "short")) as db, db:
        db.execute("UPDATE generations SET ledger = CAST(replace(ledger, ?, ?) AS BLOB)", ('"tasks":', '"jobs":'))
    with closing(LocalHost(tmp_path / "whole", "p")) as whole, closing(LocalHost(tmp_path / "short", "p")) as short:
        for name in ("workspaces", "tasks", "mutes", "owners", "quiets"):
            assert getattr(short.state(), name) == getattr(whole.state(), name)
        cards = [{id_: one.intervention for id_, one in host.state().episodes.items()} for host in (short, whole)]
        assert cards[0] == cards[1]


def test_conflicts_that_come_and_go_for_ever_do_not_grow_it(tmp_path, monkeypatch):
    monkeypatch.setattr(local_host, "SLACK_BYTES", 10_000)
    sizes = []
    with closing(LocalHost(tmp_path / "log", "p")) as host:
        for turn in range(300):
            made = [report(1 + turn, edit(1, name, f"{turn}.py"), workspace=name) for name in ("one", "two")]
            bodies = signals.Invited("alice"), *(reported("alice", one) for one in made), signals.TimerDue()
            host.submit(bodies, START + timedelta(hours=turn))
            sizes.append((tmp_path / "log").stat().st_size)
    assert max(sizes[200:]) < 1.1 * max(sizes[:200])


def test_how_the_dropped_cards_ended_can_still_be_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(local_host, "SLACK_BYTES", 10_000)
    documents = InMemory()
    with closing(LocalHost(tmp_path / "log", "p")) as host:
        for turn in range(120):
            made = [report(1 + turn, edit(1, name, f"{turn}.py"), workspace=name) for name in ("one", "two")]
            host.submit(
                [signals.Invited("alice"), *(reported("alice", one) for one in made)], START + timedelta(hours=turn)
            )
        assert len(host.state().interventions) < 120
        for offset, record in enumerate(host.history(START)):
            documents.apply(offset, record)
    cards, unjudged = reported_cards("alice", documents.since("interventions", START))
    assert (Counter(card.ended for card in cards), unjudged) == ({"avoided": 118, None: 2}, 0)
