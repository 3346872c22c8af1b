"""Adds Podmate to the MCP servers of a coding agent or an editor, and takes it out again."""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from connectors.hooks import user_files
from connectors.hooks.install import settings_path
from connectors.hooks.settings_file import SettingsFile
from schemas.errors import PodmateError

NAME = "podmate"
_OUR_TABLE = re.compile(r"(?m)(?:\r?\n)?^\[mcp_servers\.podmate\]\r?\n(?:\w+ *=.*\n?)*")


class McpClient(NamedTuple):
    """An editor's list is in the `project`, which it then serves. A coding agent's is the user's, for every folder."""

    title: str
    program: str
    member: str = "mcpServers"
    allows_comments: bool = False
    project: str | None = None


CLIENTS = {
    "claude-code": McpClient("Claude Code", "claude"),
    "codex": McpClient("Codex", "codex"),
    "gemini": McpClient("Gemini CLI", "gemini", allows_comments=True),
    "vscode": McpClient("VS Code", "code", "servers", True, ".vscode/mcp.json"),
    "cursor": McpClient("Cursor", "cursor", allows_comments=True, project=".cursor/mcp.json"),
}


def is_here(name: str) -> bool:
    """Its program is on PATH, or it has made its folder."""
    client = CLIENTS[name]
    folder = Path.home() / Path(client.project).parent if client.project else settings_path(name, None).parent
    return bool(shutil.which(client.program)) or folder.is_dir()


def list_of(name: str, root: Path) -> Path:
    if project := CLIENTS[name].project:
        return root / project
    settings = settings_path(name, None)
    if name == "claude-code":
        return (settings.parent if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
    return settings.with_name("config.toml") if name == "codex" else settings


def is_listed(name: str, path: Path) -> bool:
    if name == "codex":
        return NAME in _toml_servers(path, _text(path))
    return NAME in _file(name, path).value


def add(name: str, path: Path, command: Sequence[str]) -> None:
    program, *arguments = command
    if name != "codex":
        file = _file(name, path)
        file.save(file.value | {NAME: {"command": program, "args": arguments}})
        return
    text = _text(path)
    # A JSON string is a TOML string too.
    quoted = [json.dumps(value, ensure_ascii=False) for value in (program, arguments)]
    table = f"[mcp_servers.{NAME}]\ncommand = {quoted[0]}\nargs = {quoted[1]}\n"
    text += ("\n" * bool(text) + table).replace("\n", "\r\n" if "\r\n" in text else "\n")
    _toml_servers(path, text)
    user_files.replace(path, text.encode(), 0o600)


def remove(name: str, path: Path) -> None:
    if name != "codex":
        file = _file(name, path)
        file.save({key: server for key, server in file.value.items() if key != NAME})
        return
    if NAME in _toml_servers(path, text := _OUR_TABLE.sub("", _text(path))):
        raise PodmateError(f"{path} has settings of yours for Podmate, so it was left as it is: take them out by hand.")
    if text or path.is_symlink():
        user_files.replace(path, text.encode(), 0o600)
    else:
        path.unlink()


def _file(name: str, path: Path) -> SettingsFile:
    return SettingsFile(path, CLIENTS[name].member, CLIENTS[name].allows_comments)


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode() if path.exists() else ""
    except UnicodeError:
        raise PodmateError(f"{path} is not UTF-8, so it was left as it is.") from None


def _toml_servers(path: Path, text: str) -> dict[str, object]:
    try:
        return dict(tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {}))
    except (ValueError, TypeError) as error:
        raise PodmateError(f"{path} cannot take another MCP server ({error}), so it was left as it is.") from None
