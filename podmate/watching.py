"""`podmate watch`: the sidecar, the sender, the listener for nudges and the hooks' relay, side by side."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from connectors import desktop
from connectors.git.keys import Keyed
from connectors.git.sidecar import Sidecar
from connectors.links import write_private
from connectors.outbox import Outbox
from podmate.agents.relay import Relay
from podmate.joined import Joined
from podmate.terminal import print_card, print_json, stop_on_signal, warn
from schemas.errors import PodmateError
from schemas.text import counted
from schemas.work import Work

REMEMBERED_NUDGES = 5_000
BURST_SECONDS = 1


def watch(joined: Joined, once: bool, as_json: bool, notify: bool) -> int:
    membership = joined.link.membership
    with joined.exclusively("`podmate watch` is already running for this repository, and covers all its worktrees."):
        outbox, client = joined.outbox(), joined.client()
        relay = Relay(joined, client, warn)

        def offer(worktrees: dict[Path, Work | None]) -> None:
            outbox.offer(worktrees)
            relay.offer(worktrees)

        sidecar = Sidecar(joined.common_dir, Keyed(bytes.fromhex(membership.key)), offer, warn)
        sidecar.read_once()
        if once:
            outbox.flush(client)
            return 2 if sidecar.problems else 0
        stop, failures = stop_on_signal(), list[Exception]()

        def in_background(job: Callable[[], None]) -> None:
            def guarded() -> None:
                try:
                    job()
                except Exception as error:
                    failures.append(error)
                    stop.set()

            Thread(target=guarded, daemon=True).start()

        in_background(lambda: outbox.run(client, stop, warn))
        in_background(lambda: _show_nudges(joined, stop, as_json, notify))
        for job in relay.jobs:
            in_background(job)
        worktrees = counted(len(sidecar.followers), "worktree")
        warn(f"Watching {worktrees} as {membership.member} in {membership.pod}. Ctrl-C stops; your last report stays.")
        try:
            sidecar.run(stop)
        finally:
            relay.close()
            if not failures:
                with suppress(PodmateError):
                    outbox.flush(client)
        if failures:
            raise failures[0]
        return 0


def dry_run(common_dir: Path, joined: Joined | None) -> int:
    """Prints the body of each request that `watch` would make now, and sends and saves nothing."""
    if joined:
        outbox, key = joined.outbox(), bytes.fromhex(joined.link.membership.key)
    else:
        warn("This repository has not joined a pod, so these hashes are made with a throw-away key.")
        outbox, key = Outbox(common_dir, secrets.token_hex()), secrets.token_bytes()
    sidecar = Sidecar(common_dir, Keyed(key), lambda work: outbox.offer(work, remember=False), warn)
    sidecar.read_once()
    for report in outbox.waiting():
        print_json(report)
    return 2 if sidecar.problems else 0


def _show_nudges(joined: Joined, stop: Event, as_json: bool, notify: bool) -> None:
    """Each of my nudges once, even across restarts: `podmate status` lists those still open."""
    path, member = joined.folder / "shown", joined.link.membership.member
    shown = path.read_text().split() if path.exists() else []
    calm_at: dict[tuple[str, ...], float] = {}
    # The sender says when the server is away.
    for nudge in joined.client().interventions(stop, on_offline=lambda *_: None):
        if nudge.interrupts(member) and nudge.id not in shown:
            if as_json:
                print_json(nudge)
            else:
                print_card(nudge, answerable=member in nudge.engineers)
            shown = [*shown[-REMEMBERED_NUDGES:], nudge.id]
            write_private(path, "\n".join(shown).encode())
            # A formatter run conflicts in many files at once. The terminal has them all.
            if notify and time.monotonic() >= calm_at.get(nudge.engineers, 0):
                desktop.notify(f"Podmate: {nudge.path}", f"{nudge.message} {nudge.next_step}")
            calm_at[nudge.engineers] = time.monotonic() + BURST_SECONDS
