"""`podmate watch`: the sidecar, the sender, the display of cards and the store of nearby work, side by side."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event

from connectors.gateway.client import RETRY_SECONDS, Client
from connectors.gateway.connection import Unreachable
from connectors.gateway.outbox import Outbox
from connectors.git.keyed_hashes import Keyed
from connectors.git.personal_settings import PersonalFiles
from connectors.sidecar.landings import Landings
from connectors.sidecar.merge_facts import MergeFacts
from connectors.sidecar.repository import Sidecar
from podmate.laptop.answers.serving import serving_checks
from podmate.laptop.background import Background
from podmate.laptop.card_display import CardDisplay, Showing
from podmate.laptop.handover import hand_over
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.pod_updater import PodUpdater
from podmate.laptop.server_news import follow_server
from podmate.laptop.serverless.beside_pod import WithPushed, has_card_on
from podmate.laptop.serverless.watch import LOOK_SECONDS, REFS_SECONDS, PushedBesidePod
from podmate.settings import home_folder
from podmate.terminal import print_json, warn
from schemas.domain.work import Work
from schemas.errors import PodmateError
from schemas.text import counted

PATIENCE_SECONDS = 5

_PAUSED = "Sharing is paused, so nothing is sent: `podmate resume` starts it again."

Offer = Callable[[dict[Path, Work | None]], None]


def report_once(joined: Joined) -> int:
    with joined.lock.held(LOOK_SECONDS):
        if joined.pause.is_on():
            joined.pause.tell(joined.client())
            warn(_PAUSED)
            return 0
        outbox = joined.outbox()
        sidecar = _sidecar(joined, outbox.offer)
        sidecar.read_once()
        outbox.flush(joined.client())
        _hand_over(joined)
        PushedBesidePod(joined, lambda _: None).take(sidecar.work)
        return 2 if sidecar.problems else 0


def watch(joined: Joined, stop: Event, how: Showing, fetch_seconds: float | None) -> None:
    """Runs until `stop`, which it also sets itself when it fails, or another command needs the repository."""
    membership = joined.link.membership
    background = Background(stop)
    with joined.lock.held(LOOK_SECONDS), serving_checks(joined.folder, background):
        outbox = joined.outbox()
        client = joined.client()
        updater = PodUpdater(joined, client, warn, outbox.resend)
        display = CardDisplay(joined.folder, joined.links.home, joined.member, how)

        def offer(worktrees: dict[Path, Work | None]) -> None:
            outbox.offer(worktrees)
            updater.offer(worktrees)
            background.offer(worktrees)

        def show_pushed(cards: WithPushed) -> None:
            for raised in cards.with_pushed(stop):
                display.show(raised, by_server=False)

        def follow_pushed() -> None:
            # Until the server has said which branches teammates report, each of those would get a second card.
            updater.has_asked.wait(PATIENCE_SECONDS)
            pushed = PushedBesidePod(joined, lambda cards: background.start(lambda: show_pushed(cards)))
            background.follow(pushed.take, REFS_SECONDS)
            _hand_over(joined)

        sidecar = _sidecar(joined, offer)
        try:
            sidecar.read_once()
            background.start(lambda: outbox.run(client, stop, warn))
            # The sender says when the server is away, but with nothing to send it would not notice for minutes.
            background.start(lambda: follow_server(joined, stop, display, on_break=outbox.resend))
            background.start(lambda: _obey(joined, client, outbox, stop))
            for job in (*updater.jobs, follow_pushed):
                background.start(job)
            if fetch_seconds:
                background.fetch_every(fetch_seconds, joined.common_dir, joined.folder)
            what = counted(len(sidecar.followers), "worktree") + (f" of {joined.common_dir}" if how.shared else "")
            warn(f"Watching {what} as {membership.member} in {membership.pod}. Ctrl-C stops; your last report stays.")
            sidecar.run(stop)
        finally:
            stop.set()
            updater.close()
            if joined.is_unlinked():
                # With the token gone, nothing else could withdraw this work, and `pause` would not know of it.
                outbox.offer({}, remember=joined.folder.exists())
            if not background.failures and not joined.lock.is_asked_to_stop():
                with suppress(PodmateError):
                    outbox.flush(client)
        if background.failures:
            raise background.failures[0]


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


def _hand_over(joined: Joined) -> None:
    if brought := hand_over(joined):
        warn(brought)


def _sidecar(joined: Joined, offer: Offer, saves: bool = True) -> Sidecar:
    def arrivals(root: Path) -> Landings:
        return Landings(
            joined.folder / "worked" / f"{joined.link.membership.device}-{joined.workspace(root)}.json", saves
        )

    memory = joined.folder / "worked" / f"{joined.link.membership.device}-merges.json"
    facts = MergeFacts(memory, saves, lambda path: has_card_on(joined, path))
    return Sidecar(joined.common_dir, joined.keyed, offer, warn, joined.personal, arrivals, facts)


def _obey(joined: Joined, client: Client, outbox: Outbox, stop: Event) -> None:
    """Follows what `pause`, `resume`, `leave` and `join` ask from another terminal."""
    pause = joined.pause
    known = (joined.pause.state()[0], False)
    while not stop.wait(LOOK_SECONDS):
        if joined.lock.is_asked_to_stop():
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
