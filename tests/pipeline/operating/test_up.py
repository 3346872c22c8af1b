"""`podmate up` with its own Kafka and Mongo, from start to finish."""

import signal
import socket
import subprocess

import httpx
import psutil
import pytest

from podmate.server.processes import is_alive
from schemas.codec import encode
from schemas.topics import EVENTS, INTERVENTIONS
from tests.support.commands import refusal, wait_for
from tests.support.given import edit, report
from tests.support.servers import Server, Team


@pytest.fixture
def own(tmp_path):
    server = Server(tmp_path / "a folder with spaces")
    server.folder.mkdir()
    server.team = Team(server, tmp_path)
    yield server
    server.team.close()
    if server.up:
        server.stop()


@pytest.fixture
def filler(own):
    """A file on a small disk, which the data folder is on too."""
    own.data.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "small", own.data], capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    yield own.data / "filler"
    subprocess.run(["umount", "--lazy", own.data], check=True)


def fill(path):
    with pytest.raises(OSError, match="No space"), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**20))


def gone(processes):
    return not any(
        is_alive(one) and psutil.Process(one.pid).status() != psutil.STATUS_ZOMBIE for one in processes.values()
    )


@pytest.mark.timeout(1200)
def test_it_stays_on_loopback_stops_cleanly_and_keeps_its_data(own, origin):
    team, processes = own.start().team, own.processes()
    assert f"kcat -b {own.addresses.kafka} " in own.up.out
    assert f"mongosh mongodb://127.0.0.1:{own.mongo.address[1]}/podmate " in own.up.out
    sockets = [one for process in processes.values() for one in psutil.Process(process.pid).net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert "already running" in refusal("up", "--port", "0", env=own.env)
    alice, bob = (team.join(name, repo) for name, repo in zip(("alice", "bob"), origin.pair(), strict=True))
    hers, his = alice.watch(), bob.watch()
    alice.repo.line(10, "hers"), bob.repo.line(10, "his")
    wait_for(his.lines)

    assert own.stop() == 0
    assert gone(processes)
    assert "podmate up" in refusal("status", **alice.options)
    assert "podmate up" in refusal("tail", **alice.options)
    assert "podmate up" in refusal("export", team.pod, env=own.env)

    # Offline, a sidecar keeps only its latest state.
    alice.repo.write("passing", "hers").write("new", "hers")
    wait_for(lambda: "Your latest work is kept" in hers.err)
    bob.repo.write("passing", "his")
    wait_for(lambda: "Your latest work is kept" in his.err)
    bob.repo.remove("passing").write("new", "his")
    own.start("--port", own.url.rpartition(":")[2])
    wait_for(lambda: len(hers.lines()) == len(his.lines()) == 2)
    wait_for(lambda: len(own.records(INTERVENTIONS, team.pod)) > 1)
    assert [card["path"] for card in own.records(INTERVENTIONS, team.pod)] == ["app.txt", "new"]


@pytest.mark.timeout(1200)
@pytest.mark.long
def test_it_restarts_dead_servers_and_acknowledges_nothing_without_kafka(own, origin):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    team = own.start("--host", "localhost", "--port", str(port), "--public-url", f"http://localhost:{port}/").team
    assert team.invite("carol").startswith(f"http://localhost:{port}/join#")
    alice, bob = (team.join(name, repo) for name, repo in zip(("alice", "bob"), origin.pair(), strict=True))
    api, hers = team.api("carol"), alice.watch()
    bob.watch(), alice.repo.line(10, "hers")
    alice.wait_until_seen("app.txt", [[10, 10]])

    own.signal("kafka", signal.SIGSTOP)
    assert api.post("/v1/reports", content=encode(report(1))).status_code == 503
    bob.repo.line(10, "his")
    for name in ("kafka", "mongo", "gateway"):
        own.signal(name, signal.SIGKILL)
    wait_for(hers.lines, seconds=180)
    assert len(wait_for(lambda: team.found("interventions"))) == 1
    assert httpx.get(f"{own.url}/healthz", trust_env=False).status_code == 200

    # Even after a kill -9, the next start clears away whatever was left.
    processes = own.processes()
    own.stop(signal.SIGKILL)
    assert "podmate up" in refusal("invite", team.pod, "dana", env=own.env)
    own.start()
    assert gone(processes)
    assert len(team.found("interventions")) == 1
    assert own.stop(signal.SIGTERM) == 0


@pytest.mark.timeout(1200)
@pytest.mark.long
def test_it_names_a_full_disk_answers_503_and_carries_on_when_there_is_room(own, filler):
    own.env |= {"PODMATE_PARTITIONS": "1", "PODMATE_MODEL": "none"}
    said = f"The disk of {own.data} is full"
    fill(filler)
    assert said in refusal("up", "--port", "0", env=own.env)
    filler.unlink()
    api = own.start().team.api("alice")

    def send(seq, path):
        return api.post("/v1/reports", content=encode(report(seq, edit(1, "hers", path))))

    assert send(1, "before.py").status_code == 202
    kafka = {"kafka": own.processes()["kafka"]}
    fill(filler)
    wait_for(lambda: said in own.up.err and gone(kafka))
    refused = send(2, "during.py")
    assert (refused.status_code, "disk is full" in refused.text) == (503, True)
    assert said in refusal("export", own.team.pod, env=own.env)
    filler.unlink()
    wait_for(lambda: send(3, "after.py").status_code == 202, seconds=180)
    wait_for(lambda: own.team.found("observations", path="after.py"), seconds=180)
    assert "before.py" in str(own.records(EVENTS, own.team.pod))


def test_bad_options_are_refused_before_anything_starts(own):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is taken" in refusal("up", "--port", taken.getsockname()[1], env=own.env)
    assert "also needs --public-url" in refusal("up", "--host", "0.0.0.0", env=own.env)
    assert "http or https" in refusal("up", "--public-url", "example.com", env=own.env)
    assert "PODMATE_PARTITIONS" in refusal("up", env=own.env | {"PODMATE_PARTITIONS": "many"})
    assert not (own.data / "logs").exists()
