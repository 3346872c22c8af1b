"""One test for each rule of the log, on real Kafka and Mongo. Each fails if its rule is taken out."""

import asyncio
from contextlib import suppress

import pytest

from connectors.gateway.outbox import Outbox
from podmate.server import recording
from projections.folds import fold
from projections.mongo import store
from projections.rebuild.run import rebuild
from schemas import signals
from schemas.codec import encode, parse
from schemas.topics import CURSORS, EVENTS, INTERVENTIONS, REJECTED, SIGNALS
from streams.rules import ledger
from streams.runtime.snapshots import Snapshots
from streams.stages.decide import Decider
from tests.support.bench import STORY, Crash, signal
from tests.support.commands import wait_for
from tests.support.given import Given, edit, report, reported


def test_every_reader_drops_a_record_that_does_not_extend_the_log(on_bench):
    async def test(bench):
        await bench.signal(*STORY[:3])
        await bench.drain(bench.decider())
        # A paused worker wakes, and writes a conflict that it decided from an older log.
        rival = Given("alice", "mallory")
        rival.reports("alice", edit(10, "hers")), rival.reports("mallory", edit(10, "forged"))
        for value in rival.log[1:]:
            await bench.send(EVENTS, 0, "pod", value)
        await bench.signal(STORY[3])
        await bench.drain(bench.decider(), bench.publisher())
        await bench.project()
        projected = await bench.dump()

        assert [card["engineers"] for card in await bench.parsed(INTERVENTIONS)] == [["alice", "bob"]]
        assert projected["pods"][0]["members"] == ["alice", "bob"]
        assert (await rebuild(bench.db, bench)).repaired == 0
        assert b"mallory" not in b"".join([line async for line in recording.export(bench, "pod")])
        assert [note["offset"] for note in await bench.parsed(REJECTED)] == [3, 4, 5]

    on_bench(test)


def test_the_decide_worker_refolds_when_a_record_lands_that_it_did_not_expect(on_bench):
    async def test(bench):
        await bench.signal(*STORY[:2])
        worker = bench.decider()
        await bench.drain(worker)
        await bench.signal(*STORY[2:])
        # An older release decides the next signal a little differently, and its record lands first.
        older = await Decider.resume(Snapshots(bench.folder), bench, 0)
        await older.take(2, encode(signal(reported("alice", report(1, edit(11, "hers"))))))
        await older.flush()
        for offset, value in (await bench.messages(SIGNALS))[2:]:
            await worker.deliver_fetch(0, [(offset, value)])
        await bench.drain(bench.publisher())

        (card,) = await bench.parsed(INTERVENTIONS)
        assert "alice: line 11" in card["message"]

    on_bench(test)


def test_an_idle_decide_worker_follows_its_log_too(on_bench):
    async def test(bench):
        await bench.signal(*STORY[:2])
        worker = bench.decider()
        await bench.drain(worker)
        # An older release takes a repeated invite for news. Only then is carol's report one of a member.
        await bench.signal(STORY[1], reported("carol", report(1, edit(1, "x"))))
        await bench.drain(worker)
        older = await Decider.resume(Snapshots(bench.folder), bench, 0)
        await older.take(2, encode(signal(signals.Invited("carol"))))
        await older.flush()
        await bench.drain(worker)
        assert [record["position"] for record in await bench.parsed(EVENTS)] == [0, 1, 2, 3]

    on_bench(test)


@pytest.mark.parametrize("lost", [False, True], ids=["clock set back", "saved numbers lost"])
def test_a_workspaces_numbers_keep_rising_across_restarts(tmp_path, monkeypatch, lost):
    def number(line):
        outbox = Outbox(tmp_path, "machine")
        outbox.offer({tmp_path: report(1, edit(line, "x")).work})
        return outbox.waiting()[0].seq

    first, second = number(1), number(2)
    if lost:
        (tmp_path / "reports.json").unlink()
    else:
        monkeypatch.setattr("time.time_ns", lambda: 0)
    assert first < second < number(3) == number(3)


@pytest.mark.parametrize(("topic", "copies"), [(EVENTS, 1), (INTERVENTIONS, 1), (CURSORS, 2)])
def test_a_crash_at_any_write_loses_no_intervention(on_bench, topic, copies):
    async def test(bench):
        await bench.signal(*STORY[:3])
        await bench.drain(bench.decider(), bench.publisher())
        await bench.signal(STORY[3])
        bench.crash_on = topic
        with pytest.raises(Crash):
            await bench.drain(bench.decider(), bench.publisher())
        for _ in range(2):
            await bench.drain(bench.decider(), bench.publisher())

        published = [value for _, value in await bench.messages(INTERVENTIONS)]
        assert (len(published), len(set(published))) == (copies, 1)

    on_bench(test)


def test_only_the_publish_agent_writes_interventions(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        await bench.drain(bench.decider())
        assert await bench.messages(INTERVENTIONS) == []
        await bench.drain(bench.publisher())
        assert len(await bench.messages(INTERVENTIONS)) == 1

    on_bench(test)


def test_a_paused_projection_worker_cannot_overwrite_newer_state(on_bench, monkeypatch):
    async def test(bench):
        await bench.signal(*STORY, reported("bob", report(2)))
        await bench.drain(bench.decider())
        await bench.project(stop=2)
        save, paused, awake = store.save, asyncio.Event(), asyncio.Event()

        async def pausing(*arguments):
            monkeypatch.setattr(store, "save", save)
            paused.set()
            await awake.wait()
            return await save(*arguments)

        monkeypatch.setattr(store, "save", pausing)
        sleeper = asyncio.create_task(bench.project(stop=4))
        await paused.wait()
        await bench.project()
        newer = await bench.dump()
        awake.set()
        await sleeper

        assert await bench.dump() == newer
        assert newer["collisions"][0]["status"] == "settling"

    on_bench(test)


@pytest.mark.parametrize("collection", fold.FOLDED)
def test_a_projection_cut_short_at_any_collection_ends_as_a_rebuild_does(on_bench, monkeypatch, collection):
    async def test(bench):
        await bench.signal(*STORY)
        await bench.drain(bench.decider())
        save = store.save

        async def crashing(db, before, after):
            await save(db, before, {key: document for key, document in after.items() if key[0] <= collection})
            raise Crash

        monkeypatch.setattr(store, "save", crashing)
        with suppress(Crash):
            await bench.project()
        monkeypatch.undo()
        await bench.project()
        resumed = await bench.dump()
        await bench.db.client.drop_database(bench.db)
        await rebuild(bench.db, bench)
        assert {name: found for name, found in (await bench.dump()).items() if found} == resumed

    on_bench(test)


def test_a_stale_report_is_dropped_even_after_a_restart(on_bench):
    async def test(bench):
        await bench.signal(*STORY[:3], reported("bob", report(2)))
        await bench.drain(bench.decider())
        await bench.signal(STORY[3])
        await bench.drain(bench.decider(), bench.publisher())
        assert (len(await bench.messages(EVENTS)), await bench.messages(INTERVENTIONS)) == (4, [])

    on_bench(test)


@pytest.mark.parametrize("delivered", [[3], [0, 1, 0, 1, 2, 3, 2, 3]], ids=["ahead", "behind"])
def test_the_log_decides_where_to_resume_whatever_faust_delivers(on_bench, delivered):
    async def test(bench):
        await bench.signal(*STORY)
        worker, waiting = bench.decider(), await bench.messages(SIGNALS)
        for offset in delivered:
            await worker.deliver_fetch(0, [waiting[offset]])
        assert [record["position"] for record in await bench.parsed(EVENTS)] == [0, 1, 2, 3]

    on_bench(test)


def test_a_worker_in_a_backlog_gives_way_to_a_rebalance_and_goes_on_if_it_keeps_the_partition(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        worker = bench.decider()
        worker.owns = lambda partition: worker.handlers[partition].next_offset < 2
        await bench.drain(worker)
        assert len(await bench.messages(EVENTS)) == 2
        worker.owns = lambda partition: True
        await worker.tick(0, audit=False)
        assert len(await bench.messages(EVENTS)) == 4

    on_bench(test)


def test_a_snapshot_is_used_only_if_the_log_confirms_it(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        await bench.drain(bench.decider(every=3))
        snapshots, (path,) = Snapshots(bench.folder), bench.folder.glob("0-*.json")
        saved = await snapshots.load(bench, 0)
        assert (saved.position, saved.pods["pod"].members) == (2, ("alice", "bob"))
        whole = encode((await Decider.resume(Snapshots(bench.folder / "none"), bench, 0)).ledger)
        good = path.read_bytes()
        for content in (good, good[:99], good.replace(saved.cursor.head.encode(), b"ab").replace(b"bob", b"eve")):
            path.write_bytes(content)
            assert encode((await Decider.resume(snapshots, bench, 0)).ledger) == whole

    on_bench(test)


def test_a_bug_in_the_rules_holds_up_no_one_and_is_noted_once(on_bench, monkeypatch):
    async def test(bench):
        decide = ledger.decide
        monkeypatch.setattr(ledger, "decide", lambda state, one, at: 1 / 0 if at in (2, 5) else decide(state, one, at))
        await bench.signal(*STORY[:3], *STORY[2:], STORY[3])
        await bench.drain(bench.decider(), bench.decider(), bench.publisher())
        notes = [(note["offset"], note["cause"]) for note in await bench.parsed(REJECTED)]
        assert notes == [(offset, "the rules failed with ZeroDivisionError") for offset in (2, 5)]
        assert len(await bench.messages(INTERVENTIONS)) == 1

    on_bench(test)


def test_undecodable_signals_are_noted_without_their_payload_and_the_partition_moves_on(server, team):
    team.invite("alice")
    good = encode(signal(signals.Invited("bob"), pod=team.pod))
    junk = [b"private \xff", None, good.replace(b'"v":1', b'"v":7'), good.replace(b"invited", b"private words")]

    async def send(kafka):
        here = kafka.partition_of(team.pod)
        await kafka.send(SIGNALS, (here + 1) % kafka.partitions, team.pod, good.replace(b"bob", b"lost"))
        return [await kafka.send(SIGNALS, here, team.pod, value) for value in (*junk, good)][:-1]

    offsets = server.with_kafka(send)
    wait_for(lambda: team.found("pods", members=["alice", "bob"]))
    notes = server.messages(REJECTED, team.pod)
    causes = {note["offset"]: note["cause"] for note in map(parse, notes) if note["topic"] == SIGNALS}
    expected = ["not JSON", "not JSON", "version 7", "$.body.type"]
    assert [part in causes[offset] for offset, part in zip(offsets, expected, strict=True)] == [True] * 4
    assert b"private" not in b"".join(notes)
