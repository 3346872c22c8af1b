"""Real repositories to act in, and real merges to check predictions against."""

import os
import shutil
import subprocess
import tempfile
from itertools import combinations
from pathlib import Path

from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.repository import locate
from connectors.git.work.reader import Reader
from connectors.git.work.worktrees import Checkouts
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import Named
from schemas.codec import decode, encode
from schemas.domain.work import Work
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import alone, between
from streams.rules.prediction.workspace import Workspace

KEYED = Keyed(b"test")


def numbered(count=40, word="line"):
    return "".join(f"{word} {number}\n" for number in range(1, count + 1))


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    def git(self, *arguments, check=True, env=None):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, capture_output=True, env=os.environ | (env or {})
        )
        assert done.returncode == 0 or not check, done.stderr
        return os.fsdecode(done.stdout).strip()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def replace(self, path, old, new):
        content = (self.root / path).read_bytes().decode()
        assert old in content
        return self.write(path, content.replace(old, new, 1))

    def line(self, number, text, path="app.txt"):
        """Replace the line that `numbered` gave this number. With None, remove it."""
        return self.replace(path, f"line {number}\n", "" if text is None else text + "\n")

    def remove(self, path):
        target = self.root / path
        shutil.rmtree(target) if target.is_dir() else target.unlink()
        return self

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)
        return self

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def branch(self, name, *start):
        self.git("switch", "-q", "-c", name, *start)
        return self

    def worktree(self, name, where=None, start="HEAD"):
        root = where or self.root.parent / name
        self.git("worktree", "add", "-q", "-b", name, root, start)
        return Repo(root)

    def work(self):
        return Reader(locate(self.root), KEYED).work()

    def changed(self):
        return {file.path: file.status for file in self.work().changes.files if file.status != "undone"}

    def snapshot(self):
        """A commit of everything in the worktree, made without touching its index or branch."""
        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", "HEAD", env=env)
            self.git("add", "-A", env=env)
            return self.git("commit-tree", "-p", "HEAD", "-m", "snapshot", self.git("write-tree", env=env))


class Origin:
    """A bare repository, and `seed`, a clone through which other people's work lands on it."""

    def __init__(self, folder):
        self.folder, self.url = folder, folder / "origin.git"

    def found(self, files=None, branch="main"):
        Repo(self.folder).git("init", "-q", "--bare", "-b", branch, self.url)
        self.seed = self.clone("seed")
        self.seed.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        for path, content in ({"app.txt": numbered()} if files is None else files).items():
            self.seed.write(path, content)
        self.land(f"found {self.folder}")
        return self

    def land(self, message="land"):
        self.seed.commit(message).git("push", "-q", "origin", "HEAD")

    def clone(self, name, *options):
        Repo(self.folder).git("clone", "-q", *options, f"file://{self.url}" if options else self.url, name)
        return Repo(self.folder / name)

    def pair(self, files=None):
        self.found(files)
        return self.clone("alice").branch("alice"), self.clone("bob").branch("bob")


def collisions(*repos, kind="file"):
    checked = check(Named(Checkouts.named([repo.root for repo in repos])))
    assert checked.problems == []
    return [collision for collision in checked.collisions if collision.kind == kind]


def causes(*repos, kind="file"):
    return {collision.path: collision.cause for collision in collisions(*repos, kind=kind)}


def reported(*repos):
    """The collisions that the rules find in these checkouts' reports alone, as they come off the wire."""
    workspaces = [Workspace(str(repo.root), repo.root.name, decode(encode(repo.work()), Work)) for repo in repos]
    pairs = [collision for pair in combinations(workspaces, 2) for collision in between(*pair, Evidence())]
    return pairs + [collision for workspace in workspaces for collision in alone(workspace, Evidence())]


def foreseen(*repos, kind="file"):
    return {collision.path: collision.cause for collision in reported(*repos) if collision.kind == kind}


def agreed(*repos, kind="file"):
    """The causes, on which `check` and the reports must agree."""
    checked = causes(*repos, kind=kind)
    assert checked == foreseen(*repos, kind=kind)
    return checked


def merged_by_git(left, right):
    """The paths that git's own merge of the two worktrees leaves unmerged."""
    ours, theirs = left.snapshot(), right.snapshot()
    left.git("fetch", "-q", "--no-write-fetch-head", "--no-recurse-submodules", right.root, theirs)
    names = left.git("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs, check=False)
    return {name.partition("~")[0] for name in names.split("\0")[1:] if name}
