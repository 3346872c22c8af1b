"""Git's pre-push hook: prints this worktree's open conflicts. It cannot stop a push, and holds one up only briefly."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

from connectors.git.keys import as_text
from podmate.agents.asking import ask_pod, worktree_of
from podmate.checking import check
from podmate.joined import find_joined
from podmate.terminal import say
from schemas.text import counted

PATIENCE_SECONDS = 5
MAX_SHOWN = 20


def print_conflicts() -> None:
    joined = find_joined()
    location = worktree_of(None)
    here, found = as_text(str(location.root)), list[str]()

    def on_this_machine() -> None:
        for collision in check([]).collisions:
            others = [side for side in collision.sides if side.workspace != here]
            if collision.conflict and not collision.held and len(others) < len(collision.sides):
                party = f"the worktree {others[0].member}{_on(others[0].branch)}" if others else collision.target
                found.append(f"{collision.path}: with {party or 'the main branch'}")

    def in_the_pod() -> None:
        if joined and joined.common_dir == location.common_dir:
            pod = ask_pod(joined, location, [])
            places = {place.workspace: place for place in pod.found.places if place.workspace not in pod.ours}
            for conflict in pod.found.conflicts:
                if conflict.held or pod.workspace not in conflict.workspaces:
                    continue
                if not conflict.landed:
                    for place in filter(None, map(places.get, conflict.workspaces)):
                        found.append(f"{conflict.path}: with {place.member}{_on(place.branch)}")
                elif conflict.workspaces[-1] == pod.workspace:
                    found.append(f"{conflict.path}: this is on main now, so fetch and rebase")

    late = _within(PATIENCE_SECONDS, on_this_machine, in_the_pod)
    if lines := sorted(found):
        say(f"Podmate: this worktree has {counted(len(lines), 'open conflict')}. The push goes on.", bold=True)
        for line in lines[:MAX_SHOWN]:
            say(f"  {line[:300]}")
        if len(lines) > MAX_SHOWN:
            say(f"  and {len(lines) - MAX_SHOWN:,} more")
    if late:
        # Python would wait at exit for the threads that are reading worktrees.
        os._exit(0)


def _on(branch: str | None) -> str:
    return f" on {branch}" if branch else ""


def _within(seconds: float, *jobs: Callable[[], None]) -> bool:
    """Runs them side by side, and says whether any is still running. One that fails just finds nothing."""

    def quietly(job: Callable[[], None]) -> None:
        with suppress(Exception):
            job()

    threads, deadline = [Thread(target=quietly, args=[job], daemon=True) for job in jobs], time.monotonic() + seconds
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return any(thread.is_alive() for thread in threads)
