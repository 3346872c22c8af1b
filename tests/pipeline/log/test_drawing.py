"""A worker builds on what it drew last. Its views are always those that a fresh drawing gives."""

import pytest

from projections.folds.fold import document_id
from projections.mongo.batches import fold_together
from projections.queries import window
from projections.worker import drawing, partition
from projections.worker.partition import Partition, move_on
from schemas.log import Cursor
from tests.support.given import Given, edit
from tests.support.saving import saving


class Worker:
    """Takes one record at a time, and says whether it had to draw."""

    def __init__(self, db):
        self.db, self.place = db, Partition.at(0, Cursor())

    async def take(self, offset, value):
        await fold_together(self.db, self.place.read([(offset, value)]))
        if self.place.is_steady("pod"):
            await move_on(self.db, [(self.place, "pod")])
        if has_drawn := bool(self.place.undrawn):
            await self.place.draw(self.db, "pod")
        return has_drawn

    async def saves(self, given, member, *files):
        given.seconds += 1
        given.reports(member, *files)
        new = [*enumerate(given.log)][self.place.log.cursor.offset :]
        return [await self.take(*message) for message in new][-1]


async def assert_fresh(db, offset):
    fresh = await drawing.derive(db, "pod", offset)
    assert {view: await db[view].find_one() for view in drawing.VIEWS} == fresh
    for collection, part in drawing.MIRRORS.items():
        mirrored = {one.pop("_id"): one async for one in db[collection].find({}, {"pod": 0})}
        assert mirrored == {document_id("pod", one["id"]): one for one in fresh["graphs"][part]}


@pytest.mark.parametrize(
    ("seed", "members", "files", "length", "most_files"),
    [
        (0, 3, 4, 50, 400),
        pytest.param(1, 8, 10**6, 300, 400, marks=pytest.mark.long, id="no collisions"),
        pytest.param(2, 4, 12, 300, 5, marks=pytest.mark.long, id="more files than are drawn"),
        pytest.param(3, 12, 40, 400, 400, marks=pytest.mark.long, id="a large pod"),
    ],
)
def test_the_views_are_as_if_drawn_afresh_after_every_record(
    on_bench, monkeypatch, seed, members, files, length, most_files
):
    async def test(bench):
        worker, drawn = Worker(bench.db), []
        for offset, value in enumerate(saving(seed, members, files, length)):
            drawn.append(await worker.take(offset, value))
            await assert_fresh(bench.db, offset)
        assert drawn.count(False) > length / 20

    monkeypatch.setattr(window, "MAX_FILES", most_files)
    on_bench(test)


def test_a_save_is_drawn_only_if_it_changes_the_graph_or_that_is_not_as_it_was_left(on_bench, monkeypatch):
    async def test(bench):
        given, worker, db = Given("alice"), Worker(bench.db), bench.db
        assert await worker.saves(given, "alice", edit(1, 1))
        assert not await worker.saves(given, "alice", edit(1, 2))
        assert await worker.saves(given, "alice", edit(1, 2), edit(1, 1, "new.py"))
        # With nothing at risk, the graph picks out the file that each member saved last.
        assert await worker.saves(given, "alice", edit(1, 3), edit(1, 1, "new.py"))
        assert not await worker.saves(given, "alice", edit(1, 4), edit(1, 1, "new.py"))

        await db.graphs.delete_many({})
        assert await worker.saves(given, "alice", edit(1, 5), edit(1, 1, "new.py"))
        await assert_fresh(db, len(given.log) - 1)

        await db.graph_nodes.delete_many({})
        monkeypatch.setattr(partition, "TRUSTED_SECONDS", 0)
        worker.place.forget_old_drawings()
        assert await worker.saves(given, "alice", edit(1, 6), edit(1, 1, "new.py"))
        await assert_fresh(db, len(given.log) - 1)

    on_bench(test)


def test_a_paused_worker_that_builds_on_its_last_drawing_overwrites_nothing(on_bench):
    async def test(bench):
        given, paused, other = Given("alice"), Worker(bench.db), Worker(bench.db)
        await paused.saves(given, "alice", edit(1, 1))
        given.reports("alice", edit(1, 2))
        given.reports("alice", edit(1, 2), edit(1, 1, "new.py"))
        await other.saves(given, "alice", edit(1, 1, "last.py"))
        newer = await bench.dump()
        for offset in (2, 3):
            await paused.take(offset, given.log[offset])
            assert await bench.dump() == newer

    on_bench(test)


def test_a_file_that_a_dead_worker_stored_without_its_workspace_is_drawn_again(on_bench):
    async def test(bench):
        given, worker = Given("alice"), Worker(bench.db)
        await Worker(bench.db).saves(given, "alice", edit(1, 1))
        behind = await bench.db.engineer_states.find_one()
        given.reports("alice", edit(1, 1), edit(1, 1, "new.py"))
        await fold_together(bench.db, Partition.at(0, Cursor()).read(enumerate(given.log)))
        await bench.db.engineer_states.replace_one({}, behind)
        await bench.db.graphs.delete_many({})
        assert [await worker.take(*message) for message in enumerate(given.log)] == [True] * 3
        await assert_fresh(bench.db, 2)

    on_bench(test)
