"""Kafka and MongoDB for a data folder: its own, apart from those that someone else runs."""

import shlex
from pathlib import Path

from podmate import settings
from podmate.server.local import credentials, kafka_node, mongod
from podmate.server.local.supervisor import Child
from podmate.settings import Servers
from podmate.terminal import say
from schemas.topics import INTERVENTIONS


def prepare(data: Path, kafka: str | None = None, mongo: str | None = None) -> tuple[list[Child], Servers]:
    """The processes to start, for whichever has no address yet, and how to reach both."""
    children = []
    login = None
    if kafka is None:
        child, kafka = kafka_node.prepare(data)
        children.append(child)
        login = credentials.SERVER, credentials.passwords(data).server
    if mongo is None:
        child, mongo = mongod.prepare(data)
        children.append(child)
    return children, Servers(kafka, mongo, login)


def print_addresses(data: Path, addresses: Servers) -> None:
    """Lines to paste. They name the read-only account's files, since this output often ends up in a log."""

    def login(name: str) -> str:
        return shlex.quote(str(data / credentials.FOLDER / name))

    own_login = f" -F {login(credentials.KAFKA_READER)}" if addresses.kafka_login else ""
    say(f"Kafka    kcat -b {addresses.kafka} -C -t {INTERVENTIONS}{own_login}")
    if settings.external()[1]:
        say('MongoDB  mongosh "$PODMATE_MONGO"')
    else:
        address = f"mongodb://{addresses.mongo.rpartition('@')[2]}/podmate"
        say(f"MongoDB  mongosh {address} --shell {login(credentials.MONGO_READER)}")
