"""The benchmarks are too slow for every run, but a change that they no longer import under is caught."""

import re
import subprocess
import sys
from pathlib import Path


def test_every_benchmark_loads_and_is_in_the_manual():
    root = Path(__file__).parents[1]
    done = subprocess.run([sys.executable, "-m", "benchmarks", "--help"], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    names = "".join(done.stdout.split()).partition("[[")[2].partition("]]")[0].split("|")
    figures = (root / "docs/figures.md").read_text("utf-8")
    assert [name for name in names if not re.search(rf"(`|ARGS='?){name}[` ]", figures)] == []
