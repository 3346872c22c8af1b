"""What one `podmate check` asks, with all that its process brings to the answer. It imports nothing that takes time."""

import os
import sys
import time
from _locale import getencoding

from connectors.files.own_folder import home
from connectors.files.stamps import stamp_of
from schemas.home_variable import HOME_VARIABLE

try:
    # hashlib would load OpenSSL first.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

LOADED_NS = time.time_ns()
"""Code that has changed on disk since then may not be the code that is running."""

_RELEASE = sys.version, sys.prefix, __file__, stamp_of(__file__)

# These differ between a person's terminal and an agent's, and no reading depends on them.
_IDLE = ("GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_ASKPASS", "GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS")
_OTHERS = ("HOME", "XDG_CONFIG_HOME", "EMAIL", "SUDO_UID", "DEVELOPER_DIR")


class Question:
    """Two processes with the same `setting` give the same answer. It is a hash, since a variable may hold a token."""

    def __init__(self, folder: str, local: bool, as_json: bool, setting: str) -> None:
        self.folder = folder
        self.local = local
        self.as_json = as_json
        self.setting = setting
        self.fields = folder, local, as_json, setting
        self.key = _hashed((self.fields, _identity(folder)))


def question_for(local: bool, as_json: bool) -> Question | None:
    """This process's. None on Windows, where stamps prove nothing."""
    if os.name != "posix":
        return None
    try:
        return Question(os.getcwd(), local, as_json, own_setting())
    except OSError:
        return None


def own_setting() -> str:
    names = (name for name in os.environ if name.startswith(("GIT_", "PODMATE_")) or name in _OTHERS)
    variables = sorted((name, os.environ[name]) for name in names if name != HOME_VARIABLE and name not in _IDLE)
    return _hashed((_RELEASE, _git(), variables, os.path.realpath(home()), getencoding(), own_account()))


def own_account() -> int:
    if sys.platform == "win32":
        return -1
    return os.geteuid()


def _identity(folder: str) -> int | None:
    """In a container, the same path may be another folder."""
    stamp = stamp_of(folder)
    return stamp and stamp[-1]


def _git() -> object:
    """The one that PATH leads to. The rest of PATH differs from terminal to terminal."""
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        if os.access(path := os.path.join(folder, "git"), os.X_OK) and not os.path.isdir(path):
            return stamp_of(path)
    return None


def _hashed(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=16).hexdigest()
