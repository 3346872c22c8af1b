"""What each coding agent sends to a hook, and the answer that it takes."""

import json
import os
import re
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from connectors.hooks.edits import Rewrite
    from connectors.hooks.shell import GitCall

MAX_PATHS = 200
MAX_ADDRESSES = 3
CHECKOUT_TOOLS = ("check_task", "plan_task", "start_task", "who_is_working", "list_interventions")
"""Podmate's own MCP tools that take a `checkout`."""


class Dialect(NamedTuple):
    """The events before and after a tool runs, and each tool's kind.

    Gemini CLI takes no context before a tool, and its subagents' calls look just like their parent's.
    """

    before: str
    after: str
    tools: dict[str, str]
    takes_context_before: bool = True
    names_subagents: bool = True


DIALECTS = {
    "claude-code": Dialect(
        "PreToolUse",
        "PostToolUse",
        dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit")
        | {"Read": "read", "Bash": "shell", "PowerShell": "shell", "WebSearch": "search", "WebFetch": "fetch"}
        | {f"mcp__podmate__{tool}": "podmate" for tool in CHECKOUT_TOOLS},
    ),
    "codex": Dialect("PreToolUse", "PostToolUse", {"apply_patch": "edit", "Bash": "shell"}),
    "gemini": Dialect(
        "BeforeTool",
        "AfterTool",
        dict.fromkeys(("write_file", "replace"), "edit")
        | dict.fromkeys(("read_file", "read_many_files"), "read")
        | {"run_shell_command": "shell", "google_web_search": "search", "web_fetch": "fetch"}
        | {"invoke_agent": "subagent"},
        takes_context_before=False,
        names_subagents=False,
    ),
}


class Call(NamedTuple):
    """`session` is one context window, where the agent tells them apart. `files` are by absolute path, each with what
    the call does to it if that is known. `research` is of (topic, address).
    """

    agent: str
    event: str
    session: str
    cwd: str
    kind: str | None
    given: dict[str, Any]
    files: "dict[str, Rewrite | None]"
    git: "list[GitCall]"
    research: list[tuple[str, str]]

    @property
    def is_before(self) -> bool:
        return self.event == DIALECTS[self.agent].before

    @property
    def can_deny(self) -> bool:
        return self.kind == "edit" and self.is_before

    @property
    def takes_context(self) -> bool:
        return DIALECTS[self.agent].takes_context_before or not self.is_before


def parse(agent: str, data: bytes) -> Call | None:
    """None for anything but a tool call."""
    dialect = DIALECTS[agent]
    try:
        sent = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(sent, dict) or sent.get("hook_event_name") not in (dialect.before, dialect.after):
        return None
    tool = _text(sent, "tool_name")
    given = sent.get("tool_input")
    kind = dialect.tools.get(tool)
    given = given if isinstance(given, dict) else {"command": given}
    cwd = folder = os.path.abspath(_text(sent, "cwd"))
    command = _text(given, "command", "input", "patch")
    files: dict[str, Rewrite | None] = {}
    git: list[GitCall] = []
    if kind in ("read", "edit"):
        files = dict.fromkeys(_texts(given, "file_path", "notebook_path", "absolute_path", "include"))
    if kind == "shell":
        from connectors.hooks import shell

        powershell = tool == "PowerShell" or (sys.platform == "win32" and agent != "claude-code")
        folder = os.path.join(cwd, _text(given, "dir_path", "workdir"))
        _, named, git = shell.read(command, folder, powershell)
        if "apply_patch" in command and " File: " in command:
            kind = "edit"
            folder = shell.read(command.partition("apply_patch")[0], folder, powershell).folder
        else:
            files = dict.fromkeys(named)
    if kind == "edit":
        from connectors.hooks.edits import rewrite_in, rewrites_in_patch

        files = dict.fromkeys(files, rewrite_in(given)) | rewrites_in_patch(command)
    paths = [path for path in files if "\0" not in path][:MAX_PATHS]
    files = {os.path.join(folder, os.path.expanduser(path)): files[path] for path in paths}
    session = json.dumps([agent, _text(sent, "session_id")[:200], _text(sent, "agent_id")[:200]])
    return Call(agent, sent["hook_event_name"], session, cwd, kind, given, files, git, _research(kind, given))


def context(call: Call, text: str) -> str:
    """With no decision: `allow` would skip the user's own permission prompt. What no model hears, the user does."""
    if not call.takes_context:
        return json.dumps({"systemMessage": text})
    return json.dumps({"hookSpecificOutput": {"hookEventName": call.event, "additionalContext": text}})


def denial(call: Call, text: str) -> str:
    if call.agent == "gemini":
        return json.dumps({"decision": "deny", "reason": text})
    decision = {"hookEventName": call.event, "permissionDecision": "deny", "permissionDecisionReason": text}
    return json.dumps({"hookSpecificOutput": decision})


def with_checkout(call: Call, root: str) -> str:
    """Claude Code leaves an MCP server where it started it, and tells only a hook where the caller is now."""
    given = call.given | {"checkout": root}
    return json.dumps({"hookSpecificOutput": {"hookEventName": call.event, "updatedInput": given}})


def _research(kind: str | None, given: dict[str, Any]) -> list[tuple[str, str]]:
    if kind == "search" and (query := _text(given, "query")):
        return [(query, "")]
    if kind == "fetch":
        addresses = _texts(given, "url") or re.findall(r"https?://[^\s<>\"']+", _text(given, "prompt"))
        return [("", address.rstrip(".,;)")) for address in addresses[:MAX_ADDRESSES]]
    return []


def _texts(given: dict[str, Any], *keys: str) -> list[str]:
    values = (given.get(key) for key in keys)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str) and item]


def _text(given: dict[str, Any], *keys: str) -> str:
    return " ".join(_texts(given, *keys))
