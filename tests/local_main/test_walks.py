"""One member moves at random between two colliding branches and a main branch that they land on unpushed."""

import random

import pytest

from tests.breaks.merging import SHOP, rename, use
from tests.follow_up.recorded import cards, heard
from tests.support.office import Office
from tests.support.repos import Repo, numbered

EDITS = {
    "conflict": (lambda repo: repo.line(10, "one"), lambda repo: repo.line(10, "two")),
    "rename lands": (rename, use),
    "use lands": (use, rename),
}


class Walk:
    """`one` lands on the local main branch sooner or later, and `two` takes that in only at the finish.

    Each move returns its name, or nothing if it cannot be made there.
    """

    def __init__(self, office, seed):
        self.office, self.random, self.steps, self.has_landed = office, random.Random(seed), [], False
        (self.first,) = office.hire("bob")
        self.at = {}
        edits = EDITS[[*EDITS][seed % len(EDITS)]]
        for branch, edit in zip(("one", "two"), edits, strict=True):
            edit(self.first.branch(branch, "main")).commit()
        self.at[self.first] = "two"

    def free(self):
        names = self.first.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
        return [name for name in names if name not in self.at.values() and name != "bob"]

    def step(self):
        for _ in range(self.random.choice([1, 1, 2])):
            moves = [self.switch] * 4 + [self.land] * 2
            moves += self.add, self.remove, self.branch, self.commit, self.tidy, self.push, self.undo
            while not (done := self.random.choice(moves)(self.random.choice([*self.at]))):
                pass
            self.steps.append(done)
        self.office.sync()
        self.steps.append("/")

    def switch(self, repo):
        if branch := self.random.choice(self.free() or [None]):
            repo.git("switch", "-q", branch)
            self.at[repo] = branch
        return branch and f"{repo.root.name} to {branch}"

    def branch(self, repo):
        if self.at[repo] == "main" and "next" not in (*self.free(), *self.at.values()):
            self.at[repo.branch("next").write("next.txt", "next\n").commit()] = "next"
            return f"{repo.root.name} branches"
        return None

    def add(self, _):
        if len(self.at) < 3 and (branch := self.random.choice(self.free() or [None])):
            root = self.first.root.parent / f"tree{len(self.steps)}"
            self.first.git("worktree", "add", "-q", root, branch)
            self.at[Repo(root)] = branch
            return f"{root.name} added on {branch}"
        return None

    def remove(self, repo):
        if repo is not self.first:
            self.first.git("worktree", "remove", repo.root)
            del self.at[repo]
            return f"{repo.root.name} removed"
        return None

    def commit(self, repo):
        if self.at[repo] == "main" and self.has_landed:
            repo.write("notes.txt", f"{len(self.steps)}\n").commit()
            return "commit on main"
        return None

    def land(self, repo):
        if self.has_landed or ("main" in self.at.values() and self.at[repo] != "main"):
            return None
        self.has_landed = True
        if self.at[repo] != "main":
            repo.git("fetch", "-q", ".", "one:main")
            return "fetched"
        how = self.random.choice(["--ff", "--no-ff", "--squash"])
        repo.git("merge", "-q", "--no-edit", how, "one")
        if how == "--squash":
            repo.commit("squashed")
        return f"merged {how}"

    def tidy(self, _):
        if self.has_landed and "one" in self.free():
            self.first.git("branch", "-q", "-D", "one")
            return "one deleted"
        return None

    def push(self, repo):
        if self.has_landed and self.random.random() < 0.3:
            repo.git("push", "-q", "origin", "main")
            return "pushed"
        return None

    def undo(self, repo):
        """While both branches are out, so that they are compared again."""
        is_unpushed = self.has_landed and "pushed" not in self.steps and "next" not in self.free()
        if is_unpushed and self.at[repo] == "main" and {"one", "two"} <= {*self.at.values()}:
            repo.git("reset", "-q", "--hard", "origin/main")
            self.has_landed = False
            return "undone"
        return None

    def on(self, branch):
        """The worktree that has it, once the first has switched to it if none has."""
        if branch not in self.at.values():
            self.first.git("switch", "-q", branch)
            self.at[self.first] = branch
            self.steps.append(f"bob to {branch}")
            if self.random.random() < 0.5:
                self.office.sync()
                self.steps.append("/")
        return next(repo for repo, name in self.at.items() if name == branch)

    def finish(self):
        """Returns how the card should end."""
        if not self.has_landed:
            self.land(self.on("main"))
        self.on("two")
        self.office.sync()
        how = self.random.choice(["reset", "rework", "take main", "land"])
        self.steps += ["/", how]
        if how in ("reset", "rework"):
            self.on("two").git("reset", "-q", "--hard", "HEAD^")
            if how == "rework":
                self.on("two").line(30, "elsewhere").commit()
            return "abandoned" if how == "reset" else "avoided"
        repo = self.on("main" if how == "land" else "two")
        repo.git("merge", "-q", "--no-edit", "two" if how == "land" else "main", check=False)
        self.office.sync()
        if repo.git("ls-files", "--unmerged"):
            repo.write("app.txt", numbered()).line(10, "both").commit()
        else:
            repo.replace("shop/views.py", "parse_date", "parse_day").commit()
        return "resolved_in_merge"

    def collides(self):
        return "two" in self.at.values() and (self.has_landed or "one" in self.at.values())


@pytest.mark.parametrize("seed", [*range(12), 19, 21, 26, 35])
def test_one_collision_has_one_card_wherever_the_branches_are(origin, seed):
    office = Office(origin, {**SHOP, "app.txt": numbered()})
    walk = Walk(office, seed)
    office.sync()
    for _ in range(10):
        walk.step()
        live = [one for one in office.state.episodes.values() if not one.gone and one.collision.severity != "info"]
        assert len(live) == walk.collides(), walk.steps
        assert all(one.is_on_a_card for one in live), walk.steps
        assert sum(card.interrupts("bob") for card in office.cards) <= 1, walk.steps
        assert ("bob", "cleared") not in heard(office), walk.steps
        assert not any(card.ended for card in cards(office)), walk.steps
    ending = walk.finish()
    office.sync()
    office.sync()
    assert [card.ended for card in cards(office)] == [ending], walk.steps
    assert [one for one in office.standing() if one[2] != "info"] == [], walk.steps
