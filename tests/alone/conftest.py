import os
import time

import pytest

from tests.support.repos import numbered


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PODMATE_HOME", str(tmp_path / "podmate"))
    return tmp_path / "podmate"


@pytest.fixture
def me(origin):
    """A clone on its own branch."""
    return origin.found({name: numbered() for name in ("app.txt", "b.txt", "c.txt")}).clone("me").branch("mine")


@pytest.fixture
def pushes(origin, me):
    """Someone else changes a line on a new branch, and it is fetched."""

    def push(branch, line=10, path="app.txt", author="Ida Lund", days=0, start="main"):
        origin.seed.branch(branch, start).line(line, branch, path).git("add", "-A")
        at = f"{int(time.time()) - days * 86_400} +0000"
        made = {"GIT_AUTHOR_NAME": author, "GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at}
        origin.seed.git("commit", "-qm", branch, env=os.environ | made)
        origin.seed.git("push", "-q", "origin", branch)
        origin.seed.git("switch", "-q", "main")
        me.git("fetch", "-q")

    return push
