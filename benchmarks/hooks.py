"""What a hook's call costs a coding agent, as a whole process."""

import compileall
import json
import os
import resource
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from statistics import median

import psutil

from benchmarks.support.material import longest_modules, mark_line, medium, show
from connectors.gateway.links import Links
from connectors.nearby.pod_work import teammates
from connectors.nearby.store import Nearby
from podmate.settings import SELF
from schemas import signals
from schemas.codec import convert
from schemas.domain.work import Changes, Report, Work
from tests.agents.calling import call
from tests.support.commands import wait_for
from tests.support.crowd import send
from tests.support.given import edit, hashed, reported
from tests.support.servers import Server, Team

RUNS = 30
MEMBERS, FILES_EACH = 50, 400
IDLE_SECONDS = 30

_sessions = count()


def measure(label, repo, home, expected, tool="Edit", before=lambda run: None, program=None, **given):
    """Each call is of a new session, so none is spared the work of telling."""
    walls, cpus = [], []
    for run in range(RUNS + 1):
        before(run)
        sent = json.dumps(call(repo.root, tool, session=str(next(_sessions)), **given))
        used, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        printed = subprocess.check_output(
            program or [*SELF, "hook", "claude-code"],
            input=sent,
            text=True,
            env=os.environ | {"PODMATE_HOME": str(home)},
        )
        walls.append(time.perf_counter() - started)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(used[:2]))
        assert expected in printed if expected else not printed, printed
    show(f"{label} (CPU {1000 * median(cpus[1:]):.0f} ms)", walls[1:])


def hooks(folder, repo):
    for package in ("schemas", "connectors", "streams", "podmate"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=2)
    origin, home = medium(folder, repo), folder / "home"
    ours = origin.clone("ours").branch("ours")
    shared, untouched = longest_modules(ours, 2)
    measure("Python's start alone", ours, home, "", program=[sys.executable, "-c", ""])
    measure("No sidecar, one worktree", ours, home, "", file_path=shared)
    trees = [ours.worktree(f"tree{n}") for n in range(4)]
    mark_line(trees[0], shared, 50, "theirs")
    measure("No sidecar, five worktrees, a file that is the same in all", ours, home, "", file_path=untouched)
    measure("  a file with work in it, unchanged since the last call", ours, home, "tree0", file_path=shared)

    def changed(run):
        mark_line(trees[0], shared, 50, run)

    measure(
        "  a file with work in it, changed since the last call", ours, home, "tree0", before=changed, file_path=shared
    )
    lines = (ours.root / shared).read_text().split("\n")
    contested = {"file_path": shared, "content": "\n".join([*lines[:49], "# ours", *lines[50:]])}
    measure("  an edit of a file with no work in it", ours, home, "", "Write", file_path=untouched, content="")
    measure("  an edit of a contested line", ours, home, "conflict with this edit", "Write", **contested)
    mark_line(ours, shared, 50, "ours")
    measure("  a commit with a conflict", ours, home, "will conflict", "Bash", command="git commit")
    ours.git("checkout", "-q", shared)
    server = Server(folder)
    team = Team(server.start(), folder)
    try:
        with_sidecar(team, team.join("bob", ours), team.join("alice", origin.clone("alice")), shared, untouched)
    finally:
        team.close()
        server.stop()


def with_sidecar(team, bob, alice, shared, untouched):
    dry = json.loads(alice.run("watch", "--dry-run").stdout)
    checkout = convert(dry["work"], Work).checkout
    for number in range(MEMBERS):
        files = tuple(edit(1, number, f"area{number}/m{n}.py") for n in range(FILES_EACH))
        body = Report(hashed(number), 1, Work(checkout, Changes(files)))
        send(team, [signals.Invited(f"member-{number}"), reported(f"member-{number}", body)])
    mark_line(alice.repo, shared, 90, "hers")
    alice.watch()
    sidecar = psutil.Process(bob.watch().process.pid)
    nearby = Nearby(str(Links(bob.home).folder(bob.repo.root / ".git")))
    viewer = wait_for(lambda: nearby.is_connected and nearby.viewer(str(bob.repo.root)))
    wait_for(lambda: teammates(nearby, viewer, shared) and teammates(nearby, viewer, "area0/m0.py"))
    label = f"Sidecar, {MEMBERS * FILES_EACH:,} changed files in the pod, a file with work in it"
    measure(label, bob.repo, bob.home, "alice", file_path=shared)
    measure("  a file with none", bob.repo, bob.home, "", file_path=untouched)
    delays = []
    for run in range(RUNS):
        started = time.perf_counter()
        alice.repo.write(f"new{run}.txt", "hers\n")
        wait_for(lambda run=run: teammates(nearby, viewer, f"new{run}.txt"))
        delays.append(time.perf_counter() - started)
        # Or each save would come at the same point of the gateway's poll.
        time.sleep(run % 5 / 10)
    show("  from a teammate's save to the cache", delays)
    before = sum(sidecar.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    print(f"  the idle sidecar: {(sum(sidecar.cpu_times()[:2]) - before) / IDLE_SECONDS:.2%} of a core")
    measure("  a web search", bob.repo, bob.home, "", "WebSearch", query="kubernetes ingress annotations")
