"""A rebuild folds a run of saves at once, and the workers fold them one by one."""

import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from projections.folds import fold, records
from projections.folds.saves import plain_save
from projections.rebuild.fresh import Fresh
from schemas.log import Cursor, WholeRecords
from tests.support.saving import saving
from tests.support.seeds import seeds


def fresh_from(log):
    async def read(topic, partition, start):
        for offset in range(start, len(log)):
            yield offset, log[offset]

    return closing(Fresh(SimpleNamespace(read=read), 0))


@pytest.mark.parametrize(("members", "files"), [(3, 4), (14, 60)])
@pytest.mark.parametrize("seed", seeds(2, 20))
def test_saves_that_were_put_off_give_the_same_documents(seed, members, files):
    whole, log, documents, reader, plain = saving(seed, members, files, 600), [], {}, WholeRecords(Cursor()), 0
    with fresh_from(log) as fresh:
        for offset, value in enumerate(whole):
            log.append(value)
            fold.apply(documents, offset, record := reader.advance(offset, value)[1])
            plain += plain_save(record) is not None
            if offset % 97 == seed or value is whole[-1]:
                asyncio.run(fresh.catch_up())
                assert {key: fresh.documents.get(key) for key in documents} == documents
        assert sum(len(ids) for name in fold.FOLDED for ids in fresh.documents.ids(name, 500)) == len(documents)
        assert (fresh.failed, plain > len(whole) / 3) == ({}, True)


def test_a_save_that_cannot_be_folded_is_noted_and_stops_nothing(monkeypatch):
    def failing(event, file, at, since):
        return 1 / 0 if since != at else observed(event, file, at, since)

    observed, log = records.observed, saving(0, 3, 4, 100)
    monkeypatch.setattr(records, "observed", failing)
    with fresh_from(log) as fresh:
        asyncio.run(fresh.catch_up())
        assert isinstance(fresh.failed["pod"][1], ZeroDivisionError)
        assert fresh.documents.get(("pods", "pod"))["log_offset"] == len(log) - 1
