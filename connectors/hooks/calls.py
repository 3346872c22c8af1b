"""What each coding agent sends to a hook, and the answer that it takes."""

import json
import os
import re
from typing import Any, NamedTuple

MAX_PATHS = 200
MAX_COMMAND = 4_000
MAX_ADDRESSES = 3


class Dialect(NamedTuple):
    """The events before and after a tool runs, and each tool's kind. Gemini CLI takes no context before a tool."""

    before: str
    after: str
    tools: dict[str, str]
    takes_context_before: bool = True


DIALECTS = {
    "claude-code": Dialect(
        "PreToolUse",
        "PostToolUse",
        dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit")
        | {"Read": "read", "Bash": "shell", "WebSearch": "search", "WebFetch": "fetch"},
    ),
    "codex": Dialect("PreToolUse", "PostToolUse", {"apply_patch": "edit", "Bash": "shell"}),
    "gemini": Dialect(
        "BeforeTool",
        "AfterTool",
        dict.fromkeys(("write_file", "replace"), "edit")
        | dict.fromkeys(("read_file", "read_many_files"), "read")
        | {"run_shell_command": "shell", "google_web_search": "search", "web_fetch": "fetch"},
        takes_context_before=False,
    ),
}


class Call(NamedTuple):
    """`session` is one context window: a subagent has its own. `research` is of (topic, address)."""

    agent: str
    event: str
    session: str
    cwd: str
    paths: list[str]
    edits: bool
    research: list[tuple[str, str]]

    @property
    def can_deny(self) -> bool:
        return self.edits and self.event == DIALECTS[self.agent].before

    @property
    def takes_context(self) -> bool:
        return DIALECTS[self.agent].takes_context_before or self.event == DIALECTS[self.agent].after


def parse(agent: str, data: bytes) -> Call | None:
    """None for anything but a tool call. `paths` are absolute."""
    dialect = DIALECTS[agent]
    try:
        sent = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(sent, dict) or sent.get("hook_event_name") not in (dialect.before, dialect.after):
        return None
    kind, given = dialect.tools.get(_text(sent, "tool_name")), sent.get("tool_input")
    given = given if isinstance(given, dict) else {"command": given}
    cwd = folder = os.path.abspath(_text(sent, "cwd"))
    paths, research, command = list[str](), list[tuple[str, str]](), _text(given, "command", "input", "patch")
    if kind in ("read", "edit"):
        paths = [*_texts(given, "file_path", "notebook_path", "absolute_path", "include"), *_patched(command)]
    elif kind == "shell":
        folder = os.path.join(cwd, _text(given, "dir_path", "workdir"))
        if "apply_patch" in command and (paths := _patched(command)):
            kind, folder = "edit", _named(command.partition("apply_patch")[0], folder)[0]
        else:
            paths = _named(command, folder)[1]
    elif kind == "search" and (query := _text(given, "query")):
        research = [(query, "")]
    elif kind == "fetch":
        addresses = _texts(given, "url") or re.findall(r"https?://[^\s<>\"']+", _text(given, "prompt"))
        research = [("", address.rstrip(".,;)")) for address in addresses[:MAX_ADDRESSES]]
    paths = [os.path.join(folder, os.path.expanduser(path)) for path in dict.fromkeys(paths) if "\0" not in path]
    session = json.dumps([agent, _text(sent, "session_id")[:200], _text(sent, "agent_id")[:200]])
    return Call(agent, sent["hook_event_name"], session, cwd, paths[:MAX_PATHS], kind == "edit", research)


def context(call: Call, text: str) -> str:
    """With no decision: `allow` would skip the user's own permission prompt."""
    return json.dumps({"hookSpecificOutput": {"hookEventName": call.event, "additionalContext": text}})


def denial(call: Call, text: str) -> str:
    if call.agent == "gemini":
        return json.dumps({"decision": "deny", "reason": text})
    decision = {"hookEventName": call.event, "permissionDecision": "deny", "permissionDecisionReason": text}
    return json.dumps({"hookSpecificOutput": decision})


def _texts(given: dict[str, Any], *keys: str) -> list[str]:
    values = (given.get(key) for key in keys)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, str) and item]


def _text(given: dict[str, Any], *keys: str) -> str:
    return " ".join(_texts(given, *keys))


def _patched(patch: str) -> list[str]:
    """Every file that an `apply_patch` adds, changes, deletes or moves to. Its content is never at the margin."""
    if "*** " not in patch:
        return []
    return [path.strip() for path in re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)]


def _named(command: str, folder: str) -> tuple[str, list[str]]:
    """The folder that a shell command ends in, and the existing files that it names. Codex reads in no other way."""
    found, previous = [], ""
    for parts in re.findall(r"""'([^']*)'|"([^"]*)"|((?:\\ |[^\s'";&|<>()])+)""", command[:MAX_COMMAND]):
        word = (parts[0] or parts[1] or parts[2].replace("\\ ", " ")).replace("\0", "")
        path = os.path.join(folder, os.path.expanduser(word))
        if previous == "cd" and os.path.isdir(path):
            folder = path
        elif os.path.isfile(path):
            found.append(path)
        previous = word
    return folder, found
