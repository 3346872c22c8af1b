"""Finds the settings that keep a coding agent from running Podmate's hook, in each file that the agent reads."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from connectors.hooks.install import command_line, settings_path
from schemas.text import decode_text

_SYSTEM = {
    "claude-code": ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "C:/Program Files/ClaudeCode"),
    "codex": ("/etc/codex", "/etc/codex", "C:/ProgramData/OpenAI/Codex"),
    "gemini": ("/etc/gemini-cli", "/Library/Application Support/GeminiCli", "C:/ProgramData/gemini-cli"),
}


class Setting(NamedTuple):
    source: Path | str
    name: str
    value: Any

    def __str__(self) -> str:
        return f"{self.source} sets {self.name} to {json.dumps(self.value, default=str)[:200]}"


def system_folder(agent: str) -> Path:
    return Path(_SYSTEM[agent][{"darwin": 1, "win32": 2}.get(sys.platform, 0)])


def switched_off(
    agent: str, installed: Path, projects: list[Path], system: Path, program: Iterable[str]
) -> list[Setting]:
    """`installed` holds the hook. `projects` are the folders whose own settings apply, the weakest first."""
    user = settings_path(agent, None)
    if agent == "claude-code":
        return [*_claude_code(user, projects, system)]
    if agent == "codex":
        return [*_codex(user.parent, projects, system, installed)]
    return [*_gemini(user, projects, system, command_line([*program], agent))]


def _claude_code(user: Path, projects: list[Path], system: Path) -> Iterator[Setting]:
    managed = [system / "managed-settings.json", *sorted(system.glob("managed-settings.d/*.json"))]
    own = [folder / ".claude" / name for folder in projects for name in ("settings.json", "settings.local.json")]
    yield from _winner([user, *own, *managed], True, "disableAllHooks")
    yield from _winner(managed, True, "allowManagedHooksOnly")
    for one in _settings(managed, "strictPluginOnlyCustomization")[-1:]:
        if one.value is True or (isinstance(one.value, list) and "hooks" in one.value):
            yield one
    for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"):
        found = [
            Setting("The environment", name, os.environ.get(name)),
            *_settings([user, *own, *managed], f"env.{name}"),
        ]
        if str(found[-1].value).lower() in ("1", "true", "yes", "on"):
            yield found[-1]


def _codex(home: Path, projects: list[Path], system: Path, installed: Path) -> Iterator[Setting]:
    user = home / "config.toml"
    required = system / "requirements.toml"
    own = [folder / ".codex/config.toml" for folder in projects]
    names = ["features.codex_hooks", "features.hooks"]
    files = [system / "config.toml", user, *own, system / "managed_config.toml", required]
    for profile in _settings([user], "profile"):
        names += [f"profiles.{profile.value}.{name}" for name in names]
    yield from _winner(files, False, *names)
    yield from _winner([required], True, "allow_managed_hooks_only")
    # `/hooks` switches one off by its file, event and place.
    groups = [group for one in _settings([installed], "hooks.PreToolUse") for group in one.value]
    ours = {f"{installed}:pre_tool_use:{at}:0" for at, group in enumerate(groups) if "podmate hook" in str(group)}
    for states in _settings([user], "hooks.state"):
        for key in ours:
            with suppress(KeyError, TypeError):
                if states.value[key]["enabled"] is False:
                    yield Setting(user, f'hooks.state."{key}".enabled', False)


def _gemini(user: Path, projects: list[Path], system: Path, command: str) -> Iterator[Setting]:
    last = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or system / "settings.json")
    first = Path(os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or last.with_name("system-defaults.json"))
    files = [first, user, *(folder / ".gemini/settings.json" for folder in projects), last]
    yield from _winner(files, False, "hooksConfig.enabled")
    # The files' lists are joined.
    for one in _settings(files, "hooksConfig.disabled"):
        if isinstance(one.value, list) and ("podmate" in one.value or command in one.value):
            yield one


def _winner(files: list[Path], off: bool, *names: str) -> list[Setting]:
    """The strongest setting, if it says `off`."""
    return [one for one in _settings(files, *names)[-1:] if one.value is off]


def _settings(files: list[Path], *names: str) -> list[Setting]:
    found = []
    for file in dict.fromkeys(files):
        settings = _read(file)
        for name in names:
            with suppress(KeyError, TypeError):
                value = settings
                for key in name.split("."):
                    value = value[key]
                found.append(Setting(file, name, value))
    return found


def _read(file: Path) -> Any:
    """A file that cannot be read sets nothing. Gemini CLI allows comments."""
    with suppress(OSError, ValueError, RecursionError):
        text = decode_text(file.read_bytes())
        if file.suffix == ".toml":
            return tomllib.loads(text)
        return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/', lambda found: found[1] or "", text))
    return {}
