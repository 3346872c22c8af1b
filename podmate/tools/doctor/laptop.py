"""What a member's machine needs."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from connectors.gateway.addresses import is_in_the_clear
from connectors.git.keyed_hashes import Keyed
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.repository import common_dir_around, locate, worktrees
from connectors.git.work.reader import Reader
from podmate.laptop.joined import Joined, all_joined, find_joined
from podmate.tools.doctor.finding import Finding
from schemas.errors import PodmateError
from schemas.text import counted, fetched

OLDEST_GIT = (2, 31)
STALE_MAIN_SECONDS = 3 * 86_400


def examine() -> Iterator[Finding]:
    try:
        version = Git(Path.cwd()).lines("version")[0]
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
            raise PodmateError(f"{version} is too old: install git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or newer.")
        yield Finding("git", "ok", version)
        if common_dir_around(Path.cwd()) and not find_joined():
            yield Finding("this repository", "note", "It has joined no pod: run `podmate join URL` to share its work.")
    except PodmateError as error:
        yield Finding("git", "problem", str(error))
        return
    for joined in all_joined():
        name = str(joined.common_dir.parent if joined.common_dir.name == ".git" else joined.common_dir)
        if joined.common_dir.is_dir():
            yield _server(name, joined)
            yield _sidecar(name, joined)
            yield from _worktrees(joined)
        else:
            fix = f"delete {joined.folder}, and join again if it moved"
            yield Finding(name, "problem", f"It is gone or has moved: {fix}.")


def _server(name: str, joined: Joined) -> Finding:
    try:
        status = joined.client().status()
    except PodmateError as error:
        return Finding(name, "problem", str(error))
    where = f"{status.member} in {status.pod}, at {joined.link.server}"
    if is_in_the_clear(joined.link.server):
        return Finding(name, "note", f"{where}, which is plain HTTP: ask its operator for an https public URL.")
    return Finding(name, "ok", where + ", with its certificate pinned" * bool(joined.link.certificate))


def _sidecar(name: str, joined: Joined) -> Finding:
    if joined.pause.is_on():
        return Finding(name, "note", "Sharing is paused: `podmate resume` starts it again.")
    if joined.lock.is_held():
        return Finding(name, "ok", "`podmate watch` is running there.")
    return Finding(name, "problem", "`podmate watch` is not running there: start it, or run `podmate watch --install`.")


def _worktrees(joined: Joined) -> Iterator[Finding]:
    for root in worktrees(joined.common_dir):
        try:
            work = Reader(locate(root), Keyed(b"doctor"), personal=joined.personal.read()).work()
        except PodmateError as error:
            yield Finding(str(root), "problem", str(error))
            continue
        checkout = work.checkout
        yield Finding(str(root), "ok", f"{counted(len(work.changes.files), 'changed file')} against {checkout.target}")
        yield from (Finding(str(root), "note", note) for note in checkout.notes)
        age = (datetime.now(UTC) - checkout.fetched_at).total_seconds() if checkout.fetched_at else 0
        if age > STALE_MAIN_SECONDS:
            fix = "run `git fetch` to see conflicts with it"
            yield Finding(str(root), "note", f"{checkout.target} was {fetched(age)}: {fix}.")
