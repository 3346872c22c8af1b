"""The local server: how soon it is ready, and how soon a save becomes a nudge."""

import time
from threading import Event

import psutil

from benchmarks.material import longest_modules, mark_line, medium, show
from connectors.client import Client
from tests.support.servers import Server, Team


def pipeline(folder, repo):
    server, starts = Server(folder, {"PODMATE_PARTITIONS": ""}), []
    for _ in range(4):
        if server.up:
            server.stop()
        started = time.perf_counter()
        server.start()
        starts.append(time.perf_counter() - started)
    show("Warm start to ready", starts[1:])
    team = Team(server, folder)
    try:
        show("File saved to nudge received by the teammate", nudges(team, medium(folder, repo)))
        processes = [psutil.Process(process.pid) for process in server.processes().values()]
        team.close()
        time.sleep(10)
        before = sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(30)
        share = (sum(sum(process.cpu_times()[:2]) for process in processes) - before) / 30
        print(f"Idle server: {share:.0%} of a core, {sum(one.memory_info().rss for one in processes) >> 20:,} MB")
    finally:
        team.close()
        server.stop()


def nudges(team, origin):
    alice, bob = (team.join(name, origin.clone(name)) for name in ("alice", "bob"))
    paths, taken = longest_modules(alice.repo, 40), []
    for path in paths:
        mark_line(alice.repo, path, 20, "hers")
    alice.watch(), bob.watch()
    stream = Client(team.server.url, alice.token).interventions(Event(), print)
    for path in paths:
        time.sleep(0.7)
        started = time.perf_counter()
        mark_line(bob.repo, path, 20, "his")
        next(stream)
        taken.append(time.perf_counter() - started)
    # The first includes opening the stream.
    return taken[1:]
