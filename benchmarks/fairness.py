"""How soon a save becomes a card while another pod, in the same partition, runs a formatter in four worktrees."""

import time
from contextlib import ExitStack
from threading import Thread

from benchmarks.nudges import Pair
from benchmarks.support.material import compare, medium, show
from schemas.codec import encode
from schemas.fields import MAX_FILES
from tests.support.commands import wait_for
from tests.support.generated.formatting import formatted
from tests.support.servers import Server, Team

WORKTREES, REPORTS = 4, 60
COLLISIONS = MAX_FILES * WORKTREES * (WORKTREES - 1) // 2


def fairness(folder, repo):
    server = Server(folder, {"PODMATE_PARTITIONS": "1"})
    with ExitStack() as stack:
        stack.callback(server.start().stop)
        stack.callback((team := Team(server, folder)).close)
        pair, busy = Pair(team, medium(folder, repo)), Team(server, folder)
        apis = [busy.api(f"agent{number}") for number in range(WORKTREES)]
        bodies = [encode(formatted(n % WORKTREES, 1 + n // WORKTREES)) for n in range(REPORTS)]
        idle, stored_idle = _cards(pair, lambda count: count < 60)

        def run():
            for number, body in enumerate(bodies):
                last = apis[number % WORKTREES].post("/v1/reports", content=body).raise_for_status().json()["position"]
            wait_for(lambda: server.db.pods.find_one({"_id": busy.pod, "position": last}), seconds=600)
            print(f"The formatter's {REPORTS} reports were all in Mongo after {time.perf_counter() - started:.0f} s")

        started, running = time.perf_counter(), Thread(target=run)
        running.start()
        loaded, stored = _cards(pair, lambda _: running.is_alive())
        assert server.db.collisions.count_documents({"pod": busy.pod, "status": "open"}) == COLLISIONS
    for title, before, beside in (("the teammate's card", idle, loaded), ("its being in Mongo", stored_idle, stored)):
        show(f"File saved to {title}, idle", before)
        show("  beside the formatter", beside)
        compare(beside, before)


def _cards(pair, goes_on):
    told, stored, team = [], [], pair.team
    while goes_on(len(told)):
        if (turn := len(told) % len(pair.paths)) == 0:
            pair.bob.repo.git("checkout", "--", ".")
            wait_for(lambda: not team.found("collisions", status={"$ne": "resolved"}))
        time.sleep(0.3)
        started, where = time.perf_counter(), {"pod": team.pod, "path": pair.paths[turn], "status": "open"}
        told.append(pair.save(pair.paths[turn]))
        while not team.server.db.interventions.find_one(where):
            time.sleep(0.005)
        stored.append(time.perf_counter() - started)
    return told, stored
