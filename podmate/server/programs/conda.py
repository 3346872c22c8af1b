"""Installs packages from conda-forge: `python conda.py PREFIX DOWNLOADS PACKAGE...`.

A process of its own, because rattler's threads cannot be interrupted cleanly. A failure's cause goes to stdout.
"""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, downloads: Path, packages: list[str]) -> None:
    gateway = rattler.Gateway(cache_dir=downloads / "index")
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, gateway=gateway, virtual_packages=machine)
    megabytes = sum(record.size or 0 for record in records) >> 20
    print(f"  downloading {len(records)} packages, {megabytes} MB", file=sys.stderr)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    try:
        asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    except Exception as error:  # rattler's errors share no base class
        print(error)
        sys.exit(1)
