import pytest

from tests.support.given import Given, edit


@pytest.fixture
def card():
    pod = Given("alice", "bob")
    pod.reports("alice", edit(10, "hers")), pod.reports("bob", edit(10, "his"))
    return pod.cards[0]
