import pytest

from tests.agents.calling import SOURCE


@pytest.fixture
def trees(origin):
    """Our worktree, and another that has changed line 8 of app.py."""
    ours = origin.found({"app.py": SOURCE, "lib/util.py": SOURCE, "yarn.lock": "1\n"}).seed.branch("ours")
    return ours, ours.worktree("theirs").replace("app.py", "+= 1", "+= 100")
