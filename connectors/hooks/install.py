"""Adds Podmate's hook to a coding agent's settings, and takes it out again."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from connectors.hooks.calls import DIALECTS
from connectors.hooks.settings_file import SettingsFile

TIMEOUT_SECONDS = 10


class _Layout(NamedTuple):
    """`variable` moves the user's folder, or with `holds_folder` the home that it is in."""

    folder: str
    user_file: str
    project_file: str
    variable: str
    holds_folder: bool = False


_LAYOUTS = {
    "claude-code": _Layout(".claude", "settings.json", "settings.local.json", "CLAUDE_CONFIG_DIR"),
    "codex": _Layout(".codex", "hooks.json", "hooks.json", "CODEX_HOME"),
    "gemini": _Layout(".gemini", "settings.json", "settings.json", "GEMINI_CLI_HOME", holds_folder=True),
}


def settings_path(agent: str, project: Path | None) -> Path:
    layout = _LAYOUTS[agent]
    if project:
        return project / layout.folder / layout.project_file
    moved = os.environ.get(layout.variable)
    if moved and not layout.holds_folder:
        return Path(moved) / layout.user_file
    return Path(moved or Path.home()) / layout.folder / layout.user_file


def command_line(program: Sequence[str], agent: str, platform: str = sys.platform) -> str:
    """For the shell that runs the hook. On Windows that is Git's for Claude Code and git, and otherwise PowerShell."""
    first = program[0]
    rest = [*program[1:], "hook", agent]
    if platform == "win32":
        first = first.replace("\\", "/")
        if agent in ("codex", "gemini") and not re.fullmatch(r"[\w:/.-]+", first):
            return " ".join(("&", "'" + first.replace("'", "''") + "'", *rest))
    return shlex.join((first, *rest))


def install(path: Path, agent: str, program: Sequence[str]) -> bool:
    """False if it was there already. One from another installation of Podmate is replaced."""
    file = SettingsFile(path, "hooks", allows_comments=agent == "gemini")
    wanted = _groups(agent, command_line(program, agent))
    rest = _without_ours(file.value, agent)
    in_place = {event: [group for group in file.groups(event) if group != wanted[event]] for event in wanted}
    if all(in_place[event] == rest.get(event, []) and file.groups(event).count(wanted[event]) == 1 for event in wanted):
        return False
    file.save(rest | {event: [*rest.get(event, []), group] for event, group in wanted.items()})
    return True


def is_installed(path: Path, agent: str) -> bool:
    hooks = SettingsFile(path, "hooks", allows_comments=agent == "gemini").value
    return _without_ours(hooks, agent) != hooks


def uninstall(path: Path, agent: str) -> bool:
    """False if it was not there."""
    file = SettingsFile(path, "hooks", allows_comments=agent == "gemini")
    if (rest := _without_ours(file.value, agent)) == file.value:
        return False
    file.save(rest)
    return True


def _groups(agent: str, command: str) -> dict[str, Any]:
    dialect = DIALECTS[agent]
    if agent != "gemini":
        hook = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        return {dialect.before: {"matcher": "|".join(dialect.tools), "hooks": [hook]}}
    hook = {"name": "podmate", "type": "command", "command": command, "timeout": 1000 * TIMEOUT_SECONDS}
    early = [tool for tool, kind in dialect.tools.items() if kind in ("edit", "shell", "subagent")]
    return {
        event: {"matcher": f"^({'|'.join(tools)})$", "hooks": [hook]}
        for event, tools in ((dialect.before, early), (dialect.after, [*dialect.tools]))
    }


def _without_ours(hooks: dict[str, Any], agent: str) -> dict[str, Any]:
    """A group or an event goes only if ours was all that it had."""

    def pruned(group: Any) -> list[Any]:
        if not (isinstance(group, dict) and isinstance(group.get("hooks"), list) and group["hooks"]):
            return [group]
        others = [hook for hook in group["hooks"] if not _is_ours(hook, agent)]
        return [group | {"hooks": others}] if others else []

    rest = {}
    for event, groups in hooks.items():
        kept = [one for group in groups for one in pruned(group)] if isinstance(groups, list) else groups
        if kept or not groups:
            rest[event] = kept
    return rest


def _is_ours(hook: Any, agent: str) -> bool:
    """The whole command must be Podmate's: one that also does something else is the user's."""
    command = hook.get("command") if isinstance(hook, dict) else None
    try:
        first, *rest = shlex.split(command.removeprefix("& ")) if isinstance(command, str) else [""]
    except ValueError:
        return False
    if rest == ["hook", agent]:
        return first.removesuffix(".exe").endswith("podmate")
    return rest == ["-P", "-m", "podmate", "hook", agent]
