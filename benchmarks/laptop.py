"""What Podmate costs on a member's own machine."""

import compileall
import os
import random
import subprocess
import sys
import time
from itertools import combinations, count
from operator import truediv
from pathlib import Path
from queue import SimpleQueue
from shutil import which
from statistics import median
from threading import Event, Thread
from types import SimpleNamespace
from unittest.mock import patch

import psutil

from benchmarks.findings import compare
from benchmarks.support.material import longest_modules, mark_line, medium, module, show
from connectors.gateway.outbox import Outbox
from connectors.sidecar.repository import Sidecar
from connectors.sidecar.worktree import Follower
from tests.support.commands import Background, wait_for
from tests.support.repos import KEYED, Origin
from tests.support.servers import Server, Team

IDLE_SECONDS = 240
RUNS = 21
SAVES = 7
PAUSE_SECONDS = 1.5


def timed(*commands, cwd):
    started = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=cwd, capture_output=True)
    return time.perf_counter() - started


def check(folder, repo):
    """Five worktrees. Each has a commit and uncommitted work, in four of the eight longest modules."""
    first = medium(folder, repo).clone("one").branch("one")
    trees, paths = [first, *(first.worktree(f"tree{n}") for n in range(4))], longest_modules(first, 8)
    for n, tree in enumerate(trees):
        for step in range(4):
            mark_line(tree, paths[(n + step) % 8], 40 + 30 * (n % 3), n)
            if step == 1:
                tree.commit()
    merges = [["git", "merge-tree", "--write-tree", *pair] for pair in combinations([t.snapshot() for t in trees], 2)]
    podmate, clash = Path(sys.executable).with_name("podmate"), which("clash")
    # An installed release has its bytecode. A checkout may lack it, and be told not to write any.
    for package in ("schemas", "connectors", "streams", "podmate"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    baselines = {"git merge-tree on the ten pairs, and Python's start": [[sys.executable, "-c", ""], *merges]}
    if clash:
        baselines["clash status, which compares commits only"] = [[clash, "status"]]
    else:
        print("clash is not on PATH, so it is left out.")
    numbers = count()

    def save(pause=0):
        mark_line(first, paths[3], 40, f"save {next(numbers)}")
        time.sleep(pause)

    def measure(label, runs, before):
        beside(f"podmate check, {label}", runs, before, [podmate, "check"], baselines, first.root)

    with patch.dict(os.environ, PODMATE_HOME=str(folder / "home")):
        measure("nothing running, nothing changed", RUNS, lambda: None)
        measure("nothing running, after a save", SAVES, save)
        watch = Background(folder, podmate, "watch", "--no-notify", cwd=first.root)
        try:
            wait_for(lambda: "Watching" in watch.err)
            time.sleep(1)
            measure("watch running, nothing changed", RUNS, lambda: None)
            measure("watch running, at once after a save", SAVES, lambda: (time.sleep(PAUSE_SECONDS / 2), save()))
            measure(f"watch running, {PAUSE_SECONDS} s after a save", SAVES, lambda: save(PAUSE_SECONDS))
        finally:
            watch.stop()
        mark_line(first, paths[3], 40, 0)
        compare("With half of the edits uncommitted", trees, podmate, clash)
        for tree in trees:
            tree.commit()
        compare("With all of them committed", trees, podmate, clash)


def beside(label, runs, before, command, baselines, cwd):
    """Each run is followed by its baselines. The first is not counted."""
    rounds = []
    for _ in range(1 + runs):
        before()
        rounds.append([timed(*commands, cwd=cwd) for commands in ([command], *baselines.values())])
    ours, *others = zip(*rounds[1:], strict=True)
    show(label, ours)
    for name, theirs in zip(baselines, others, strict=True):
        show(f"  {name}", theirs)
        ratios = sorted(map(truediv, ours, theirs))
        print(f"    Ratio of each pair of runs: median {median(ratios):.2f}, {ratios[0]:.2f} to {ratios[-1]:.2f}")


def saves(folder, repo):
    """The laptop's part of a nudge: from writing a file until the outbox hands its report to the client."""
    checkout, stop, posted = medium(folder, repo).clone("saves"), Event(), SimpleQueue()
    outbox, client = Outbox(folder, "machine"), SimpleNamespace(report=lambda _: posted.put(time.perf_counter()))
    watcher = Sidecar(checkout.root / ".git", KEYED, outbox.offer, print)
    watcher.read_once()
    threads = [Thread(target=watcher.run, args=[stop]), Thread(target=outbox.run, args=[client, stop, print])]
    for thread in threads:
        thread.start()
    try:
        posted.get(timeout=10), time.sleep(1)
        paths, chance = longest_modules(checkout, 30), random.Random(0)
        for label in ("A file's first save", "A later save"):
            taken = []
            for path in paths:
                # At any moment between two of the watcher's looks, and anywhere in the file.
                time.sleep(chance.uniform(0.2, 0.3))
                started = time.perf_counter()
                mark_line(checkout, path, chance.randrange(10_000), len(label))
                taken.append(posted.get(timeout=10) - started)
            show(f"{label}, to its report being posted", taken)
    finally:
        stop.set(), outbox.resend()
        for thread in threads:
            thread.join()


def sidecar(folder, repo):
    saves(folder, repo)
    for files in (500, 50_000):
        (folder / str(files)).mkdir()
        small = {f"d{n // 1000}/e{n // 20}/m{n}.py": f"value = {n}\n" for n in range(files - 10)}
        checkout = Origin(folder / str(files)).found(small | {f"m{n}.py": module("f", 30) for n in range(10)}).seed
        # Git compares the contents of files that are as new as the index.
        time.sleep(1.1)
        checkout.git("update-index", "--really-refresh")
        follower, first, again = Follower(checkout.root, KEYED), [], []
        follower.read()
        for save in range(40):
            mark_line(checkout, f"m{save % 10}.py", 50, save)
            started = time.perf_counter()
            follower.saved(f"m{save % 10}.py")
            follower.read()
            (first if save < 10 else again).append(time.perf_counter() - started)
        show(f"First save of a file, among {files:,}", first)
        show(f"Later saves of it, among {files:,}", again)
    server = Server(folder)
    team = Team(server.start(), folder)
    try:
        process = psutil.Process(team.join("idle", checkout).watch().process.pid)
        time.sleep(10)
        before = sum(process.cpu_times()[:4])
        time.sleep(IDLE_SECONDS)
        share = (sum(process.cpu_times()[:4]) - before) / IDLE_SECONDS
        print(
            f"Idle sidecar and its gits, {IDLE_SECONDS} s: {share:.2%} of a core, {process.memory_info().rss >> 20} MB"
        )
    finally:
        team.close()
        server.stop()
