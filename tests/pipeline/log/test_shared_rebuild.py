"""Several processes share one rebuild, and any of them may die or stall."""

import asyncio
import signal as posix

import psutil
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import NewTopic, RecordsToDelete

from podmate.server.backend import eventually
from podmate.server.shared_rebuild import worth_starting
from podmate.settings import SELF
from projections.mongo import store
from projections.rebuild import claims as leases
from projections.rebuild import run
from projections.rebuild.claims import Claims
from projections.rebuild.repair import identity
from projections.rebuild.run import rebuild, share
from schemas.log import Cursor
from schemas.topics import EVENTS
from streams.rules.ledger import Ledger
from tests.support.bench import STORY, Crash, project, signal
from tests.support.commands import Background, refusal, wait_for
from tests.support.given import report, reported

PODS = ("a", "b", "c")


class Spread:
    """A log of three partitions on the bench, with a pod in each. The first is the longest."""

    partitions = len(PODS)

    def __init__(self, bench):
        self.bench, self.ledgers, self.position = bench, {pod: Ledger() for pod in PODS}, 0
        self.claims = Claims(bench.db.client[f"{bench.db.name}-private"])

    def partition_of(self, pod):
        return PODS.index(pod) if pod in PODS else 2

    def read(self, topic, *where):
        return self.bench.read("spread", *where)

    async def begin(self):
        """Returns what the workers make of the log, and leaves the database empty."""
        async with self.bench.kafka.admin() as admin:
            await admin.create_topics([NewTopic(self.bench.name("spread"), len(PODS), 1)])
        for pod in PODS:
            await self.decide(pod, *STORY)
        live = await self.project()
        await self.bench.db.client.drop_database(self.bench.db)
        await self.claims.begin([3, 2, 1])
        return live

    async def decide(self, pod, *bodies):
        for body in bodies:
            self.position += 1
            value, _ = self.ledgers[pod].assume(self.position, signal(body, pod))
            await self.bench.send("spread", self.partition_of(pod), pod, value)

    async def project(self):
        cursors = await store.load_cursors(self.bench.db)
        for n in range(len(PODS)):
            await project(self.bench.db, n, cursors.get(n, Cursor()), [one async for one in self.read(EVENTS, n, 0)])
        return await self.dump()

    async def dump(self):
        return {name: found for name, found in (await self.bench.dump()).items() if found}

    def share(self):
        return asyncio.create_task(share(self.bench.db, self, self.claims))


def test_each_partition_is_done_once_and_all_who_share_report_the_whole(on_bench, monkeypatch):
    async def noting(db, topics, partition):
        taken.append(partition)
        return await repair(db, topics, partition)

    async def test(bench):
        live = await (log := Spread(bench)).begin()
        first, second = await asyncio.gather(log.share(), log.share())
        assert (sorted(taken), first.records, first == second) == ([0, 1, 2], 12, True)
        assert (await log.dump(), await log.claims.is_under_way()) == (live, False)

        strays = [{"_id": "b/x", "pod": "b"}, {"_id": "gone/x", "pod": "gone"}, {"_id": "b/y", "pod": "a"}, {}]
        await bench.db.collisions.insert_many([*strays, {"_id": "note"}, {"pod": 7}])
        await bench.db.interventions.update_one({"pod": "a"}, {"$set": {"pod": "c"}})
        await bench.db.engineer_states.update_one({"pod": "c"}, {"$unset": {"pod": 1}})
        await bench.db.cursors.insert_one({"_id": "9", "log_offset": 1, "head": ""})
        for name in ("graphs", "loops", "graph_nodes", "failures"):
            await bench.db[name].insert_one({"_id": "gone", "pod": "gone", "log_offset": 1})
        await log.claims.begin([1, 2, 3])
        await log.share()
        assert await log.dump() == live

    taken, repair = [], run.repair
    monkeypatch.setattr(run, "repair", noting)
    on_bench(test)


def test_a_dead_holders_partition_is_taken_over_and_a_failing_one_hands_its_own_back(on_bench, monkeypatch):
    async def crash(*_):
        raise Crash

    async def test(bench):
        live = await (log := Spread(bench)).begin()
        with monkeypatch.context() as patch:
            patch.setattr(leases, "LEASE_SECONDS", 1)
            dead = await log.claims.take("")
        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(store, "overrule", crash)
            await log.share()
        await asyncio.wait_for(log.share(), leases.LEASE_SECONDS - 5)
        assert (await log.dump(), await log.claims.renew(dead)) == (live, False)

    on_bench(test)


def test_one_that_an_erasure_overtakes_leaves_nothing_of_what_was_erased(on_bench, monkeypatch):
    async def test(bench):
        async def erasing_first(*arguments):
            monkeypatch.setattr(store, "overrule", overrule)
            async with bench.kafka.admin() as admin:
                await admin.delete_records({TopicPartition(bench.name("spread"), 0): RecordsToDelete(len(STORY))})
            return await overrule(*arguments)

        await (log := Spread(bench)).begin()
        overrule = store.overrule
        monkeypatch.setattr(store, "overrule", erasing_first)
        await run.repair(bench.db, log, 0)
        assert await log.dump() == {}

    on_bench(test)


@pytest.mark.parametrize(
    "paused_at", ["collisions", *(pytest.param(name, marks=pytest.mark.long) for name in ("graphs", "cursors"))]
)
def test_one_that_wakes_after_a_takeover_overwrites_nothing(on_bench, monkeypatch, paused_at):
    async def test(bench):
        async def stalling(db, before, wanted):
            if not asleep.is_set() and any(collection == paused_at for collection, _ in wanted):
                asleep.set()
                await woken.wait()
            return await overrule(db, before, wanted)

        await (log := Spread(bench)).begin()
        await log.project()
        await bench.db[paused_at].update_many({}, {"$set": {"damaged": True}})
        asleep, woken, overrule = asyncio.Event(), asyncio.Event(), store.overrule
        monkeypatch.setattr(store, "overrule", stalling)
        monkeypatch.setattr(run, "RENEW_SECONDS", 600)
        with monkeypatch.context() as patch:
            patch.setattr(leases, "LEASE_SECONDS", 0)
            paused = log.share()
            await asleep.wait()
        await log.decide("a", reported("bob", report(2)))
        await log.share()
        newer = await log.dump()
        woken.set()
        assert (await paused).records == 13
        assert (await log.dump(), newer["collisions"][0]["status"]) == (newer, "settling")

    on_bench(test)


def test_a_holder_keeps_its_lease_while_it_works_and_stops_once_it_has_lost_it(on_bench, monkeypatch):
    async def endless(db, topics, partition):
        tries.append(partition)
        try:
            await asyncio.Event().wait()
        finally:
            tries.append("stopped")

    async def test(bench):
        async def has_tried(count):
            return len(tries) == count

        await (claims := Claims(bench.db)).begin([1])
        sharing = asyncio.create_task(share(bench.db, bench, claims))
        first = (await eventually(lambda: bench.db.rebuild.find_one({"until": {"$exists": True}}), 20))["until"]
        assert await eventually(lambda: bench.db.rebuild.find_one({"until": {"$gt": first}}), 20)
        assert (await claims.take(""), tries) == (None, [0])
        await claims.begin([1])
        assert await eventually(lambda: has_tried(3), 20)
        assert tries == [0, "stopped", 0]
        sharing.cancel()
        await asyncio.wait([sharing])

    tries = []
    monkeypatch.setattr(run, "repair", endless)
    monkeypatch.setattr(run, "RENEW_SECONDS", 0.05)
    on_bench(test)


@pytest.mark.long
@pytest.mark.parametrize("is_shared", [True, False])
def test_partitions_that_were_done_before_a_drop_are_done_again(on_bench, monkeypatch, is_shared):
    async def dropping(db, topics, partition):
        taken.append(partition)
        if len(taken) == 2:
            await db.client.drop_database(db)
        return await repair(db, topics, partition)

    async def test(bench):
        live = await (log := Spread(bench)).begin()
        await (log.share() if is_shared else rebuild(bench.db, log))
        assert (await log.dump(), sorted(taken), bool(await identity(bench.db))) == (live, [0, 0, 1, 2], True)

    taken, repair = [], run.repair
    monkeypatch.setattr(run, "repair", dropping)
    on_bench(test)


@pytest.mark.parametrize(
    ("sizes", "cores", "processes"),
    [([0, 0], 4, 1), ([900] * 12, 4, 1), ([10**6, 0, 0], 4, 1), ([10**6] * 2, 4, 2), ([10**6] * 64, 32, 8)],
)
def test_further_processes_start_only_where_there_is_work_for_them(sizes, cores, processes):
    assert worth_starting(sizes, cores) == processes


@pytest.mark.long
def test_a_killed_command_leaves_no_process_and_one_that_joins_finishes_its_rebuild(server, team, collided):
    wait_for(lambda: team.found("loops", log_offset=team.found("pods")[0]["log_offset"]))
    assert "; " in server.run("rebuild", "--processes", "2").stdout
    assert "No rebuild is under way" in refusal("rebuild", "--join", env=server.env)
    live, claims = server.dump(team.pod), server.mongo.podmate_private.rebuild
    server.db.collisions.delete_many({"pod": team.pod})

    first = Background(team.folder, *SELF, "rebuild", "--processes", "3", env=server.env)
    further = wait_for(lambda: len(found := psutil.Process(first.process.pid).children()) == 2 and found)
    first.stop(posix.SIGKILL)
    wait_for(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in further), 20)
    assert claims.count_documents({"database": None})
    assert server.run("rebuild", "--join").stdout.startswith("Rebuilt ")
    assert server.dump(team.pod) == live
