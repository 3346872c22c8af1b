"""The desktop: notifications through the program that each system ships, and the browser. Text stays data."""

import html
import os
import subprocess
import sys
import webbrowser
from contextlib import suppress

from connectors.git.plumbing.command import NO_WINDOW
from schemas.text import printable

_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
_POWERSHELL = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing;"
    "$icon = New-Object System.Windows.Forms.NotifyIcon;"
    "$icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true;"
    "$icon.ShowBalloonTip(8000, $env:PODMATE_TITLE, $env:PODMATE_BODY, 'Warning'); Start-Sleep 4; $icon.Dispose()"
)


def notify(title: str, body: str) -> None:
    """Does nothing where there is no desktop: the terminal has shown the card already."""
    title = printable(title)
    body = printable(body)
    commands = {
        "darwin": ["osascript", "-e", _APPLESCRIPT, title, body],
        "win32": ["powershell", "-NoProfile", "-Command", _POWERSHELL],
    }
    # notify-send reads its body as markup, with backslash escapes.
    escaped = html.escape(body, quote=False).replace("\\", "\\\\")
    command = commands.get(sys.platform, ["notify-send", "--app-name=Podmate", "--", title, escaped])
    env = os.environ | {"PODMATE_TITLE": title, "PODMATE_BODY": body}
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(command, env=env, capture_output=True, timeout=10, creationflags=NO_WINDOW)


def open_page(url: str, is_mine: bool = True) -> bool:
    """False where there is no desktop. Python would start a text browser there, in the middle of our output.

    `?mine` spares the question whether the invite is the user's own. The URL that is printed, and can stray, lacks it.
    """
    headless = sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return not headless and webbrowser.open(url.replace("/join#", "/join?mine#") if is_mine else url)
