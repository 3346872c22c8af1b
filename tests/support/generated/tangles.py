"""Generated histories of stacks, squashes, cherry-picks, back-merges and rebases, with git's merge as their judge."""

import random
from itertools import combinations, count, permutations
from typing import NamedTuple

from tests.support.repos import Origin, numbered

FILES = {name: numbered(30, name) for name in ("a", "b", "c")}


class Truth(NamedTuple):
    """Each branch with work left and each pair of them, with the paths at which it conflicts.

    Where a branch cannot land, its conflicts with another at that path may be the main branch's doing. Those are
    `either_way`: saying so is no false alarm, and leaving them out is no all-clear.
    """

    conflicts: set[tuple[frozenset[str], str]]
    either_way: set[tuple[frozenset[str], str]]


class Tangle:
    """`main` is a clone whose worktrees are the `branches`. Everything on its main branch has been pushed."""

    def __init__(self, folder, seed, steps=14):
        self.chance, self.numbers, self.story = random.Random(seed), count(), []
        self.main, self.branches, self.squashed = Origin(folder).found(FILES).seed, {}, []
        acts = {
            self.edit: 5,
            self.edit_main: 2,
            self.start: 2,
            self.squash: 2,
            self.merge_into_main: 1,
            self.cherry_pick: 2,
            self.back_merge: 2,
            self.merge_another: 2,
            self.rebase: 1,
        }
        self.start(), self.start()
        for act in self.chance.choices([*acts], [*acts.values()], k=steps):
            act()
        for name, repo in self.branches.items():
            if self.chance.random() < 0.25:
                self.story.append(f"{name}: uncommitted {self.change(repo)}")
        self.main.git("push", "-q", "origin", "main")

    def any(self):
        return self.chance.choice(sorted(self.branches))

    def tell(self, repo, *command):
        """Runs a command that may stop at a conflict, and then takes it back."""
        before = repo.git("rev-parse", "HEAD")
        repo.git(*command, check=False)
        if repo.git("ls-files", "--unmerged") or command[0] == "cherry-pick":
            repo.git("rebase" if command[0] == "rebase" else "reset", "--abort" if command[0] == "rebase" else "--hard")
        self.story.append(f"{repo.root.name}: git {' '.join(command)}")
        return before

    def change(self, repo):
        paths = sorted(path.name for path in repo.root.iterdir() if path.name != ".git")
        path, number, roll = self.chance.choice(paths), next(self.numbers), self.chance.random()
        if roll < 0.05:
            repo.write(f"new{number % 2}", numbered(9, f"new {number}"))
            return f"new{number % 2}"
        if roll < 0.09:
            repo.move(path, f"{path}{number}")
            return f"moves {path}"
        if roll < 0.11 and len(paths) > 2:
            repo.remove(path)
            return f"removes {path}"
        lines = (repo.root / path).read_text().splitlines(keepends=True)
        # People go back to what was changed lately.
        recent = [place for place, line in enumerate(lines) if line.startswith("edit")]
        at = self.chance.choice(recent) if recent and roll < 0.45 else self.chance.randrange(len(lines))
        removed, added = self.chance.choice([(1, 1), (1, 1), (1, 1), (0, 1), (1, 0), (2, 3)])
        lines[at : at + removed] = [f"edit {number}.{line}\n" for line in range(added)]
        repo.write(path, "".join(lines))
        return f"{path}:{at + 1} -{removed} +{added} (edit {number})"

    def commit(self, repo):
        self.story.append(f"{repo.root.name}: commits {self.change(repo)}")
        repo.commit(self.story[-1])

    def side(self):
        return "-X" + self.chance.choice(["ours", "theirs"])

    def start(self):
        if len(self.branches) < 4:
            name, parent = f"topic{len(self.branches)}", self.chance.choice(["main", *self.branches])
            self.story.append(f"{name}: starts from {parent}")
            self.branches[name] = self.main.worktree(name, start=parent)
            self.commit(self.branches[name])

    def edit(self):
        self.commit(self.branches[self.any()])

    def edit_main(self):
        self.commit(self.main)

    def squash(self):
        self.tell(self.main, "merge", "--squash", "-Xtheirs", name := self.any())
        if self.main.git("diff", "--cached", "--name-only"):
            self.squashed.append(self.main.git("rev-parse", name))
        self.main.commit(f"{name}, squashed")

    def merge_into_main(self):
        self.tell(self.main, "merge", "--no-ff", self.side(), self.any() + self.chance.choice(["", "~"]))

    def cherry_pick(self):
        onto = self.chance.choice([self.main, self.branches[self.any()]])
        self.tell(onto, "cherry-pick", "-x", self.any() + self.chance.choice(["", "~"]))

    def back_merge(self):
        self.tell(self.branches[self.any()], "merge", self.side(), "main")

    def merge_another(self):
        ours, theirs = self.chance.sample(sorted(self.branches), 2)
        before = self.tell(self.branches[ours], "merge", self.side(), theirs)
        if self.chance.random() < 0.4:
            self.tell(self.branches[theirs], "merge", self.side(), before)

    def rebase(self):
        self.tell(self.branches[self.any()], "rebase", self.side(), "main")

    def merged(self, ours, theirs):
        """The tree, and the paths that conflict."""
        asked = ("merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs)
        tree, *paths = self.main.git(*asked, check=False).split("\n")
        return tree, {path.partition("~")[0] for path in paths}

    def has_landed(self, commit, head):
        """It had nothing to add to some commit of the main branch, or each of its commits was squashed or copied."""
        for line in self.main.git("log", "--first-parent", "--format=%H %T", "main").split("\n"):
            if self.merged(line.split()[0], commit) == (line.split()[1], set()):
                return True
        rest = set(self.main.git("rev-list", head, "--not", "main", *self.squashed).split())
        for landed in ("main", *self.squashed):
            rest &= set(self.main.git("rev-list", "--cherry-pick", "--right-only", f"{landed}...{head}").split())
        return not (rest or self.main.git("diff", "--name-only", head, commit))

    def truth(self):
        commits = {name: repo.snapshot() for name, repo in self.branches.items()}
        commits = {name: commit for name, commit in commits.items() if not self.has_landed(commit, name)}
        stuck, landed, truth = {}, {}, Truth(set(), set())
        for name, commit in commits.items():
            tree, stuck[name] = self.merged("main", commit)
            landed[name] = self.main.git("commit-tree", "-m", name, "-p", "main", "-p", commit, tree)
            truth.conflicts.update((frozenset([name]), path) for path in stuck[name])
        for pair in combinations(commits, 2):
            orders = [self.merged(landed[first], commits[second])[1] for first, second in permutations(pair)]
            direct, at_main = self.merged(*map(commits.get, pair))[1], stuck[pair[0]] | stuck[pair[1]]
            families = {family(path) for path in at_main}
            for path in orders[0] | orders[1] | direct:
                is_sure = path in orders[0] | orders[1] and family(path) not in families
                (truth.conflicts if is_sure else truth.either_way).add((frozenset(pair), path))
        return truth


def family(path):
    """A file's first name, since each side of a merge may know it by another."""
    return path[:4] if path.startswith("new") else path[0]


class Score(NamedTuple):
    missed: set
    false_alarms: set
    uncompared: set


def score(truth, collisions):
    """By file and by who is in it. What is said not to have been compared is no all-clear."""

    def keys(found):
        return {(frozenset(side.checkout for side in one.sides), family(one.path)) for one in found}

    said = keys(one for one in collisions if one.conflict)
    unknown = keys(one for one in collisions if one.cause == "unknown")
    real, allowed = ({(who, family(path)) for who, path in some} for some in truth)
    return Score(real - said - unknown, said - real - allowed, unknown - said)
