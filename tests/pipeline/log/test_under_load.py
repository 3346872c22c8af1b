"""What the stages do differently when they are busy, and that none of it loses or reorders anything."""

import asyncio
import secrets
from contextlib import asynccontextmanager, suppress
from functools import partial

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic
from pymongo import AsyncMongoClient

from podmate.server.backend import eventually
from podmate.server.shared_snapshots import MongoSnapshots
from projections.mongo import store
from projections.rebuild.run import rebuild
from projections.worker import drawing, live
from schemas import signals
from schemas.codec import encode
from schemas.topics import EVENTS, INTERVENTIONS, REJECTED, SIGNALS, Message
from streams.runtime import faust_app
from streams.runtime.handlers import Handler
from streams.runtime.snapshots import Snapshots
from streams.runtime.stage import QUIET_FETCHES, Stage
from streams.stages.decide import Decider
from streams.stages.publish import Publisher
from tests.support.bench import STORY, Crash, signal
from tests.support.given import edit, report, reported


def save(number):
    return reported("alice", report(number, edit(10, f"hers {number}")))


async def fetch(bench, stage, *bodies):
    start = await bench.end(SIGNALS, 0)
    await bench.signal(*bodies)
    await stage.deliver_fetch(0, (await bench.messages(SIGNALS))[start:])


async def busy_decider(bench):
    """With three records in the log."""
    await bench.signal(*STORY[:3])
    await bench.drain(stage := bench.decider())
    for _ in range(QUIET_FETCHES):
        await stage.deliver_fetch(0, (await bench.messages(SIGNALS))[-1:])
    return stage


async def positions(bench):
    return [record["position"] for record in await bench.parsed(EVENTS)]


def test_a_busy_stage_holds_a_save_until_the_tick_and_a_quiet_one_does_not(on_bench):
    async def test(bench):
        stage = await busy_decider(bench)
        await fetch(bench, stage, save(2))
        assert (await positions(bench), stage.positions()) == ([0, 1, 2], {0: 3})
        await stage.tick(0, audit=False)
        assert (await positions(bench), stage.positions()) == ([0, 1, 2, 3], {0: 4})
        await fetch(bench, stage, save(3))
        assert await positions(bench) == [0, 1, 2, 3, 4]

    on_bench(test)


def test_a_conflict_is_never_held_whatever_comes_before_or_after_it(on_bench):
    async def test(bench):
        stage = await busy_decider(bench)
        await fetch(bench, stage, save(2))
        await fetch(bench, stage, STORY[3], save(3))
        assert await positions(bench) == [0, 1, 2, 3, 4, 5]

    on_bench(test)


def test_the_next_owner_decides_what_a_dead_worker_held(on_bench):
    async def test(bench):
        await fetch(bench, await busy_decider(bench), save(2), save(3))
        await bench.drain(bench.decider())
        assert await positions(bench) == [0, 1, 2, 3, 4]

    on_bench(test)


def test_a_batch_that_another_record_got_ahead_of_is_decided_again(on_bench):
    async def test(bench):
        stage = await busy_decider(bench)
        await fetch(bench, stage, save(2), save(3))
        rival = await Decider.resume(Snapshots(bench.folder), bench, 0)
        await rival.take(3, encode(signal(signals.Invited("carol"))))
        await rival.flush()
        await fetch(bench, stage, STORY[3])
        await bench.drain(bench.publisher())

        fresh = await Decider.resume(Snapshots(bench.folder), bench, 0)
        assert encode(stage.handlers[0].ledger) == encode(fresh.ledger)
        assert (fresh.ledger.position, fresh.ledger.pods["pod"].members) == (5, ("alice", "bob", "carol"))
        assert len(await bench.messages(INTERVENTIONS)) == 1

    on_bench(test)


def test_a_publisher_saves_no_cursor_past_an_intervention_that_it_failed_to_send(on_bench, monkeypatch):
    async def test(bench):
        await bench.signal(*STORY)
        await bench.drain(bench.decider())
        publisher, bench.crash_on = await Publisher.resume(bench, 0), INTERVENTIONS
        for offset, value in await bench.messages(EVENTS):
            await publisher.take(offset, value)
        with pytest.raises(Crash):
            await publisher.flush()
        await publisher.flush()
        await bench.drain(bench.publisher())
        assert len(await bench.messages(INTERVENTIONS)) == 1

    monkeypatch.setattr("streams.stages.publish.SAVE_EVERY", 1)
    on_bench(test)


@pytest.mark.parametrize(("topic", "body"), [(REJECTED, b"not a signal"), (EVENTS, save(2))])
def test_a_stage_that_works_on_while_it_exits_does_not_pass_over_what_failed(on_bench, topic, body):
    async def test(bench):
        await bench.signal(*STORY[:3])
        await bench.drain(stage := bench.decider())
        before, bench.crash_on = await bench.end(topic, 0), topic
        with pytest.raises(Crash):
            await fetch(bench, stage, body)
        await stage.tick(0, audit=False)
        assert await bench.end(topic, 0) == before + 1

    on_bench(test)


@pytest.mark.parametrize("bursts", [[4] * 12, [1, 3, 1, 1, 2, 5] * 2])
def test_faust_commits_all_that_it_has_passed_on_in_whole_fetches(server, tmp_path, bursts):
    """Its own count of them would fall ever further behind, grow in memory, and be fetched again at a failover."""

    class Counting(Handler):
        next_offset = 0

        async def take(self, offset, value):
            self.next_offset = offset + 1

    async def test(kafka):
        async def resume(*_):
            return Counting()

        async def is_committed():
            return await kafka.committed(f"podmate-{name}", name) == {0: sum(bursts)}

        name, ready = f"test-{secrets.token_hex(4)}", asyncio.Event()
        async with kafka.admin() as admin:
            await admin.create_topics([NewTopic(name, 1, 1)])
        stage, security = Stage(kafka, name, resume), kafka.security.options()
        agent = asyncio.create_task(faust_app.run(name, kafka.brokers, tmp_path, stage, ready.set, security))
        try:
            await asyncio.wait_for(ready.wait(), 60)
            await asyncio.sleep(1)
            for size in bursts:
                await kafka.send_all(name, 0, [Message(b"pod", b"{}")] * size)
                await asyncio.sleep(0.1)
            assert await eventually(is_committed, 12)
        finally:
            agent.cancel()
            with suppress(asyncio.CancelledError):
                await agent

    server.with_kafka(test)


def test_a_worker_on_another_machine_starts_from_the_shelf_if_the_log_confirms_it(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        shared = MongoSnapshots(bench.db)
        await bench.drain(Stage(bench, SIGNALS, partial(Decider.resume, Snapshots(bench.folder, 3, shared))))
        shelved = await eventually(bench.db.snapshots.find_one, 10)
        elsewhere = Snapshots(bench.folder / "elsewhere", shared=shared)
        assert (await elsewhere.load(bench, 0)).position == 2

        for damage in ({"packed": shelved["packed"][:50]}, {"edition": "of another release"}):
            await bench.db.snapshots.replace_one({}, shelved | damage)
            assert (await elsewhere.load(bench, 0)).position == -1

    on_bench(test)


def test_a_stage_starts_while_mongo_is_away(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0) as dead:
            port = dead.sockets[0].getsockname()[1]
            async with AsyncMongoClient("127.0.0.1", port, serverSelectionTimeoutMS=100) as mongo:
                snapshots = Snapshots(bench.folder, 3, MongoSnapshots(mongo.private))
                await bench.drain(Stage(bench, SIGNALS, partial(Decider.resume, snapshots)))
        assert await positions(bench) == [0, 1, 2, 3]

    on_bench(test)


@asynccontextmanager
async def projecting(bench):
    async with bench.kafka.consumer() as consumer:
        consumer.assign([TopicPartition(bench.name(EVENTS), 0)])
        running = asyncio.create_task(live.run(bench.db, consumer, lambda: None))
        yield
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running


def test_a_worker_with_no_time_to_draw_still_folds_and_leaves_the_drawing_to_the_next(on_bench, monkeypatch):
    async def test(bench):
        async def is_stored_up_to(offset):
            return (await store.load_cursors(bench.db))[0].offset == offset

        await bench.signal(*STORY[:3])
        await bench.drain(bench.decider())
        with monkeypatch.context() as patch:
            patch.setattr(live.TimeShare, "wait", lambda _: 0.05)
            async with projecting(bench):
                assert await eventually(lambda: is_stored_up_to(3), 20)
                await bench.signal(STORY[3], save(2))
                await bench.drain(bench.decider())
                assert await eventually(lambda: bench.db.pods.find_one({"position": 4}), 20)
                await asyncio.sleep(0.3)
        assert await is_stored_up_to(3)
        assert (await bench.db.graphs.find_one())["log_offset"] == 2

        async with projecting(bench):
            assert await eventually(lambda: is_stored_up_to(5), 20)
        resumed = await bench.dump()
        await rebuild(bench.db, bench)
        assert await bench.dump() == resumed

    on_bench(test)


def test_news_is_drawn_before_a_pod_that_was_only_saving(on_bench, monkeypatch):
    async def test(bench):
        async def send(pod, *bodies):
            for body in bodies:
                await bench.signal(encode(signal(body, pod)))

        async def noting(db, pod, offset, last):
            drawn.append(pod)

        async def both():
            return len(drawn) == 2

        await send("a-saving", *STORY[:3])
        await send("b-colliding", *STORY[:3])
        await bench.drain(bench.decider())
        await bench.project()
        await send("a-saving", save(2))
        await send("b-colliding", STORY[3])
        await bench.drain(bench.decider())
        drawn = []
        monkeypatch.setattr(drawing, "draw", noting)
        async with projecting(bench):
            assert await eventually(both, 20)
        assert drawn == ["b-colliding", "a-saving"]

    on_bench(test)


def test_questions_that_share_a_request_each_get_their_own_end_though_one_gives_up(on_bench):
    async def test(bench):
        await bench.signal(*STORY)
        impatient, *rest = (asyncio.create_task(bench.end(topic, 0)) for topic in (SIGNALS, SIGNALS, EVENTS))
        await asyncio.sleep(0)
        impatient.cancel()
        assert await asyncio.gather(*rest) == [4, 0]
        await bench.signal(save(2))
        assert await bench.end(SIGNALS, 0) == 5

    on_bench(test)


def test_each_of_many_messages_is_stored_in_order_at_the_offset_that_its_sender_was_told(on_bench):
    async def test(bench):
        def messages(name):
            return [Message(b"pod", f"{name} {number} ".encode() * 500) for number in range(150)]

        sent = [messages("one"), messages("two")[:3], messages("three")]
        told = await asyncio.gather(*(bench.send_all(EVENTS, 0, some) for some in sent))
        stored = dict(await bench.messages(EVENTS))
        assert len(stored) == sum(map(len, sent))
        for some, offsets in zip(sent, told, strict=True):
            assert offsets == sorted(offsets) and [stored[at] for at in offsets] == [one.value for one in some]

    on_bench(test)
