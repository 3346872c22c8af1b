"""Pull requests as they might have stood before they were finished, in a repository that borrows a clone's objects."""

import random
import re

from msgspec.structs import replace

from connectors.git.plumbing.command import Git
from podmate.tools.backtest.scoring import open_repository

_WHO = {f"GIT_{role}_{part}": "bench" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Unfinished:
    def __init__(self, repo, folder):
        objects = open_repository(repo).lines("rev-parse", "--path-format=absolute", "--git-path", "objects")[0]
        self._git = Git(folder, env=_WHO)
        self._git.run("init", "--quiet", "--bare")
        (folder / "objects/info/alternates").write_text(f"{objects}\n")

    def with_later_side(self, pair, numbers, cut):
        side = "left" if numbers[0] > numbers[1] else "right"
        base, tip = cut(getattr(pair, f"{side}_base"), getattr(pair, side))
        return replace(pair, **{f"{side}_base": base, side: tip})

    def first_commit(self, base, tip):
        listed = self._git.lines("rev-list", "--topo-order", "--no-merges", "--parents", tip, "--not", base)
        commit, parent = listed[-1].split() if listed else (tip, base)
        return parent, commit

    def half(self, base, tip):
        """Of the hunks that `git diff` shows, chosen at random and rounded up. A new file is one hunk."""
        patch = self._git.run("diff-tree", "-r", "-p", "-M", "--binary", base, tip)
        files = [re.split(rb"(?m)^(?=@@ )", text) for text in re.split(rb"(?m)^(?=diff --git )", patch) if text]
        hunks = [(at, hunk) for at, (_, *some) in enumerate(files) for hunk in some or [b""]]
        kept = sorted(random.Random(tip).sample(range(len(hunks)), (len(hunks) + 1) // 2))
        texts = {}
        for at, hunk in (hunks[number] for number in kept):
            texts[at] = texts.get(at, files[at][0]) + hunk
        self._git.run("read-tree", base)
        self._git.run("apply", "--cached", "--allow-empty", "--whitespace=nowarn", stdin=b"".join(texts.values()))
        return base, self._git.lines("commit-tree", "-p", base, "-m", "half", self._git.lines("write-tree")[0])[0]
