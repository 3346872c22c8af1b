"""Only a lone broker on this machine may be asked less often who leads."""

import pytest

from streams.kafka.brokers import is_alone_here


@pytest.mark.parametrize("brokers", [[], ["kafka:9092"], ["127.0.0.10:9092"], ["127.0.0.1:9092", "127.0.0.1:9093"]])
def test_any_other_kafka_may_change_its_leader(brokers):
    assert is_alone_here(["127.0.0.1:9092"])
    assert not is_alone_here(brokers)
