"""Which strings deserve a file node. A collision over any other is still shown, without one."""

import re

_NOT_A_PATH = re.compile(
    r"^[a-z][a-z0-9+.-]*:/|^www\.|^[A-Z_][A-Z0-9_]*=|^\$[A-Z{]|^[^\w]*$|[\x00-\x1f<>|]|(^|/)\.\.(/|$)"
)
_SCRATCH_NAME = re.compile(
    r"(untitled|scratch|new file|nohup)[-_ ]?\d*(\.\w+)?|te?mp[-_ ]?\d*(\.txt)?"
    r"|.*\.(tmp|temp|bak|orig|rej|log|pid|swp|pyc)|\.env(\.local)?",
    re.IGNORECASE,
)
_SCRATCH_FOLDERS = {"node_modules", "__pycache__", ".git", ".venv", ".cache"}


def is_real_file(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(name) and not (
        _NOT_A_PATH.search(path) or _SCRATCH_NAME.fullmatch(name) or _SCRATCH_FOLDERS & {*folders}
    )
