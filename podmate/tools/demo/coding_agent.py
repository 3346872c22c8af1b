"""A scripted coding agent: the official MCP client, talking to a real `podmate mcp`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from podmate.settings import SELF
from podmate.tools.demo.cast import BeatMissed, Member


@contextmanager
def coding_agent(member: Member) -> Iterator[Callable[..., Any]]:
    """Gives a function that calls a tool by name, and returns its structured result."""
    env = dict(os.environ | member.cast.env)
    server = StdioServerParameters(command=SELF[0], args=[*SELF[1:], "mcp"], cwd=member.root, env=env)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def call(tool: str, **arguments: str) -> Any:
            result = portal.call(client.call_tool, tool, arguments)
            if result.is_error:
                raise BeatMissed(f"The MCP tool {tool} failed: {result.content}")
            return result.structured_content

        yield call
