"""How many copies the topics get, and what is said of topics that were made otherwise."""

import asyncio
from types import SimpleNamespace

import pytest
from aiokafka.errors import InvalidReplicationFactorError

from schemas.errors import PodmateError
from schemas.topics import CONFIGS, EVENTS, SIGNALS
from streams.kafka.topics import ensure_topics, weaknesses

LAX = {"min.insync.replicas": "1", "unclean.leader.election.enable": "true"}


class Admin:
    """As Kafka does, it lists only the brokers that are `live`, but places replicas on all that are `registered`."""

    def __init__(self, live, registered, own_copies):
        self.live, self.registered, self.topics = live, registered, {}
        self.broker = LAX | ({"offsets.topic.replication.factor": str(own_copies)} if own_copies else {})

    async def list_topics(self):
        return [*self.topics]

    async def describe_cluster(self):
        return {"brokers": [{"node_id": number} for number in range(self.live)]}

    async def describe_topics(self, names):
        replicas = {name: [*range(self.topics[name].replication_factor)] for name in names}
        return [{"topic": name, "partitions": [{"replicas": replicas[name]}]} for name in names]

    async def describe_configs(self, resources):
        topic = self.topics.get(resources[0].name)
        settings = LAX | topic.topic_configs if topic else self.broker
        return [SimpleNamespace(resources=[(0, [*settings.items()])])]

    async def create_topics(self, new, validate_only):
        code = InvalidReplicationFactorError.errno * (new[0].replication_factor > self.registered)
        self.topics |= {topic.name: topic for topic in new if not code}
        return SimpleNamespace(topic_errors=[(topic.name, code) for topic in new])


def created(*cluster):
    asyncio.run(ensure_topics(admin := Admin(*cluster), 1))
    return admin


@pytest.mark.parametrize(
    ("cluster", "wanted"),
    [
        ((1, 1, 1), (1, None, None)),
        ((2, 2, 2), (2, None, "false")),
        ((5, 5, 3), (3, "2", "false")),
        pytest.param((2, 3, 3), (3, "2", "false"), id="one is away"),
        pytest.param((1, 1, None), (1, None, None), id="it will not say"),
    ],
)
def test_topics_get_the_copies_that_the_whole_cluster_can_keep(cluster, wanted):
    admin = created(*cluster)
    made = [(topic.replication_factor, *map(topic.topic_configs.get, LAX)) for topic in admin.topics.values()]
    assert made == [wanted] * len(CONFIGS)
    assert asyncio.run(weaknesses(admin)) == {}


def test_no_topic_is_made_before_enough_brokers_have_ever_started():
    with pytest.raises(PodmateError, match=r"cannot keep 3 replicas .* start all its brokers"):
        created(1, 1, 3)


def test_existing_topics_that_could_lose_records_are_named():
    admin = created(3, 3, 3)
    admin.topics[EVENTS].topic_configs = {}
    admin.topics[SIGNALS].replication_factor = 2
    assert asyncio.run(weaknesses(admin)) == {
        "3 replicas": [SIGNALS],
        "min.insync.replicas=2": [EVENTS],
        "unclean.leader.election.enable=false": [EVENTS],
    }
