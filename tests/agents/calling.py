"""Calls the hooks and the MCP server as an agent does."""

import json
import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from connectors.hooks.calls import parse
from podmate.laptop.hooks.call import answer
from podmate.settings import SELF

SOURCE = "".join(f"def step_{n}(value):\n    value += {n}\n    value *= 2\n    return value\n\n\n" for n in range(6))


def call(cwd, tool="Read", event="PreToolUse", session="one", **given):
    return {"session_id": session, "cwd": str(cwd), "hook_event_name": event, "tool_name": tool, "tool_input": given}


def answered(sent, agent="claude-code"):
    """In this process, which spares starting one."""
    text = answer(parse(agent, json.dumps(sent).encode()))
    return text and json.loads(text)


def told(sent, agent="claude-code"):
    """The context that the agent gets, which must come with no decision."""
    if not (reply := answered(sent, agent)):
        return ""
    context = reply["hookSpecificOutput"]["additionalContext"]
    assert reply == {"hookSpecificOutput": {"hookEventName": sent["hook_event_name"], "additionalContext": context}}
    return context


def read(repo, path="app.py", session="one"):
    return told(call(repo.root, session=session, file_path=str(repo.root / path)))


def edit(repo, old, new, path="app.py", session="one"):
    return told(call(repo.root, "Edit", session=session, file_path=path, old_string=old, new_string=new))


def commit(repo, command="git commit -am work"):
    return told(call(repo.root, "Bash", command=command))


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __call__(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refused(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error and "\n" not in content.text and len(content.text) < 300
        return content.text


@contextmanager
def mcp_agent(cwd, env=None):
    """The SDK's own client, on `podmate mcp` as a process."""
    server = StdioServerParameters(command=SELF[0], args=[*SELF[1:], "mcp"], cwd=cwd, env=os.environ | (env or {}))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)
