"""Builds the page into the wheel. No bundle is kept in git."""

import subprocess
import sys

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildPage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        subprocess.run([sys.executable, "-m", "podmate.tools.web", "build"], cwd=self.root, check=True)
