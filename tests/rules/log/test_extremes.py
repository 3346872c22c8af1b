"""Whatever report can be decoded can be decided, folded and stored, even one that the gateway would refuse today."""

import random
from collections import defaultdict

import bson
import pytest

from projections.folds.records import changes
from schemas.codec import decode, encode
from schemas.domain.work import Report
from schemas.errors import PodmateError
from schemas.events import Record
from tests.support.generated.extremes import extreme_report
from tests.support.given import Given, reported

AS_MONGO = bson.CodecOptions(tz_aware=True)


@pytest.mark.parametrize("seed", range(4))
def test_every_report_is_decided_and_its_documents_can_be_read_back(seed):
    chance, given, stored = random.Random(seed), Given("alice", "bob"), defaultdict(dict)
    for seq in range(1, 60):
        given.seconds += chance.choice([0, 1, 100])
        try:
            report = decode(encode(extreme_report(chance, seq)), Report)
        except PodmateError:
            continue
        given.when(reported(chance.choice(["alice", "bob"]), report))
    for value in given.log:
        for collection, key, apply in changes(decode(value, Record)):
            document = stored[collection, key]
            document |= bson.decode(bson.encode(apply(document) or {}), AS_MONGO)
    assert len(given.log) > 20
    assert any(collection == "collisions" for collection, _ in stored)
