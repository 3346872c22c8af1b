"""Where Podmate keeps this user's files. A repeated `check` asks too, so this imports nothing that takes time."""

import os
import sys

from schemas.home_variable import HOME_VARIABLE


def home(platform: str = sys.platform) -> str:
    if chosen := os.environ.get(HOME_VARIABLE):
        return os.path.expanduser(chosen)
    if platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif not os.path.isabs(base := os.environ.get("XDG_CONFIG_HOME", "")):
        base = "~/Library/Application Support" if platform == "darwin" else "~/.config"
    return os.path.join(os.path.expanduser(base), "podmate")
