import pytest_asyncio

from tests.agents.conftest import trees as trees
from tests.support.editor import editing


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def window():
    """One server for many repositories, as in an editor with several folders open."""
    async with editing() as opened:
        yield opened


@pytest_asyncio.fixture(loop_scope="module")
async def editor(window):
    yield window
    window.close_all()
