import pytest

from tests.follow_up.git_steps import land
from tests.support.office import Office
from tests.support.repos import numbered

FILES = {name: numbered() for name in ("app.txt", "b.txt", "c.txt", "d.txt")}


@pytest.fixture
def office(origin):
    return Office(origin, FILES)


@pytest.fixture
def conflicting(office):
    """Alice and bob, each with a commit to line 10, and each told once."""
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").commit()
    bob.line(10, "his").commit()
    office.sync()
    assert office.told() == {"alice": ["app.txt"], "bob": ["app.txt"]}
    return alice, bob


@pytest.fixture
def overtaken(office):
    """Bob, whose uncommitted work conflicts with what alice has just landed."""
    alice, bob = office.hire("alice", "bob")
    alice.line(10, "hers").commit()
    bob.line(10, "his")
    office.sync()
    land(alice)
    office.sync()
    return bob
