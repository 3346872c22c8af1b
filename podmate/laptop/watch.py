"""`podmate watch`: the sidecar, the sender, the display of cards and the store of nearby work, side by side."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from connectors.gateway.client import RETRY_SECONDS, Client
from connectors.gateway.connection import Unreachable
from connectors.gateway.outbox import Outbox
from connectors.git.keyed_hashes import Keyed
from connectors.git.personal_settings import PersonalFiles
from connectors.sidecar.landings import Landings
from connectors.sidecar.repository import Sidecar
from podmate.laptop.card_display import Showing, show_cards
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.updater import NearbyUpdater
from podmate.settings import home_folder
from podmate.terminal import print_json, warn
from schemas.domain.work import Work
from schemas.errors import PodmateError
from schemas.text import counted

LOOK_SECONDS = 0.25

_WATCHED = "`podmate watch` is already running for this repository, and covers all its worktrees."
_PAUSED = "Sharing is paused, so nothing is sent: `podmate resume` starts it again."

Offer = Callable[[dict[Path, Work | None]], None]


def report_once(joined: Joined) -> int:
    with joined.exclusively(_WATCHED, LOOK_SECONDS):
        if joined.pause.is_on():
            joined.pause.tell(joined.client())
            warn(_PAUSED)
            return 0
        outbox = joined.outbox()
        sidecar = _sidecar(joined, outbox.offer)
        sidecar.read_once()
        outbox.flush(joined.client())
        return 2 if sidecar.problems else 0


def watch(joined: Joined, stop: Event, how: Showing) -> None:
    """Runs until `stop`, which it also sets itself when it fails, or another command needs the repository."""
    membership = joined.link.membership
    failures = list[Exception]()
    with joined.exclusively(_WATCHED, LOOK_SECONDS):
        outbox = joined.outbox()
        client = joined.client()
        relay = NearbyUpdater(joined, client, warn, outbox.resend)

        def offer(worktrees: dict[Path, Work | None]) -> None:
            outbox.offer(worktrees)
            relay.offer(worktrees)

        def in_background(job: Callable[[], None]) -> None:
            def guarded() -> None:
                try:
                    job()
                except Exception as error:
                    failures.append(error)
                    stop.set()

            Thread(target=guarded, daemon=True).start()

        sidecar = _sidecar(joined, offer)
        try:
            sidecar.read_once()
            in_background(lambda: outbox.run(client, stop, warn))
            # The sender says when the server is away, but with nothing to send it would not notice for minutes.
            in_background(lambda: show_cards(joined, stop, how, on_break=outbox.resend))
            in_background(lambda: _obey(joined, client, outbox, stop))
            for job in relay.jobs:
                in_background(job)
            what = counted(len(sidecar.followers), "worktree") + (f" of {joined.common_dir}" if how.shared else "")
            warn(f"Watching {what} as {membership.member} in {membership.pod}. Ctrl-C stops; your last report stays.")
            sidecar.run(stop)
        finally:
            stop.set()
            relay.close()
            if joined.is_unlinked():
                # With the token gone, nothing else could withdraw this work, and `pause` would not know of it.
                outbox.offer({}, remember=joined.folder.exists())
            if not failures and not joined.is_asked_to_stop():
                with suppress(PodmateError):
                    outbox.flush(client)
        if failures:
            raise failures[0]


def dry_run(common_dir: Path, joined: Joined | None) -> int:
    """Prints the body of each request that `watch` would make now, and sends and saves nothing."""
    if joined and joined.pause.is_on():
        warn(_PAUSED)
        return 0
    outbox = joined.outbox() if joined else Outbox(common_dir, secrets.token_hex())

    def offer(worktrees: dict[Path, Work | None]) -> None:
        outbox.offer(worktrees, remember=False)

    if joined:
        sidecar = _sidecar(joined, offer, saves=False)
    else:
        warn("This repository has not joined a pod, so these hashes are made with a throw-away key.")
        sidecar = Sidecar(
            common_dir, Keyed(secrets.token_bytes()), offer, warn, PersonalFiles(home_folder(), common_dir)
        )
    sidecar.read_once()
    for report in outbox.waiting():
        print_json(report)
    return 2 if sidecar.problems else 0


def _sidecar(joined: Joined, offer: Offer, saves: bool = True) -> Sidecar:
    def arrivals(root: Path) -> Landings:
        return Landings(
            joined.folder / "worked" / f"{joined.link.membership.device}-{joined.workspace(root)}.json", saves
        )

    keyed = Keyed(bytes.fromhex(joined.link.membership.key))
    return Sidecar(joined.common_dir, keyed, offer, warn, joined.personal, arrivals)


def _obey(joined: Joined, client: Client, outbox: Outbox, stop: Event) -> None:
    """Follows what `pause`, `resume`, `leave` and `join` ask from another terminal."""
    pause = joined.pause
    known = (joined.pause.state()[0], False)
    while not stop.wait(LOOK_SECONDS):
        if joined.is_asked_to_stop():
            warn("Stopped watching, since this repository is leaving its pod, or is being linked anew.")
            stop.set()
        elif joined.is_unlinked():
            warn(f"Stopped watching {joined.place}, since its link was deleted: run `podmate join` again.")
            stop.set()
        elif (state := pause.state()) != known:
            try:
                pause.tell(client)
            except Unreachable:
                stop.wait(RETRY_SECONDS)
                continue
            if state[1] != known[1]:
                warn(_PAUSED if state[1] else "Sharing again.")
            outbox.resend()
            known = state
