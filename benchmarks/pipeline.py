"""The local server: how soon it is ready, and what it costs while nothing happens."""

import time

import psutil

from benchmarks.support.material import show
from benchmarks.support.stores import spent
from tests.support.commands import wait_for
from tests.support.servers import Server, Team

IDLE_SECONDS = 60


def pipeline(folder, repo):
    server, starts = Server(folder, {"PODMATE_PARTITIONS": ""}), []
    for _ in range(4):
        if server.up:
            server.stop()
        started = time.perf_counter()
        server.start()
        starts.append(time.perf_counter() - started)
    show("Warm start to ready", starts[1:])
    try:
        api = Team(server, folder).api("alice")
        wait_for(lambda: not api.post("/v1/tasks/check", json={"title": "Load the model"}).json()["lexical_only"], 300)
        time.sleep(30)
        with spent(server):
            time.sleep(IDLE_SECONDS)
        memory = sum(psutil.Process(process.pid).memory_info().rss for process in server.processes().values())
        print(f"Idle server: {memory >> 20:,} MB")
    finally:
        server.stop()
