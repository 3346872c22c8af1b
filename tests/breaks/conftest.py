import pytest

from tests.breaks.merging import Merges


@pytest.fixture(scope="session")
def merged(tmp_path_factory):
    return Merges(tmp_path_factory.mktemp("merges"))
