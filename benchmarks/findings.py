"""What `podmate check` and the `clash` worktree checker each find in the same worktrees, beside git's own merge."""

import json
import subprocess
from itertools import combinations
from pathlib import Path

from connectors.git.history.merges import real_conflicts
from connectors.git.plumbing.command import Git


def compare(title, trees, podmate, clash):
    """A finding is a path and the two worktrees that conflict in it."""
    truth = by_git(trees)
    print(f"{title}: git merge-tree on snapshots of the working trees conflicts in {len(truth)}")
    for finding in sorted(truth):
        print(f"    {in_words(finding)}")
    found = {"podmate check": by_podmate(podmate, trees)}
    if clash:
        found["clash status"] = by_clash_status(clash, trees)
        found["clash check, which also warns of uncommitted edits, on each changed file"] = by_clash_check(clash, trees)
    for tool, said in found.items():
        print(f"  {tool}: {len(said & truth)} found, {len(truth - said)} missed, {len(said - truth)} that git merges")
        for finding in sorted(said | truth):
            verdict = "missed" if finding not in said else "found" if finding in truth else "merges"
            print(f"    {verdict:6}  {in_words(finding)}")


def by_git(trees):
    git, snapshots = Git(trees[0].root), {tree.root: tree.snapshot() for tree in trees}
    return {
        finding(path, *pair)
        for pair in combinations(snapshots, 2)
        for path in real_conflicts(git, *map(snapshots.get, pair))
    }


def by_podmate(podmate, trees):
    lines = map(json.loads, output([podmate, "check", "--json"], trees[0], ok=(0, 1)).splitlines())
    return {finding(line["path"], *(side["workspace"] for side in line["sides"])) for line in lines if line["conflict"]}


def by_clash_status(clash, trees):
    status = json.loads(output([clash, "status", "--json"], trees[0]))
    roots = {worktree["id"]: worktree["path"] for worktree in status["worktrees"]}
    if errors := [pair["error"] for pair in status["conflicts"] if "error" in pair]:
        raise RuntimeError(f"clash could not compare a pair: {errors[0]}")
    return {
        finding(path, roots[pair["wt1_id"]], roots[pair["wt2_id"]])
        for pair in status["conflicts"]
        for path in pair["conflicting_files"]
    }


def by_clash_check(clash, trees):
    roots = {tree.git("branch", "--show-current"): tree.root for tree in trees}
    return {
        finding(path, tree.root, roots[other["branch"]])
        for tree in trees
        for path in tree.changed()
        for other in json.loads(output([clash, "check", path], tree, ok=(0, 2)))["conflicts"]
    }


def finding(path, *roots):
    return path, *sorted(Path(root).name for root in roots)


def in_words(finding):
    return f"{finding[0]}: {' and '.join(finding[1:])}"


def output(command, tree, ok=(0,)):
    done = subprocess.run(command, cwd=tree.root, capture_output=True, text=True)
    if done.returncode not in ok:
        raise RuntimeError(f"{command[0]} ended with {done.returncode}: {done.stderr}")
    return done.stdout
