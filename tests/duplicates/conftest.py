import pytest

from tests.duplicates.changes import SHOP
from tests.support.office import Office


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PODMATE_HOME", str(tmp_path / "podmate"))


@pytest.fixture
def office(origin):
    return Office(origin, SHOP)


@pytest.fixture
def trees(origin):
    ours = origin.found(SHOP).clone("ours").branch("ours")
    return ours, ours.worktree("theirs")
