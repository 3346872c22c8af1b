"""One pod's long work, or a record that cannot be stored, holds up no other pod."""

import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from podmate.server.backend import eventually
from podmate.server.gateway.feeds.lag import Lag
from podmate.server.recording import export
from projections.folds import records
from projections.mongo import store
from projections.rebuild.run import rebuild
from schemas.codec import encode, parse
from schemas.topics import EVENTS, INTERVENTIONS
from tests.pipeline.log.test_under_load import projecting
from tests.support.bench import STORY, signal
from tests.support.generated.formatting import formatted
from tests.support.given import edit, report, reported

FILES = 300
FAR_OFF = datetime.fromisoformat("9999-12-31T23:59:59-01:00")


def fetched_at(moment):
    sent = report(1, edit(10, "hers"))
    return replace(sent, work=replace(sent.work, checkout=replace(sent.work.checkout, fetched_at=moment)))


async def send(bench, pod, *bodies):
    await bench.signal(*(encode(signal(body, pod)) for body in bodies))


async def flood(bench):
    """Signals 2 to 7 are the formatter's, and the other pod's come after them."""
    members = ("alice", "bob")
    reports = [reported(members[n % 2], formatted(n % 2, 1 + n // 2, files=FILES)) for n in range(6)]
    await send(bench, "busy", *STORY[:2], *reports)
    await send(bench, "quiet", *STORY)


def test_another_pods_card_goes_ahead_of_a_formatter_whose_waiting_reports_are_replaced(on_bench):
    async def test(bench):
        await flood(bench)
        await (stage := bench.decider()).tick(0, audit=True)
        await bench.drain(bench.publisher())
        assert [card["pod"] for card in await bench.parsed(INTERVENTIONS)] == ["quiet"]
        assert stage.positions() == {0: 2}

        await bench.drain(stage, bench.publisher())
        busy = [record for record in await bench.parsed(EVENTS) if record["pod"] == "busy"]
        assert [record["position"] for record in busy if "more" not in record] == [0, 1, 2, 6, 7]
        assert (stage.positions(), len(await bench.messages(INTERVENTIONS))) == ({0: 12}, 1 + FILES)
        lines = [parse(line) async for line in export(bench, "busy")]
        assert lines[-1] == {"records": 5}

    on_bench(test)


def test_a_worker_that_takes_over_within_a_long_decision_repeats_and_loses_nothing(on_bench):
    async def test(bench):
        await flood(bench)
        await (stage := bench.decider()).tick(0, audit=True)
        while not stage.handlers[0].ledger.unfinished:
            await stage.handlers[0].step()
            await asyncio.sleep(0.001)
        await rebuild(bench.db, bench)
        await bench.drain(bench.decider(), bench.publisher())
        cards = [card["id"] for card in await bench.parsed(INTERVENTIONS)]
        assert len(cards) == len(set(cards)) == 1 + FILES

        async def is_all_stored():
            return (await store.load_cursors(bench.db))[0].offset == await bench.end(EVENTS, 0)

        async with projecting(bench):
            assert await eventually(is_all_stored, 30)
        assert await bench.db.interventions.count_documents({"status": "open"}) == 1 + FILES
        assert (await rebuild(bench.db, bench)).repaired == 0

    on_bench(test)


def test_the_gateway_refuses_a_time_that_mongo_cannot_give_back(team):
    answer = team.api("alice").post("/v1/reports", content=encode(fetched_at(FAR_OFF)))
    assert (answer.status_code, "`fetched_at` must be between" in answer.text) == (400, True)


def test_a_log_that_holds_such_a_time_opens_whole(on_bench):
    async def test(bench):
        await bench.signal(*STORY[:2], reported("alice", fetched_at(FAR_OFF)), STORY[3])
        await bench.drain(bench.decider())
        await bench.project()
        assert await bench.db.interventions.count_documents({}) == 1
        assert (await rebuild(bench.db, bench))[2:] == (0, ())

    on_bench(test)


CAUGHT_UP = SimpleNamespace(catch_up=lambda pod: asyncio.sleep(0))


def test_a_record_that_cannot_be_folded_is_left_out_and_its_pod_says_so_until_a_rebuild(on_bench, monkeypatch):
    def failing(record):
        return 1 / 0 if record.pod == "broken" and record.position == 2 else changes(record)

    async def test(bench):
        lag = Lag(SimpleNamespace(db=bench.db), CAUGHT_UP)
        await send(bench, "broken", *STORY)
        await send(bench, "other", *STORY)
        await bench.drain(bench.decider())
        with monkeypatch.context() as patch:
            patch.setattr(records, "changes", failing)
            await bench.project()
            assert await bench.db.graphs.distinct("_id") == ["broken", "other"]
            assert (await lag.of("broken"), await lag.of("other")) == ("failed", None)
            assert (await rebuild(bench.db, bench)).failed == ("broken",)
        assert ((await rebuild(bench.db, bench)).failed, await lag.of("broken")) == ((), None)

    changes = records.changes
    on_bench(test)


@pytest.mark.parametrize("trail", ["accepted", "logged"])
def test_a_view_is_late_once_something_has_waited_ten_seconds(on_bench, trail):
    async def test(bench):
        lag = Lag(SimpleNamespace(db=bench.db, access=SimpleNamespace(db=bench.db), kafka=bench), CAUGHT_UP)
        await bench.signal(*STORY)
        await bench.drain(bench.decider())
        await bench.project(stop=2)
        for offset, age in ((1, 60), (2, 11), (3, 1)):
            getattr(lag, trail)["pod"].note(offset, datetime.now(UTC) - timedelta(seconds=age))
        assert await lag.of("pod") == "late"
        await bench.project(stop=3)
        assert await lag.of("pod") is None

    on_bench(test)


def test_status_and_agents_never_call_a_pod_clear_that_is_behind(team, pair):
    alice = pair[0]
    alice.run("watch", "--once")
    team.server.db.failures.insert_one({"_id": team.pod, "pod": team.pod, "log_offset": 0})
    try:
        assert "No collisions found, but the server could not store some" in alice.run("status").stdout
        assert "the server could not store some" in alice.run("hook", "pre-push", stdin="").stdout
    finally:
        team.server.db.failures.delete_one({"_id": team.pod})
