"""Finds Java, Maven, mongod and Node on PATH, or installs pinned ones from conda-forge into the user's cache."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from podmate.settings import cache_folder
from podmate.terminal import warn
from schemas.errors import PodmateError

Version = tuple[int, ...]


class Program(NamedTuple):
    name: str
    version_flag: str
    version_pattern: str
    oldest: Version
    packages: tuple[str, ...]


_JVM = ("openjdk==21.0.9", "maven==3.9.16")
JAVA = Program("java", "-version", r'version "(\d+)', (17,), _JVM)
MAVEN = Program("mvn", "--version", r"Apache Maven (\d+)\.(\d+)\.(\d+)", (3, 6, 3), _JVM)
MONGOD = Program("mongod", "--version", r"db version v(\d+)\.(\d+)", (6, 0), ("mongodb==8.0.23",))
NODE = Program("node", "--version", r"v(\d+)\.(\d+)", (20, 19), ("nodejs==22.22.3",))


def version_of(program: Program, path: Path) -> Version:
    """Empty if the program does not run, as with the `java` that macOS ships."""
    try:
        done = subprocess.run(
            [path, program.version_flag], capture_output=True, text=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return ()
    found = re.search(program.version_pattern, done.stdout + done.stderr)
    return tuple(map(int, found.groups())) if found else ()


def find(program: Program, suits: Callable[[Version], bool] = lambda _: True) -> Path:
    if on_path := shutil.which(program.name):
        version = version_of(program, Path(on_path))
        if version >= program.oldest and suits(version):
            return Path(on_path)
    return pinned(program)


def pinned(program: Program) -> Path:
    name = "+".join(program.packages).replace("==", "-")
    return cached(name, lambda prefix: _install(program, prefix)) / "bin" / program.name


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache that all data folders share. It is filled once, and from scratch if that was cut short."""
    folder = cache_folder() / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.parent / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        warn(f"Waiting for another Podmate to install {name}...")
        lock.acquire()
    try:
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    finally:
        lock.release()
    return folder


def _install(program: Program, prefix: Path) -> None:
    downloads = prefix.with_name(prefix.name + ".downloads")
    what = " and ".join(program.packages).replace("==", " ")
    warn(f"Installing {what} from conda-forge into {prefix.parent} (first run only)")
    command = [sys.executable, "-P", str(Path(__file__).with_name("conda.py")), str(prefix), str(downloads)]
    # Out of Ctrl-C's reach: when that interrupts us, `run` kills it.
    done = subprocess.run([*command, *program.packages], stdout=subprocess.PIPE, text=True, start_new_session=True)
    if done.returncode:
        cause = done.stdout.partition("\n")[0]
        oldest = ".".join(map(str, program.oldest))
        raise PodmateError(
            f"Could not install {what} ({cause}): check the network, or put {program.name} {oldest} or newer on PATH."
        )
    shutil.rmtree(downloads, ignore_errors=True)
