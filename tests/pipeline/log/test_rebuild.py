"""Mongo can be damaged or dropped at any moment, and made right again."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest
from pymongo import AsyncMongoClient

from podmate.server.backend import connect
from projections.mongo import store
from projections.queries import neighbours
from projections.rebuild import repair
from projections.rebuild.run import rebuild
from projections.worker import drawing
from schemas.signals import Configured
from schemas.topics import EVENTS
from tests.support.bench import STORY, Crash, project
from tests.support.commands import wait_for
from tests.support.given import edit, report, reported


def test_a_rebuild_repairs_damage_while_the_workers_run(server, team, collided):
    wait_for(lambda: team.found("graphs", log_offset=team.found("pods")[0]["log_offset"]))
    wait_for(lambda: team.found("loops", log_offset=team.found("pods")[0]["log_offset"]))
    live, mine = server.dump(team.pod), {"pod": team.pod}
    server.db.interventions.update_many(mine, {"$set": {"status": "tampered", "log_offset": 10**9}})
    server.db.collisions.delete_many(mine)
    server.db.graphs.update_many(mine, {"$set": {"nodes": []}})
    server.db.outcomes.insert_one(mine | {"answer": "accepted"})
    server.run("rebuild")
    assert server.dump(team.pod) == live


@pytest.mark.long
def test_a_rebuild_under_load_leaves_what_a_quiet_one_does(server, team):
    team.invite("alice"), team.invite("bob")

    async def load(kafka):
        # Or the collisions that the load ends could settle between the two dumps.
        await kafka.signal(team.pod, Configured(settle_seconds=600))
        async with AsyncMongoClient(server.addresses.mongo, tz_aware=True) as mongo:

            async def send():
                for seq in range(1, 301):
                    body = reported(("alice", "bob")[seq % 2], report(seq, edit(seq % 3 + 1, seq, f"{seq // 6}.py")))
                    position = await kafka.signal(team.pod, body)
                    await asyncio.sleep(0.01)
                return position

            sending = asyncio.create_task(send())
            while not sending.done():
                await mongo.podmate.collisions.delete_many({"pod": team.pod})
                await rebuild(mongo.podmate, kafka)
            return await sending

    position = server.with_kafka(load)
    (pod,) = wait_for(lambda: team.found("pods", position=position))
    wait_for(lambda: team.found("loops", log_offset=pod["log_offset"]))
    live = server.dump(team.pod)
    server.run("rebuild")
    assert server.dump(team.pod) == live


def test_a_dropped_database_fills_again_by_itself(server, team, collided):
    (pod,) = wait_for(lambda: team.found("pods", log_offset=collided["log_offset"]))
    partition = server.with_kafka(lambda kafka: asyncio.sleep(0, kafka.partition_of(team.pod)))
    wait_for(lambda: server.db.cursors.find_one({"_id": str(partition), "log_offset": {"$gt": pod["log_offset"]}}))
    server.mongo.drop_database("podmate")
    assert wait_for(lambda: team.found("interventions")) == [collided]


def test_a_drop_in_the_middle_of_a_batch_loses_the_cursor_too(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        await bench.drain(bench.decider())
        await bench.project(stop=2)
        cursor = (await store.load_cursors(bench.db))[0]
        await bench.db.client.drop_database(bench.db)
        await project(bench.db, 0, cursor, (await bench.messages(EVENTS))[2:])
        assert (cursor.offset, await store.load_cursors(bench.db)) == (2, {})

    on_bench(test)


@pytest.mark.parametrize("step", ["derive", "mirror"])
def test_the_workers_finish_what_an_interrupted_rebuild_began(on_bench, monkeypatch, step):
    async def crash(*_):
        raise Crash

    async def test(bench):
        await bench.signal(*STORY)
        await bench.drain(bench.decider())
        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(drawing, step, crash)
            await rebuild(bench.db, bench)
        await project(bench.db, 0, (await store.load_cursors(bench.db))[0], await bench.messages(EVENTS))
        resumed = await bench.dump()
        await rebuild(bench.db, bench)
        assert await bench.dump() == resumed

    on_bench(test)


def test_a_record_that_arrives_while_a_rebuild_writes_is_in_place_before_the_pod_says_so(on_bench, monkeypatch):
    async def test(bench):
        async def with_a_late_conflict(db, keys):
            if any(collection == "pods" for collection, _ in keys) and await bench.end(EVENTS, 0) == 3:
                await bench.signal(STORY[3])
                await bench.drain(bench.decider())
            return await load(db, keys)

        await bench.signal(*STORY[:3])
        await bench.drain(bench.decider())
        load = store.load
        monkeypatch.setattr(store, "load", with_a_late_conflict)
        await rebuild(bench.db, bench)
        assert (await neighbours.position(bench.db, "pod"), await bench.db.collisions.count_documents({})) == (3, 1)

        await project(bench.db, 0, (await store.load_cursors(bench.db))[0], await bench.messages(EVENTS))
        resumed = await bench.dump()
        await rebuild(bench.db, bench)
        assert await bench.dump() == resumed

    on_bench(test)


def test_a_rebuild_ends_though_a_worker_overtakes_every_write(on_bench, monkeypatch):
    async def test(bench):
        seqs = iter(range(10, 60))

        async def save():
            await bench.signal(reported("alice", report(seq := next(seqs), edit(10, seq))))
            await bench.drain(bench.decider())

        async def work():
            await save()
            await project(bench.db, 0, (await store.load_cursors(bench.db))[0], await bench.messages(EVENTS))

        async def overtaken(write, db, stored, wanted):
            if ("pods", "pod") in wanted:
                await work()
            return await write(db, stored, wanted)

        async def outdated(db, keys):
            found = await load(db, keys)
            if set(keys) == {("pods", "pod")}:
                await save()
            return found

        await bench.signal(*STORY[:3])
        await work()
        load = store.load
        with monkeypatch.context() as patch:
            patch.setattr(repair, "store", SimpleNamespace(**vars(store) | {"load": outdated}))
            repair.store.overrule = partial(overtaken, store.overrule)
            await rebuild(bench.db, bench)
        await work()
        live = await bench.dump()
        await rebuild(bench.db, bench)
        assert await bench.dump() == live

    on_bench(test)


def test_mongo_acknowledges_only_what_would_outlast_its_crash(server):
    async def concerns(_):
        async with connect(server.addresses) as backend:
            return [db.write_concern.document.get("j") for db in (backend.db, backend.access.db)]

    assert server.with_kafka(concerns) == [True, True]


def test_a_rebuild_that_outgrows_its_memory_writes_what_the_workers_do(on_bench, monkeypatch):
    async def test(bench):
        files = [[edit(10, seq, f"{number}.py") for number in range(seq, seq + 5)] for seq in range(2, 12)]
        await bench.signal(
            *STORY, *(reported(("alice", "bob")[n % 2], report(n + 2, *one)) for n, one in enumerate(files))
        )
        await bench.drain(bench.decider())
        await bench.project()
        live = await bench.dump()
        monkeypatch.setattr("projections.rebuild.buffer.IN_MEMORY", 2)
        monkeypatch.setattr("projections.rebuild.repair.IDS_PER_QUERY", 3)
        assert (await rebuild(bench.db, bench)).repaired == 0
        await bench.db.client.drop_database(bench.db)
        await rebuild(bench.db, bench)
        assert {name: found for name, found in (await bench.dump()).items() if name in live} == live

    on_bench(test)
