"""`podmate erase`, on a server of its own with one partition, so that every pod shares it."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from aiokafka.record import MemoryRecords

from podmate.server.backend import connect
from podmate.server.erasure import copying, lease, run
from podmate.server.local.stack import stores_alone
from schemas import signals
from schemas.codec import plain
from schemas.errors import PodmateError
from schemas.topics import CONFIGS, DELIVER_GROUP, INTERVENTIONS
from tests.support.commands import podmate, refusal, wait_for
from tests.support.given import edit, report, reported
from tests.support.servers import Server, Team

GONE = "zebedee"


@pytest.fixture
def own(tmp_path):
    server = Server(tmp_path, {"PODMATE_PARTITIONS": "1", "PODMATE_MODEL": "none"})
    yield server.start()
    server.stop()


def collide(team, path, *apis, seq=1):
    for number, api in enumerate(apis):
        api.post("/v1/reports", json=plain(report(seq, edit(1, number, path)))).raise_for_status()
    return wait_for(lambda: team.found("interventions", path=path))[0]["id"]


def everything(server, pod):
    private = server.mongo.podmate_private
    documents = [list(db[name].find()) for db in (server.db, private) for name in db.list_collection_names()]
    return str(documents).encode() + b"".join(value for topic in CONFIGS for value in server.messages(topic, pod))


def on_disk(server):
    """Every file's bytes, and the segments' messages unpacked."""
    found = []
    for path in (path for folder in ("kafka", "snapshots") for path in (server.data / folder).rglob("*")):
        with suppress(IsADirectoryError, FileNotFoundError):
            found.append(path.read_bytes())
            batches = MemoryRecords(found[-1] if ".log" in path.suffixes and "podmate." in path.parent.name else b"")
            while batches.has_next():
                found += (message.value or b"" for message in batches.next_batch())
    return b"".join(found)


async def delivered_all(kafka):
    return (await kafka.committed(DELIVER_GROUP, INTERVENTIONS)).get(0) == await kafka.end(INTERVENTIONS, 0)


async def delivers_nothing_again(servers):
    async with connect(servers) as backend:
        return await delivered_all(backend.kafka)


def without_places(dump):
    """Offsets change, and the graph lists its nodes by them."""
    names = ("engineer_states", "observations", "collisions", "interventions", "outcomes", "lessons", "tasks")
    return {name: [one | {"log_offset": None} for one in dump.get(name, ())] for name in names}


@pytest.mark.timeout(900)
@pytest.mark.long
def test_a_pod_and_a_member_are_gone_for_good_and_the_rest_goes_on(own, tmp_path, monkeypatch):
    doomed, abandoned, team, other = (Team(own, tmp_path) for _ in range(4))
    abandoned.invite("alice")
    collide(doomed, "doomed.py", doomed.api("alice"), doomed.api("bob"))
    alice, bob, leaver = map(team.api, ("alice", "bob", GONE))
    card = collide(team, "a.py", alice, bob)
    alice.post(f"/v1/interventions/{card}/outcome", json={"answer": "accepted", "owner": GONE}).raise_for_status()
    leaver.post("/v1/reports", json=plain(report(1, edit(1, "z", "a.py"), edit(1, "z", f"{GONE}.py"))))
    leaver.post("/v1/observations", json={"observation": {"mode": "editing", "file": f"{GONE} things"}})
    leaver.post("/v1/observations", json={"observation": {"mode": "research", "topic": "Tax"}, "origin": "agent"})
    bob.post("/v1/mutes", json={"scope": {"kind": "teammate", "value": GONE}}).raise_for_status()
    for api in (leaver, alice):
        api.post("/v1/tasks/start", json={"title": "Round the tax on invoices"}).raise_for_status()
    hers, his = other.api("alice"), other.api("bob")
    collide(other, "b.py", hers, his)
    wait_for(lambda: own.records(INTERVENTIONS, other.pod))
    wait_for(lambda: own.with_kafka(delivered_all))
    before, port = without_places(own.dump(other.pod)), own.url.rpartition(":")[2]
    assert "already running" in refusal("erase", doomed.pod, env=own.env)
    shelved = {"_id": 0, "edition": "old", "offset": 1, "packed": f"{doomed.pod} {GONE}".encode()}
    own.mongo.podmate_private.snapshots.insert_one(shelved)
    # Kafka then remembers the deliver stage as a member of its group.
    own.signal("up", signal.SIGSTOP)
    for name in ("kafka", "project"):
        own.signal(name, signal.SIGKILL)
    own.stop(signal.SIGKILL)
    # Only the compressed topics hold this.
    assert f"{GONE} things".encode() in on_disk(own)
    own.run("erase", team.pod, GONE)
    assert GONE.encode() not in on_disk(own)

    def cut_short(*_):
        raise InterruptedError

    async def interrupted(servers, pod):
        async with connect(servers) as backend:
            with pytest.raises(InterruptedError):
                await run.erase(backend, pod, None, own.data)

    async def send_more(servers):
        async with connect(servers) as backend:
            # Acknowledged, and still to be decided.
            await backend.kafka.signal(
                other.pod, reported("alice", report(2, edit(1, 0, "b.py"), edit(9, 0, "late.py")))
            )
            await backend.kafka.signal(doomed.pod, signals.Invited("carol"))

    (own.data / "snapshots").mkdir(exist_ok=True)
    (own.data / "snapshots/0-old.json").write_text(doomed.pod)
    monkeypatch.setattr(copying.Copier, "cursor_for", cut_short)
    with stores_alone(own.data) as servers:
        asyncio.run(send_more(servers))
        asyncio.run(interrupted(servers, doomed.pod))
        external = own.env | servers.environment()
        for command in (("rebuild",), ("erase", other.pod)):
            assert f"running `podmate erase {doomed.pod}` again" in refusal(*command, env=external)
        assert f"run `podmate erase {doomed.pod}` again" in own.run("doctor", code=1, cwd=tmp_path).stdout
        podmate("erase", doomed.pod, env=external)
        assert asyncio.run(delivers_nothing_again(servers))
        assert "no member called nobody" in refusal("erase", team.pod, "nobody", env=external)
        asyncio.run(interrupted(servers, abandoned.pod))

    own.start("--port", port)
    assert f"Finishing `podmate erase {abandoned.pod}`" in own.up.err
    assert not (own.data / run.UNFINISHED).exists()

    def named_in(stored):
        return [word for word in (doomed.pod, abandoned.pod, GONE, team.pod) if word.encode() in stored]

    wait_for(lambda: named_in(on_disk(own)) == [team.pod])
    wait_for(lambda: other.found("observations", path="late.py"))
    after = without_places(own.dump(other.pod))
    assert [after[name] for name in ("collisions", "interventions")] == [before["collisions"], before["interventions"]]
    assert leaver.get("/v1/status").status_code == 401
    status = alice.get("/v1/status").json()
    assert (status["members"], [one["path"] for one in status["collisions"]]) == (["alice", "bob"], ["a.py"])
    assert alice.post("/v1/tasks/check", json={"title": "Round the tax"}).status_code == 200

    collide(other, "c.py", hers, his, seq=3)
    wait_for(lambda: len(own.records(INTERVENTIONS, other.pod)) > 1)
    assert [one["path"] for one in own.records(INTERVENTIONS, other.pod)] == ["b.py", "c.py"]
    assert "; 0 differed" in own.run("rebuild").stdout
    own.mongo.drop_database("podmate")
    wait_for(lambda: other.found("interventions", path="c.py"))
    assert named_in(everything(own, team.pod)) == [team.pod]


def test_a_second_erasure_is_refused_while_the_first_lives_and_takes_over_from_a_dead_one(server, monkeypatch):
    monkeypatch.setattr(lease, "eventually", lambda look, seconds: look())

    async def check():
        async with connect(server.addresses) as backend:
            private = backend.db.client["test-leases"]
            async with lease.lease(private):
                first = await private.leases.find_one()
                with pytest.raises(PodmateError, match="Another `podmate erase` is running"):
                    async with lease.lease(private):
                        pass
            await private.leases.insert_one(first | {"at": first["at"] - lease.GONE_AFTER})
            async with lease.lease(private):
                assert (await private.leases.find_one())["holder"] != first["holder"]

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, check()).result()
