"""What following names costs a laptop: from a save to the card for a merge that breaks, and the memory of `watch`."""

import os
import subprocess
import time
from threading import Timer

import psutil

from benchmarks.support.material import compare, module, show
from podmate.settings import SELF
from tests.support.repos import Origin

FILES, LONG, CHANGED, ON_MAIN, SAVES = 50_000, 300, 200, 2_000, 15


def names(folder, repo):
    """One worktree has edited and renamed functions. The other has new calls in many files, and saves more."""
    os.environ["PODMATE_HOME"] = str(folder / "home")
    short = {f"d{n // 1000}/e{n // 20}/m{n}.py": f"value = {n}\n" for n in range(FILES - LONG)}
    origin = Origin(folder).found(short | {f"lib/m{n}.py": module(f"f{n}", 60) for n in range(LONG)})
    ours = origin.clone("ours").branch("ours")
    theirs = ours.worktree("theirs")
    for path in [*short][:ON_MAIN]:
        origin.seed.write(path, "value = 0 + 0\n")
    origin.land(), ours.git("fetch", "-q")
    for n in range(SAVES):
        theirs.replace(f"lib/m{n}.py", "return 5\n", "return -5\n").replace(f"lib/m{SAVES + n}.py", "_7(", "_seven(")
    for n in range(LONG - CHANGED, LONG):
        _call(ours, n, n - 50)
    # Git compares the contents of files that are as new as the index.
    time.sleep(1.1)
    for tree in (ours, theirs):
        tree.git("update-index", "--really-refresh", check=False)
    conflicts, breaks = [], []
    words = [*SELF, "watch", "--json", "--no-notify"]
    with subprocess.Popen(words, cwd=ours.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watching:
        (limit := Timer(300, watching.terminate)).start()

        def timed(path, save, *arguments):
            # Saves that follow each other faster share one card.
            time.sleep(2.2)
            started = time.perf_counter()
            save(*arguments)
            next(line for line in watching.stdout if f'"path":"{path}"' in line)
            return time.perf_counter() - started

        try:
            watching.stderr.readline(), time.sleep(15)
            for n in range(SAVES):
                path = f"lib/m{n}.py"
                conflicts.append(timed(path, ours.replace, path, "return 5\n", "return 55\n"))
                breaks.append(timed(f"lib/m{2 * SAVES + n}.py", _call, ours, 2 * SAVES + n, SAVES + n))
            memory = psutil.Process(watching.pid).memory_info().rss >> 20
        finally:
            limit.cancel(), watching.terminate()
    show("From a save to its card, for a conflict", conflicts)
    show("  for a merge that breaks", breaks)
    compare(breaks, conflicts)
    print(f"podmate watch then holds {memory} MB, among {FILES:,} files with {CHANGED} changed")


def _call(repo, caller, callee):
    path = f"lib/m{caller}.py"
    text = (repo.root / path).read_text().replace("return 9\n", f"return m{callee}.f{callee}_7(value)\n")
    repo.write(path, f"from lib import m{callee}\n\n{text}")
