import pytest

from tests.breaks.merging import SHOP
from tests.support.office import Office
from tests.support.repos import numbered


@pytest.fixture
def office(origin):
    return Office(origin, {**SHOP, "app.txt": numbered()})


@pytest.fixture
def main(office):
    (bob,) = office.hire("bob")
    bob.git("switch", "-q", "main")
    return bob
