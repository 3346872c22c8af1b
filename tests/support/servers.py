"""A real server for the tests: `podmate up`, on containers where Docker answers and on its own servers otherwise."""

import asyncio
import os
import secrets
import signal
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from threading import Thread

import httpx
from pymongo import MongoClient

from connectors.gateway.links import Links
from podmate import settings
from podmate.cli.operator.pods import invite_url
from podmate.server.backend import connect
from podmate.server.processes import is_alive
from podmate.settings import SELF
from schemas.signals import Configured
from streams.kafka.client import Kafka
from tests.support.commands import Background, json_lines, podmate, wait_for

PARTITIONS = 4


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=3).ping()
    except docker.errors.DockerException:
        return False


@contextmanager
def containers():
    """The environment that points Podmate at them. Confluent Platform 8.0 is Kafka 4.0."""
    from testcontainers.community.kafka import KafkaContainer
    from testcontainers.community.mongodb import MongoDbContainer

    with ExitStack() as stack:
        broker = KafkaContainer("confluentinc/cp-kafka:8.0.0").with_kraft()
        kafka = stack.enter_context(broker.with_env("KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS", "5000"))
        mongo = stack.enter_context(MongoDbContainer("mongo:7.0"))
        yield {"PODMATE_KAFKA": kafka.get_bootstrap_server(), "PODMATE_MONGO": mongo.get_connection_url()}


def run_apart(job):
    """In a thread, since Playwright keeps an event loop running in this one. Nothing waits for that loop to close."""
    done = Future()

    async def run():
        try:
            done.set_result(await job)
        except BaseException as error:
            done.set_exception(error)

    Thread(target=asyncio.run, args=[run()], daemon=True).start()
    return done.result()


class Server:
    def __init__(self, folder, env=None):
        self.folder, self.data, self.up = folder, folder / "data", None
        self.env = {"PODMATE_DATA": str(self.data), "PODMATE_PARTITIONS": str(PARTITIONS)} | (env or {})

    def start(self, *options):
        self.up = Background(self.folder, *SELF, "up", *(options or ("--port", "0")), env=self.env)
        # The first run on a machine downloads the servers.
        wait_for(lambda: "\nready " in self.up.out or self.up.process.poll() is not None, seconds=900)
        assert self.up.process.poll() is None, self.up.err
        running = settings.running(self.data)
        self.url, self.addresses = running.url, running.servers
        self.mongo = MongoClient(running.servers.mongo, tz_aware=True)
        self.db = self.mongo.podmate
        return self

    def stop(self, number=signal.SIGINT):
        if hasattr(self, "mongo"):
            self.mongo.close()
        return self.up.stop(number)

    def processes(self):
        return settings.running(self.data).processes

    def signal(self, name, number):
        process = self.processes()[name]
        assert is_alive(process)
        os.kill(process.pid, number)
        return process

    def run(self, *arguments, **options):
        return podmate(*arguments, env=self.env, **options)

    def with_kafka(self, job):
        async def connected():
            async with Kafka.connect(self.addresses.kafka, self.addresses.kafka_login, PARTITIONS) as kafka:
                return await job(kafka)

        return run_apart(connected())

    def messages(self, topic, pod):
        """Every message in the pod's partition, whichever pod it is of."""

        async def read(kafka):
            return [value async for _, value in kafka.read(topic, kafka.partition_of(pod), 0)]

        return self.with_kafka(read)

    def records(self, topic, pod):
        values = (value for value in self.messages(topic, pod) if f'"pod":"{pod}"'.encode() in value)
        return json_lines("".join(value.decode() + "\n" for value in values))

    def dump(self, pod):
        names = sorted(set(self.db.list_collection_names()) - {"cursors"})
        found = {name: list(self.db[name].find({"pod": pod}, sort=[("_id", 1)])) for name in names}
        # That collection is there only if some pod on this server has had one.
        return {name: documents for name, documents in found.items() if documents or name != "failures"}


class Team:
    """A new pod on a server."""

    def __init__(self, server, folder):
        self.server, self.folder, self.pod, self.running = server, folder, f"pod-{secrets.token_hex(4)}", []

    def invite(self, name):
        """As `podmate invite` does, but in this process, which spares a second of imports."""

        async def invited():
            async with connect(self.server.addresses) as backend:
                return await invite_url(backend, self.pod, name)

        return run_apart(invited())

    def join(self, name, repo):
        member = Member(self, name, repo)
        member.run("join", self.invite(name))
        return member

    def api(self, name):
        """An HTTP client with a member's token."""
        joining = {"invite": self.invite(name).partition("#")[2], "device_name": "test"}
        token = httpx.post(f"{self.server.url}/v1/join", json=joining, trust_env=False).json()["token"]
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=self.server.url, headers=headers, timeout=30, trust_env=False)

    def apart(self):
        """A test's steps follow each other faster than anyone's work, and must not be taken for one cause."""
        self.server.with_kafka(lambda kafka: kafka.signal(self.pod, Configured(together_seconds=0)))

    def found(self, collection, **where):
        return list(self.server.db[collection].find({"pod": self.pod, **where}, sort=[("log_offset", 1)]))

    def close(self):
        for process in self.running:
            process.stop()


class Member:
    def __init__(self, team, name, repo):
        self.team, self.name, self.repo = team, name, repo
        self.home = team.folder / f"home-{name}"
        self.options = {"cwd": repo.root, "env": {"PODMATE_HOME": str(self.home)}}

    @property
    def token(self):
        return next(Links(self.home).all()).membership.token

    def run(self, *arguments, **options):
        return podmate(*arguments, **self.options | options)

    def start(self, *arguments):
        self.team.running.append(Background(self.team.folder, *SELF, *arguments, **self.options))
        return self.team.running[-1]

    def watch(self, *options):
        sidecar = self.start("watch", *(options or ("--json", "--no-notify")))
        wait_for(lambda: "Watching" in sidecar.err)
        return sidecar

    def status(self):
        return json_lines(self.run("status", "--json").stdout)[0]

    def wait_until_seen(self, path, lines):
        wait_for(lambda: self.team.found("observations", member=self.name, path=path, lines=lines, current=True))
