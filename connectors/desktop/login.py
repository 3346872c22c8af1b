"""Starts a command at login: a systemd user unit, a launchd agent or a Windows task. None needs an administrator."""

import getpass
import os
import plistlib
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from schemas.errors import PodmateError

NAME = "podmate"
LABEL = "podmate.watch"

Command = tuple[str, ...]

_TASK = """<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals><Principal id="Me"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>99</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Me"><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


class LoginItem(NamedTuple):
    """`stop` may fail, as when nothing is running. `output` says where the command's messages go."""

    path: Path
    content: bytes
    start: list[Command]
    stop: list[Command]
    output: str


def entry(command: Sequence[str], env: Mapping[str, str], home: Path, platform: str = sys.platform) -> LoginItem:
    """`home` is Podmate's own folder."""
    if odd := next((text for text in (*command, *env.values()) if not text.isprintable()), None):
        raise PodmateError(f"Cannot start at login with {odd!r}: it holds a character that is not printable.")
    return {"darwin": _launchd, "win32": _task}.get(platform, _systemd)(command, env, home)


def install(chosen: LoginItem) -> None:
    """Leaves nothing behind if the system refuses."""
    if chosen.path.exists():
        uninstall(chosen)
    chosen.path.parent.mkdir(parents=True, exist_ok=True)
    chosen.path.write_bytes(chosen.content)
    for command in chosen.start:
        if refusal := _run(command):
            uninstall(chosen)
            raise PodmateError(
                f"Cannot start Podmate at login ({command[0]}: {refusal}): have your desktop run `podmate watch --all`."
            )


def uninstall(chosen: LoginItem) -> bool:
    """False if it was not installed."""
    if not chosen.path.exists():
        return False
    for command in chosen.stop:
        _run(command)
    chosen.path.unlink()
    return True


def _run(command: Command) -> str | None:
    """Why it failed, if it did."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return getattr(error, "strerror", None) or "no answer"
    return " ".join(done.stderr.split()).rstrip(".") or f"exit code {done.returncode}" if done.returncode else None


def _systemd(command: Sequence[str], env: Mapping[str, str], _: Path) -> LoginItem:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'

    lines = [
        "[Unit]",
        "Description=Podmate's sidecar, for every joined repository",
        "[Service]",
        # The colon turns off the expansion of `$`.
        "ExecStart=" + " ".join(map(quoted, (f":{command[0]}", *command[1:]))),
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in env.items()),
        "Restart=on-failure",
        "RestartSec=10",
        "[Install]",
        "WantedBy=default.target",
    ]
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    unit = f"{NAME}.service"
    control = "systemctl", "--user"
    return LoginItem(
        Path(config, "systemd/user", unit),
        "\n".join([*lines, ""]).encode(),
        [(*control, "daemon-reload"), (*control, "enable", "--now", unit)],
        [(*control, "disable", "--now", unit)],
        f"journalctl --user -u {NAME}",
    )


def _launchd(command: Sequence[str], env: Mapping[str, str], home: Path) -> LoginItem:
    path = Path.home() / f"Library/LaunchAgents/{LABEL}.plist"
    log = str(home / "watch.log")
    agent = {
        "Label": LABEL,
        "ProgramArguments": [*command],
        "EnvironmentVariables": {**env},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    domain = f"gui/{Path.home().stat().st_uid}"
    start: Command = "launchctl", "bootstrap", domain, str(path)
    return LoginItem(path, plistlib.dumps(agent), [start], [("launchctl", "bootout", f"{domain}/{LABEL}")], log)


def _task(command: Sequence[str], _: Mapping[str, str], home: Path) -> LoginItem:
    """A task gets the user's saved environment, and has no way to add to it. `pythonw` opens no console."""
    path = home / "task.xml"
    log = str(home / "watch.log")
    user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))
    program = command[0].replace("python.exe", "pythonw.exe")
    arguments = [*command[1:], "--log", log]
    fields = {"user": user, "program": program, "arguments": subprocess.list2cmdline(arguments)}
    named = "/TN", NAME
    return LoginItem(
        path,
        _TASK.format(**{name: escape(value) for name, value in fields.items()}).encode("utf-16"),
        [("schtasks", "/Create", *named, "/XML", str(path), "/F"), ("schtasks", "/Run", *named)],
        [("schtasks", "/End", *named), ("schtasks", "/Delete", *named, "/F")],
        log,
    )
