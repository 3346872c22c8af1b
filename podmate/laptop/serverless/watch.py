"""`podmate watch` with no server, and its part for pushed branches beside one."""

from collections.abc import Callable
from threading import Event

from podmate.laptop.answers.serving import serving_checks
from podmate.laptop.background import Background, Worktrees
from podmate.laptop.card_display import CardDisplay, Showing
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.updater import NearbyUpdater
from podmate.laptop.serverless.beside_pod import WithPushed, is_with_pushed, pushed_pod
from podmate.laptop.serverless.pod import LocalPod
from podmate.laptop.serverless.pushed import PushedFollower
from podmate.laptop.serverless.solo import Solo, keep_for_hooks
from podmate.terminal import warn
from schemas.domain.updates import Update
from schemas.text import counted

LOOK_SECONDS = 0.25
REFS_SECONDS = 2
RENEW_SECONDS = 60


def watch_alone(solo: Solo, stop: Event, how: Showing, fetch_seconds: float | None) -> None:
    """Runs until `stop`, which it also sets itself when it fails, or the repository joins a pod."""
    background = Background(stop)
    with solo.lock.held(LOOK_SECONDS), serving_checks(solo.folder, background):
        updater = NearbyUpdater(solo, warn)
        display = CardDisplay(solo.folder, solo.links.home, solo.member, how)
        follower = solo.follower()

        def offer(worktrees: Worktrees) -> None:
            background.offer(worktrees)
            updater.offer(dict(worktrees))

        def follow_pushed(worktrees: Worktrees) -> None:
            follower.follow(worktrees)
            solo.pod.take(follower.works, pushed=True, elsewhere=follower.elsewhere)

        def show() -> None:
            client = solo.pod_client()
            for news in client.news(stop, lambda *_: None):
                if isinstance(news, Update):
                    keep_for_hooks(solo.folder, client)
                display.show(news, by_server=False)

        def give_way() -> None:
            while not stop.wait(LOOK_SECONDS):
                if solo.lock.is_asked_to_stop():
                    warn("Stopped watching, since this repository has joined a pod. To share your work: podmate watch")
                    stop.set()

        sidecar = solo.sidecar(offer)
        try:
            sidecar.read_once()
            # Before anything is shown, so that no card is about work that has since changed.
            solo.take(sidecar.work)
            background.follow(solo.take, RENEW_SECONDS)
            background.follow(follow_pushed, REFS_SECONDS)
            for job in (show, give_way, *updater.jobs):
                background.start(job)
            if fetch_seconds:
                background.fetch_every(fetch_seconds, solo.common_dir, solo.folder)
            what = counted(len(sidecar.followers), "worktree")
            warn(f"Watching {what} and the pushed branches. There is no server, so nothing is sent. Ctrl-C stops.")
            sidecar.run(stop)
        finally:
            stop.set()
            updater.close()
    if background.failures:
        raise background.failures[0]


def look_once(solo: Solo, how: Showing) -> int:
    """Shows the cards that have not been shown."""
    solo.refresh()
    display = CardDisplay(solo.folder, solo.links.home, solo.member, how)
    for raised in next(solo.pod_client().as_they_wait(Event())):
        display.show(raised, by_server=False)
    return 2 if solo.problems else 0


class PushedBesidePod:
    """Its local pod is made when the first pushed branch comes near, and `on_made` is given that one's cards."""

    def __init__(self, joined: Joined, on_made: Callable[[WithPushed], None]) -> None:
        self._joined = joined
        self._on_made = on_made
        self._follower = PushedFollower(joined.common_dir, joined.folder, joined.keyed, warn)
        self._pod: LocalPod | None = None

    def take(self, worktrees: Worktrees) -> None:
        self._follower.follow(worktrees)
        works = self._follower.works
        if self._pod is None and not (works or self._joined.pushed_log.exists()):
            return
        pod = self._pod or pushed_pod(self._joined)
        pod.take(works, pushed=True, elsewhere=self._follower.elsewhere)
        with pod.state() as state:
            # How a card ends turns on what becomes of this machine's work too.
            is_needed = works or any(is_with_pushed(one.collision) for one in state.episodes.values())
        pod.take({self._joined.workspace(root): work for root, work in worktrees.items() if is_needed}, pushed=False)
        if self._pod is None:
            self._pod = pod
            self._on_made(WithPushed(self._joined, pod))
