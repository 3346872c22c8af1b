"""Builds the page and the VS Code extension into the wheel. No bundle is kept in git."""

import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildBundles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["artifacts"].append("podmate/podmate.vsix")
        for script in (["build"], ["package", "editors/vscode"]):
            subprocess.run([sys.executable, "-m", "podmate.tools.web", *script], cwd=self.root, check=True)
