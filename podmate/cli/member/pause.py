"""`podmate pause` and `resume`. Whatever is wrong with one repository or server keeps no other from hearing."""

import time
from collections.abc import Callable
from pathlib import Path

import click

from connectors.files.full_disk import cannot_write, despite_full_disk
from connectors.gateway.client import SignedOut
from connectors.gateway.connection import Unreachable
from connectors.gateway.links import Links
from connectors.gateway.pausing import Pause
from podmate.cli.arguments.durations import for_option
from podmate.laptop.joined import Joined
from podmate.laptop.watch_lock import WatchLock
from podmate.settings import home_folder
from podmate.terminal import say, warn
from schemas.errors import PodmateError
from schemas.text import lasting

SIDECAR_SECONDS = 5


@click.command()
@for_option
def pause(seconds: float | None) -> int:
    """Withdraw my work and my screen at once, from every pod that this machine has joined."""
    linked, damaged = _everywhere()
    unnoted: dict[Path, OSError] = {}
    for folder in (*(here.folder for here in linked), *damaged):
        try:
            Pause(folder).start(seconds)
        except OSError as error:
            unnoted[folder] = error

    def tell(here: Joined) -> str:
        pod = here.link.membership.pod
        if here.folder in unnoted:
            here.client().pause(seconds)
            return f"Your work and your screen are withdrawn from {pod}, whose server refuses more until you resume."
        here.pause.tell(here.client(), again=True)
        span = f"for {lasting(seconds)}" if seconds and here.pause.has_an_end() else "until `podmate resume`"
        return f"Paused {span}: your work and your screen are withdrawn from {pod}."

    def late(here: Joined) -> str:
        stands = f"last report of {here.place} stands until `podmate watch` or `pause` gets through."
        return f"Your {stands}" if here.folder in unnoted else f"Nothing more is sent, but your {stands}"

    is_done = _for_each(linked, tell, late) and not unnoted
    for folder, problem in damaged.items():
        if folder not in unnoted and _is_told_by_its_sidecar(folder):
            say("Paused a repository whose link is damaged: its `podmate watch` has withdrawn your work and screen.")
            warn(problem)
        else:
            is_done = False
            warn(
                f"{problem} {'Its' if folder in unnoted else 'That repository sends nothing more, but its'} server may "
                "not have heard, and then shows your last report for up to 7 days. Pause again once you have joined."
            )
    for folder, cause in unnoted.items():
        warn(f"{cannot_write(folder, cause)} The pause is not noted there: stop `podmate watch` and `screen` yourself.")
    return 0 if is_done else 2


@click.command()
def resume() -> int:
    """Share again after a pause."""
    linked, damaged = _everywhere()

    def tell(here: Joined) -> str:
        here.client().resume()
        try:
            here.pause.end()
        except OSError as error:
            raise PodmateError(cannot_write(here.folder, error)) from None
        return f"Sharing with {here.link.membership.pod} again."

    is_done = _for_each(linked, tell, lambda here: f"{here.place} is still paused.")
    for problem in damaged.values():
        warn(f"{problem} Then resume again.")
    if not any(here.lock.is_held() for here in linked):
        warn("Your work is sent again once `podmate watch` runs.")
    return 0 if is_done and not damaged else 2


def _everywhere() -> tuple[list[Joined], dict[Path, str]]:
    """The joined repositories, and by their folders what is wrong with the links that cannot be read."""
    links = Links(home_folder())
    linked, damaged = links.survey()
    if not (linked or damaged):
        raise PodmateError(f"No repository has joined a pod in {links.home}, so there is nothing to pause or resume.")
    return [Joined(link, links) for link in linked], damaged


def _for_each(linked: list[Joined], tell: Callable[[Joined], str], late: Callable[[Joined], str]) -> bool:
    """Whether all went well. A server that is away is tried once."""
    said = set[str]()
    away = dict[str, Unreachable]()
    problems = list[str]()
    for here in linked:
        try:
            if error := away.get(here.link.server):
                raise error
            if (line := tell(here)) not in said:
                said.add(line)
                with despite_full_disk():
                    say(line)
        except SignedOut:
            warn(f"This device is signed out of {here.link.membership.pod}, so it shares nothing there.")
        except Unreachable as cause:
            away[here.link.server] = cause
            problems.append(f"{cause} {late(here)} If {here.link.server} is gone for good, {_way_out(here)}.")
        except PodmateError as cause:
            problems.append(f"{cause} {late(here)}")
    for problem in problems:
        warn(problem)
    return not problems


def _way_out(here: Joined) -> str:
    return f"run `podmate leave --force` in {here.place}" if here.common_dir.exists() else f"delete {here.folder}"


def _is_told_by_its_sidecar(folder: Path) -> bool:
    """One that is running still has the token."""
    deadline = time.monotonic() + SIDECAR_SECONDS
    while not Pause(folder).is_told() and WatchLock(folder).is_held() and time.monotonic() < deadline:
        time.sleep(0.1)
    return Pause(folder).is_told()
