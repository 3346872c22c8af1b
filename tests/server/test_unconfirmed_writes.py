"""A lone mongod cannot fail to reach a majority, so its answer is made up here, as pymongo reports it."""

import asyncio
from types import SimpleNamespace

import pytest
from pymongo.errors import BulkWriteError

from projections.folds.fold import POSITION
from projections.mongo import store


def save(concern_errors):
    async def bulk_write(*_, **__):
        refused = [{"index": 0, "code": store.DUPLICATE_KEY}]
        raise BulkWriteError({"writeErrors": refused, "writeConcernErrors": concern_errors})

    documents = {("pods", name): {"_id": name, POSITION: 1} for name in "ab"}
    return asyncio.run(store.save({"pods": SimpleNamespace(bulk_write=bulk_write)}, {}, documents))


def test_a_refused_document_does_not_hide_that_the_others_reached_no_majority():
    assert save([]) == {("pods", "a")}
    with pytest.raises(BulkWriteError):
        save([{"code": 189, "errmsg": "Primary stepped down while waiting for replication"}])
