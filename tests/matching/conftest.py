import pytest

from streams.matching.loading import load_embedder


@pytest.fixture(scope="session")
def model():
    """The real default model, downloaded on the first run."""
    return load_embedder({})
