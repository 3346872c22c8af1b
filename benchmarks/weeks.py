"""Every pair of pull requests that were open in one week, and those of them that look like the same change.

Git does not record when one was open. It counts as open from its first commit until a day after its last, and is left
out if that was over four weeks after the week. The clone needs `refs/pull/*`.
"""

from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC
from itertools import combinations
from typing import NamedTuple

from connectors.git.diff.listing import Source
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import locate_any
from connectors.git.work.reader import Reader
from podmate.tools.backtest.scoring import open_repository
from schemas.domain.work import Repo
from streams.rules.prediction.duplicates import likeness_of
from streams.rules.prediction.workspace import Workspace

DAY = 86_400
MOST_COMMITS = 10
KEYED = Keyed(b"history")


class Pull(NamedTuple):
    number: str
    tip: str
    author: str
    subject: str
    workspace: Workspace


def alike(repo, mondays):
    git = open_repository(repo)
    location, common = locate_any(repo), Common.through(git)
    listed = git.lines("for-each-ref", "--format=%(committerdate:unix) %(objectname) %(refname)", "refs/pull/*/head")
    heads = [(int(at), tip, ref.split("/")[2]) for at, tip, ref in map(str.split, listed)]
    branches = _branches(git)

    def read(head, end):
        at, tip, number = head
        # The branches as they were then, which did not have it yet.
        latest = (branch[place - 1] for branch in branches if (place := bisect_left(branch, (at, ""))))
        if not (then := {commit for made, commit in latest if made > at - 90 * DAY}):
            return None
        asked = f"--max-count={MOST_COMMITS + 1}", "--format=%at%x00%an%x00%s%x00%H %P", tip, "--not", *then
        log = [line.split("\0") for line in git.lines("log", *asked)]
        if not 0 < len(log) <= MOST_COMMITS or int(log[-1][0]) >= end:
            return None
        ids = [commit[-1].split() for commit in log]
        bases = tuple({parent for _, *parents in ids for parent in parents} - {commit for commit, *_ in ids})
        if len(bases) > 1:
            bases = tuple(git.lines("merge-base", "--independent", *bases))
        if len(bases) != 1:
            return None
        source = Source(None, tip, tip, forks=bases)
        reader = Reader(location, KEYED, Repo("history", (KEYED("history"),)), common, None, source)
        reader.unmerged.names.is_on = reader.describer.symbols = False
        return Pull(number, tip, *log[0][1:3], Workspace(number, number, reader.work()))

    found, pairs = {}, set()
    for monday in mondays:
        start = monday.replace(tzinfo=UTC).timestamp()
        near = [head for head in heads if start - DAY <= head[0] < start + 35 * DAY]
        with ThreadPoolExecutor(2) as pool:
            pulls = [*filter(None, pool.map(read, near, [start + 7 * DAY] * len(near)))]
        for first, second in combinations(pulls, 2):
            pairs.add(key := (first.number, second.number))
            if (likeness := likeness_of(first.workspace, second.workspace)) and likeness.is_alike:
                found[key] = likeness, first, second
    striking = sum(likeness.is_striking for likeness, *_ in found.values())
    print(f"{len(pairs):,} pairs: {len(found)} look like the same change, and {striking} of those would interrupt.")
    for likeness, *two in sorted(found.values(), key=lambda one: -one[0].score()):
        print(f"{likeness.score():.2f}: places {likeness.places:.2f}, words {likeness.words:.2f}")
        for one in two:
            checkout = one.workspace.work.checkout
            print(f"  #{one.number} {checkout.base}..{one.tip[:12]} {one.author}: {one.subject}")


def _branches(git):
    """Each one's line of first parents by time, down to where it joins another's."""
    listed = map(str.split, git.lines("rev-list", "--branches", "--remotes", "--timestamp", "--parents"))
    commits = {commit: (int(at), parents) for at, commit, *parents in listed}
    lines = []
    for commit in git.lines("rev-parse", "HEAD", "--branches", "--remotes"):
        line = []
        while commit in commits:
            at, parents = commits.pop(commit)
            line.append((at, commit))
            commit = next(iter(parents), None)
        lines.append(sorted(line))
    return lines
