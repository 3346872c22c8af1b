"""Builds and checks the page and the extension, with Node from PATH or from conda-forge.

`python -m podmate.tools.web SCRIPT [FOLDER]`, where the folder is `web` unless it is given.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from podmate.server.programs.find import NODE, find
from schemas.errors import PodmateError

ROOT = Path(__file__).parents[2]


def run_script(script: str, folder: str = "web") -> None:
    """Runs a script of its `package.json`, after installing the locked packages if they have changed."""
    package = ROOT / folder
    node = find(NODE, lambda version: version[0] == 20 or version >= (22, 12))
    path = f"{node.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    npm = shutil.which("npm", path=path)
    if npm is None:
        raise PodmateError(f"{node} has no npm beside it: install npm, and try again.")
    installed = package / "node_modules" / ".package-lock.json"
    fresh = installed.exists() and installed.stat().st_mtime >= (package / "package-lock.json").stat().st_mtime
    for arguments in [["ci", "--include=dev", "--ignore-scripts"]] * (not fresh) + [["run", "--silent", script]]:
        if subprocess.run([npm, *arguments], cwd=package, env=os.environ | {"PATH": path}).returncode:
            raise PodmateError(f"`npm {' '.join(arguments)}` failed in {package}.")


if __name__ == "__main__":
    try:
        run_script(*sys.argv[1:3])
    except PodmateError as error:
        sys.exit(str(error))
