"""Pausing and watching on a machine where something is broken."""

import os
import resource
import shutil
import socket
import subprocess
from pathlib import Path
from threading import Thread

import pytest
from msgspec.structs import replace

from connectors.gateway.links import Links
from podmate.settings import SELF
from schemas.topics import SIGNALS
from tests.agents.calling import mcp_agent
from tests.support.commands import wait_for

needs_prlimit = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="fills the disk with a limit of Linux's")


def is_working(team):
    return bool(team.found("engineer_states", status="active"))


def set_room(pid, size):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


def on_a_full_disk(member, *arguments):
    """No file can take a byte. The output is in pipes, which the limit spares."""
    options = member.options | {"env": os.environ | member.options["env"]}
    command = ["sh", "-c", 'ulimit -S -f 0; exec "$@"', "sh", *SELF, *arguments]
    return subprocess.Popen(command, **options, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("how", [(), ("--all",)], ids=["watch", "watch --all"])
def test_with_a_damaged_link_pause_stops_the_sidecar_which_tells_the_server(server, team, origin, how):
    alice = team.join("alice", origin.found().clone("alice").line(3, "hers"))
    sidecar, (link,) = alice.watch("--no-notify", *how), alice.home.glob("repositories/*/link.json")
    wait_for(lambda: is_working(team))
    whole = link.read_bytes()
    link.write_bytes(whole[:40])

    done = alice.run("pause")
    assert "has withdrawn" in done.stdout and f"{link} is damaged" in done.stderr and not is_working(team)
    alice.repo.write("while-paused.txt", "x")
    wait_for(lambda: b"while-paused" in b"".join(path.read_bytes() for path in alice.home.rglob("worked/*.json")))
    assert "while-paused" not in str(server.records(SIGNALS, team.pod))

    link.write_bytes(whole)
    alice.run("resume")
    wait_for(lambda: is_working(team))
    link.unlink()
    wait_for(lambda: not is_working(team))
    assert (sidecar.stop() if how else sidecar.process.wait(60)) == 0


def test_what_cannot_be_told_is_named_and_keeps_no_other_server_from_hearing(team, origin):
    alice = team.join("alice", origin.found().clone("alice").line(3, "hers"))
    alice.run("watch", "--once")
    links, stranded, deleted = Links(alice.home), origin.clone("stranded"), origin.clone("deleted")
    (link,) = links.all()
    (damaged := links.folder(Path("elsewhere")) / "link.json").mkdir(parents=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gone = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for repo in (stranded, deleted):
            links.save(replace(link, git_dir=str(repo.root / ".git"), server=gone))
        shutil.rmtree(deleted.root)
        said = alice.run("pause", code=2).stderr
        assert not is_working(team)
        assert f"If {gone} is gone for good, run `podmate leave --force` in {stranded.root}." in said
        assert f"delete {links.folder(deleted.root / '.git')}." in said
        assert f"Cannot read {damaged}" in said and "may not have heard" in said


def test_a_paused_members_agent_sends_no_task(server, team, origin):
    alice, other_device = team.join("alice", origin.found().clone("alice")), team.api("alice")
    with mcp_agent(**alice.options) as agent:
        task = agent("plan_task", title="Round the tax")["task"]["id"]
        alice.run("pause")
        # First only this machine knows of the pause, and then only the server.
        other_device.delete("/v1/pause").raise_for_status()
        for tool in ("check_task", "plan_task", "start_task"):
            assert "paused" in agent.refused(tool, title="Secret plans")
        alice.run("resume"), other_device.post("/v1/pause").raise_for_status()
        assert "paused" in agent.refused("start_task", task=task)
        assert "paused" in agent.refused("give_verdict", task=task, verdict="distinct", reason="Secret reasons")
        assert agent("cancel_task", task=task)["status"] == "cancelled"
    assert "Secret" not in str(server.records(SIGNALS, team.pod))


@needs_prlimit
def test_on_a_full_disk_pause_works_and_watch_names_the_folder_and_carries_on(team, origin):
    alice = team.join("alice", origin.found().clone("alice").line(3, "hers"))
    sidecar, said = on_a_full_disk(alice, "watch", "--no-notify"), []
    Thread(target=lambda: said.extend(sidecar.stdout), daemon=True).start()
    try:
        wait_for(lambda: "Watching" in "".join(said) or sidecar.poll() is not None)
        assert f"Cannot write to {alice.home}" in "".join(said) and "Errno" not in "".join(said)
        set_room(sidecar.pid, resource.RLIM_INFINITY)
        alice.wait_until_seen("app.txt", [[3, 3]])

        pausing = on_a_full_disk(alice, "pause", "--for", "1h")
        assert "Paused until `podmate resume`" in pausing.communicate()[0]
        assert (pausing.returncode, is_working(team)) == (0, False)
        wait_for(lambda: "Sharing is paused" in "".join(said))
        on_a_full_disk(alice, "resume").communicate()
        wait_for(lambda: is_working(team))
    finally:
        sidecar.terminate()
    assert sidecar.wait() == 0
