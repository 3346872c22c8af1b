"""Repositories to measure on, and how figures are printed."""

import os
from statistics import median

from tests.support.repos import Origin, Repo

for role in ("AUTHOR", "COMMITTER"):
    os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.com"}


def module(name, functions):
    return "".join(
        f"def {name}_{n}(value):\n" + "    value += 1\n" * 6 + f"    return {n}\n\n\n" for n in range(functions)
    )


def medium(folder, repo):
    """The given repository, or one the size of Flask: 240 files, of which a few are long."""
    origin = Origin(folder)
    if repo:
        Repo(folder).git("clone", "-q", "--bare", repo, origin.url)
        return origin
    return origin.found({f"src/p{n % 12}/m{n}.py": module(f"f{n}", 150 if n < 10 else 12) for n in range(240)})


def longest_modules(repo, count):
    paths = [path for path in repo.git("ls-files").splitlines() if path.endswith(".py")]
    return sorted(paths, key=lambda path: -(repo.root / path).stat().st_size)[:count]


def mark_line(repo, path, number, text):
    lines = (repo.root / path).read_text().split("\n")
    lines[number % len(lines)] = lines[number % len(lines)].partition("  # mark")[0] + f"  # mark {text}"
    repo.write(path, "\n".join(lines))


def show(label, seconds):
    ordered = [1000 * value for value in sorted(seconds)]
    figures = median(ordered), ordered[0], ordered[-1], ordered[len(ordered) * 99 // 100]
    digits = 0 if figures[0] >= 20 else 1 if figures[0] >= 2 else 2
    middle, least, most, p99 = (f"{figure:,.{digits}f}" for figure in figures)
    tail = f", p99 {p99}" * (len(ordered) >= 100)
    print(f"{label}: median {middle} ms, {least} to {most}{tail}, {len(ordered):,} runs")


def compare(ours, baseline):
    print(f"  {median(ours) / median(baseline):.2f} times the baseline")
