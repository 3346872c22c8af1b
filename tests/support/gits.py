"""The gits that `pytest --git` chooses from: the one on PATH, or a current one from conda-forge."""

import os
import subprocess

import pytest

from podmate.server.programs.find import Program, pinned
from schemas.errors import PodmateError

CURRENT = Program("git", "--version", r"git version (\d+)\.(\d+)", (2, 56), ("git==2.56.0",))

KINDS = {"path": "files", "current": "files", "reftable": "reftable"}
"""The ref format of each choice."""


def put_on_path(kind):
    if kind != "path":
        try:
            os.environ["PATH"] = f"{pinned(CURRENT).parent}{os.pathsep}{os.environ['PATH']}"
        except PodmateError as error:
            raise pytest.UsageError(f"--git={kind} cannot run. {str(error).partition(', or put')[0]}.") from None


def version():
    return subprocess.run(["git", "version"], capture_output=True, text=True, check=True).stdout.strip()
