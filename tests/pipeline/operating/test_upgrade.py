"""A data folder that the first release made, which had no passwords, under today's `podmate up`."""

import asyncio
import io
import json
import os
import shlex
import subprocess
import tarfile
from pathlib import Path

import psutil
import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, RecordsToDelete
from pymongo import MongoClient
from pymongo.errors import OperationFailure

from schemas.topics import DELIVER_GROUP, EVENTS, INTERVENTIONS, SIGNALS
from tests.released.test_released import holds
from tests.support.commands import json_lines, podmate, wait_for
from tests.support.servers import Member, Server, Team

RELEASED = "7166e7072bb1d720e03a156312cbdddcab45e5c7"


@pytest.fixture
def released(tmp_path):
    """The environment in which `podmate` is that release."""
    done = subprocess.run(["git", "archive", RELEASED], cwd=Path(__file__).parents[3], capture_output=True)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the whole history: run `git fetch --unshallow`")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return {"PYTHONPATH": str(tmp_path / "released")}


@pytest.fixture
def own(tmp_path):
    server = Server(tmp_path / "a folder with spaces", {"PODMATE_PARTITIONS": "1", "PODMATE_MODEL": "none"})
    server.data.mkdir(parents=True)
    yield server
    if server.up:
        server.stop()


def test_a_released_folder_opens_whole_and_is_closed_to_other_accounts(own, released, origin, tmp_path):
    team, today = Team(own, tmp_path), own.env
    own.data.chmod(0o755)
    (own.data / "notes.txt").touch(0o644)
    own.env = today | released
    own.start()
    alice, bob = (Member(team, name, repo) for name, repo in zip(("alice", "bob"), origin.pair(), strict=True))
    for member in (alice, bob):
        as_released = {"env": member.options["env"] | released}
        member.run("join", own.run("invite", team.pod, member.name).stdout.strip(), **as_released)
        member.repo.line(10, member.name)
        member.run("watch", "--once", **as_released)
    (card,) = wait_for(lambda: team.found("interventions"))
    wait_for(lambda: own.records(INTERVENTIONS, team.pod))
    (tmp_path / "recording").write_text(own.run("export", team.pod).stdout)
    log, keys = own.messages(EVENTS, team.pod), list(own.mongo.podmate_private["keys"].find())
    assert "@" not in own.addresses.mongo and open_to_others(own.data / "logs")
    own.stop()

    own.env = today
    own.start("--port", own.url.rpartition(":")[2])
    assert own.messages(EVENTS, team.pod)[: len(log)] == log
    assert list(own.mongo.podmate_private["keys"].find()) == keys
    assert holds(team.found("interventions"), [card])
    assert [one["path"] for one in alice.status()["collisions"]] == ["app.txt"]
    played = podmate("replay", tmp_path / "recording", "--speed=0", "--json", env=today).stdout
    assert [one["path"] for one in json_lines(played)] == ["app.txt"]

    assert open_to_others(own.data) == [own.data / "notes.txt"]
    printed = {words[0]: words[1:] for line in own.up.out.splitlines() if (words := shlex.split(line))}
    assert printed["Kafka"][:-1] == ["kcat", "-b", own.addresses.kafka, "-C", "-t", INTERVENTIONS, "-F"]
    check_mongo(printed["MongoDB"][1], Path(printed["MongoDB"][-1]).read_text().split('"')[1], team.pod)
    reader = dict(line.split("=", 1) for line in Path(printed["Kafka"][-1]).read_text().splitlines())
    asyncio.run(check_kafka(reader, f"127.0.0.1:{(own.data / 'kafka/controller-port').read_text()}"))
    shown = [own.up.out, own.up.err, *(path.read_text() for path in (own.data / "logs").iterdir())]
    shown += (" ".join(psutil.Process(one.pid).cmdline()) for one in own.processes().values())
    passwords = json.loads((own.data / "credentials/passwords.json").read_text()).values()
    assert not [text for text in shown if any(password in text for password in passwords)]


def open_to_others(folder):
    def mode(path):
        try:
            return path.stat().st_mode
        except FileNotFoundError:
            return 0

    return [path for path in (folder, *folder.rglob("*")) if mode(path) & 0o077]


def check_mongo(address, readers_address, pod):
    with MongoClient(address) as stranger, MongoClient(readers_address) as reader:
        assert reader.podmate.pods.find_one({"_id": pod})
        for refused in (
            stranger.podmate.pods.find_one,
            stranger.podmate_private["keys"].find_one,
            lambda: stranger.admin.command("createUser", "first", pwd="comer", roles=["root"]),
            reader.podmate_private["keys"].find_one,
            lambda: reader.podmate.pods.delete_many({}),
        ):
            with pytest.raises(OperationFailure, check=lambda error: error.code == 13):
                refused()


async def check_kafka(settings, controller):
    reader = {
        "bootstrap_servers": settings["bootstrap.servers"],
        "security_protocol": settings["security.protocol"],
        "sasl_plain_username": settings["sasl.username"],
        "sasl_plain_password": settings["sasl.password"],
    }
    async with AIOKafkaConsumer(INTERVENTIONS, group_id="mine", auto_offset_reset="earliest", **reader) as consumer:
        assert json.loads((await consumer.getone()).value)["path"] == "app.txt"
    async with AIOKafkaProducer(**reader) as producer:
        with pytest.raises(errors.TopicAuthorizationFailedError):
            await producer.send_and_wait(SIGNALS, b"{}")
    admin = AIOKafkaAdminClient(**reader)
    await admin.start()
    with pytest.raises(errors.TopicAuthorizationFailedError):
        await admin.delete_records({TopicPartition(EVENTS, 0): RecordsToDelete(1)})
    with pytest.raises(errors.GroupAuthorizationFailedError):
        await admin.find_coordinator(DELIVER_GROUP)
    await admin.close()

    # Kafka's DescribeAcls, which both listeners serve: version 1, no client id, and a filter that matches anything.
    request = bytes.fromhex("001d 0001 00000001 ffff 01 ffff 01 ffff ffff 01 01")
    for address in (settings["bootstrap.servers"], controller):
        answers, asking = await asyncio.open_connection(*address.split(":"))
        asking.write(len(request).to_bytes(4) + request)
        assert await answers.read(1) == b""
        asking.close()
