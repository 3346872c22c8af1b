"""What pushed branches cost, and whether Podmate agrees with git on a project's real pull requests."""

import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations
from pathlib import Path
from threading import Timer

import psutil

from benchmarks.laptop import RUNS, timed
from benchmarks.support.material import compare, longest_modules, mark_line, medium, show
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import named
from podmate.laptop.comparing.pushed import Scope
from tests.support.repos import Repo

BRANCHES, LIVE, SAVES = 3_000, 200, 20
MOMENTS, OPEN_DAYS, MOST_OPEN = 12, 45, 25
PODMATE = Path(sys.executable).with_name("podmate")


def pushed(folder, repo):
    os.environ["PODMATE_HOME"] = str(folder / "home")
    origin = medium(folder, repo)
    clones = [origin.clone(name, "--single-branch").branch("mine") for name in ("none", "many")]
    _add_branches(clones[1])
    for clone in clones:
        for step, path in enumerate(longest_modules(clone, 4)):
            mark_line(clone, path, 40, "mine")
            if step == 1:
                clone.commit()
    print(f"The first check among {BRANCHES:,} branches: {timed([PODMATE, 'check'], cwd=clones[1].root):.1f} s")
    runs = [[_check_in_full(clone, folder / "home") for clone in clones] for _ in range(1 + RUNS)][1:]
    none, many = zip(*runs, strict=True)
    show("A later check with no kept answer, and no pushed branch", none)
    show(f"  with {LIVE} live among {BRANCHES:,}", many)
    compare(many, none)
    (none, small), (many, large) = map(_saves, clones)
    show("From a save to its card, with no server and no pushed branch", none)
    show("  with them", many)
    compare(many, none)
    print(f"podmate watch then holds {small} MB, and {large} MB with them")


def _check_in_full(clone, home):
    shutil.rmtree(home / "answers", ignore_errors=True)
    return timed([PODMATE, "check"], cwd=clone.root)


def _add_branches(clone):
    """Each has one commit, which changes a line in three modules. The first ten lines are left for the saves."""
    chance, now, stream = random.Random(0), int(time.time()), []
    files = {path: (clone.root / path).read_bytes().split(b"\n") for path in longest_modules(clone, 1_000)}
    main = clone.git("rev-parse", "HEAD")
    for number in range(BRANCHES):
        at = now - 86_400 * (chance.randrange(10) if number < LIVE else chance.randrange(20, 2_000))
        who = f"Author {number % 40} <author{number % 40}@example.com> {at} +0000"
        stream.append(f"commit refs/remotes/origin/b{number}\ncommitter {who}\ndata 0\nfrom {main}\n".encode())
        for path in chance.sample(sorted(files), 3):
            lines = [*files[path]]
            lines[chance.randrange(10 * (len(lines) > 10), len(lines))] += f"  # {number}".encode()
            content = b"\n".join(lines)
            stream.append(f"M 100644 inline {path}\ndata {len(content)}\n".encode() + content + b"\n")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=clone.root, input=b"".join(stream), check=True)
    clone.git("pack-refs", "--all")


def _saves(clone):
    """Each is the first in its file, and conflicts with a second worktree."""
    other, paths, taken = clone.worktree(f"{clone.root.name}-other"), longest_modules(clone, 4 + SAVES)[4:], []
    for path in paths:
        mark_line(other, path, 3, "other")
    words = [PODMATE, "watch", "--json", "--no-notify"]
    with subprocess.Popen(words, cwd=clone.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watching:
        (limit := Timer(30 + 3 * SAVES, watching.terminate)).start()
        try:
            watching.stderr.readline(), time.sleep(10)
            for path in paths:
                # Saves that follow each other faster share one card.
                time.sleep(2.2)
                started = time.perf_counter()
                mark_line(clone, path, 3, "mine")
                next(line for line in watching.stdout if f'"path":"{path}"' in line and "pushed_at" not in line)
                taken.append(time.perf_counter() - started)
            return taken, psutil.Process(watching.pid).memory_info().rss >> 20
        finally:
            limit.cancel(), watching.terminate()


def pull_requests(folder, repo):
    """At moments across the repository's history, each pull request that was open is checked against the others."""
    if not repo:
        print("This needs --repo, with a clone that has refs/pull.")
        return
    os.environ["PODMATE_HOME"] = str(folder / "home")
    Repo(folder).git("clone", "-q", "--shared", "--single-branch", repo, "clone")
    clone, counts = Repo(folder / "clone"), Counter()
    main = clone.git("symbolic-ref", "refs/remotes/origin/HEAD")
    listed = Repo(repo).git("for-each-ref", "--format=%(committerdate:unix) %(objectname)", "refs/pull/*/head")
    pulls = sorted((int(at), tip) for at, tip in map(str.split, listed.splitlines()))
    last = clone.git("rev-parse", main)
    clone.branch("mine")
    for step in range(1, MOMENTS + 1):
        now = pulls[step * len(pulls) // (MOMENTS + 1)][0]
        then = clone.git("rev-list", "-1", "--first-parent", f"--before={now}", last)
        landed = {*clone.git("rev-list", last).split()} - {*clone.git("rev-list", then).split()}
        lately = dict.fromkeys(tip for at, tip in pulls if now - OPEN_DAYS * 86_400 < at <= now)
        tips = [tip for tip in lately if _was_open(clone, tip, then, landed)][-MOST_OPEN:]
        tips = [_as_if_new(clone, tip) for tip in tips]
        clone.git("update-ref", main, then), clone.git("update-ref", main.replace("remotes/origin", "heads"), then)
        counts += _judged(clone, then, tips)
    print(
        ", ".join(f"{counts[name]:,} {name}" for name in ("pairs", "conflicts", "missed", "false alarms", "uncompared"))
    )


def _was_open(clone, tip, then, later):
    """It has work that has not landed, and is built on nothing that the main branch did not have yet."""
    own = clone.git("rev-list", "--first-parent", f"{then}..{tip}").split()
    if not (0 < len(own) <= 30 and clone.git("merge-base", then, tip, check=False)) or later & {*own[1:]}:
        return False
    return bool(clone.git("diff", "--name-only", then, _merged(clone, then, tip)[0]))


def _as_if_new(clone, tip):
    """A dormant branch is looked at less closely."""
    parents = [word for parent in clone.git("rev-parse", f"{tip}^@").split() for word in ("-p", parent)]
    return clone.git("commit-tree", *parents, "-m", tip, f"{tip}^{{tree}}")


def _merged(clone, first, second):
    asked = "merge-tree", "--write-tree", "--name-only", "--no-messages", first, second
    tree, *paths = clone.git(*asked, check=False).split("\n")
    return clone.git("commit-tree", "-p", first, "-p", second, "-m", "merge", tree), {*paths}


def _judged(clone, main, tips):
    """Git lands them in both orders. Stacks, and files that conflict with the main branch, are not scored."""
    said, counts = {}, Counter()
    for tip in tips:
        clone.git("update-ref", f"refs/remotes/origin/pull/{tip}", tip)
    for tip in tips:
        clone.git("switch", "-qf", "-c", f"as-{tip}-{main}", tip)
        for one in check(named((), clone.root), Scope(everything=True)).collisions:
            if one.sides[0].pushed_at and (one.conflict or one.cause == "unknown"):
                names = {one.path, *(side.path for side in one.sides)}
                said.setdefault((tip, one.sides[0].branch[5:]), []).append((names, one.conflict))
    landed = {tip: _merged(clone, main, tip) for tip in tips}
    asked = "diff", "-M", "--diff-filter=R", "--name-status"
    renamed = {tip: [row.split("\t")[1:] for row in clone.git(*asked, f"{main}...{tip}").splitlines()] for tip in tips}
    own = {tip: {*clone.git("rev-list", f"{main}..{tip}").split()} for tip in tips}
    for first, second in combinations(tips, 2):
        for ours, theirs in ((first, second), (second, first)) if own[first].isdisjoint(own[second]) else ():
            unscored = landed[ours][1] | landed[theirs][1]
            unscored |= {name for names in renamed[ours] + renamed[theirs] if unscored & {*names} for name in names}
            truth = (_merged(clone, landed[theirs][0], ours)[1] | _merged(clone, landed[ours][0], theirs)[1]) - unscored
            found = [one for one in said.get((ours, theirs), ()) if one[0].isdisjoint(unscored)]
            missed = truth.difference(*(names for names, _ in found))
            false = [names for names, conflict in found if conflict and names.isdisjoint(truth)]
            counts.update({"pairs": 1, "conflicts": len(truth), "missed": len(missed), "false alarms": len(false)})
            counts["uncompared"] += sum(not conflict for _, conflict in found)
            if missed or false:
                names = " and ".join(clone.git("show", "-s", "--format=%s", tip)[:9] for tip in (ours, theirs))
                print(f"  {names} on {main[:9]}: missed {sorted(missed)}, false {false}")
    for tip in tips:
        clone.git("update-ref", "-d", f"refs/remotes/origin/pull/{tip}")
    return counts
