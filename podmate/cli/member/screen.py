"""`podmate screen`."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click
from filelock import FileLock, Timeout

from podmate.laptop.joined import joined
from podmate.terminal import stop_on_signal, warn
from schemas.domain.screens import FRAMES_GONE_SECONDS
from schemas.errors import PodmateError

if TYPE_CHECKING:
    from PIL.Image import Image


@click.command()
@click.option("--local", is_flag=True, help="Read the screen here, and send only a file name or a topic. The default.")
@click.option(
    "--send-pictures",
    is_flag=True,
    help="Have the server read it. Whoever runs the server can see the pictures, and Google if it uses Gemini.",
)
@click.option("--monitor", default=1, type=click.IntRange(1), help="Which monitor.")
@click.option(
    "--image",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Share this JPEG or PNG in place of the screen. It is read again every second.",
)
def screen(local: bool, send_pictures: bool, monitor: int, image: Path | None) -> None:
    """Read this screen until Ctrl-C. Teammates see a file name, or a topic that matches their work: never a picture."""
    if local and send_pictures:
        raise PodmateError("Give either --local or --send-pictures.")
    here = joined()
    try:
        from podmate.laptop.screen import share

        source = _source(monitor, image)
        if not send_pictures:
            import_module("streams.vision.ocr.reader")
    except ModuleNotFoundError as error:
        raise PodmateError(
            f"This command needs the `screen` extra ({error.name} is missing): install Podmate as 'podmate[screen]'."
        ) from None
    client = here.client()
    membership = here.link.membership
    try:
        lock = FileLock(here.links.home / f"screen-{membership.device}.lock").acquire(blocking=False)
    except Timeout:
        raise PodmateError(
            f"`podmate screen` is already sharing this machine's screen with {membership.pod}."
        ) from None
    with lock, source as take:
        # Whatever is wrong with the screen or the server is said before sharing is.
        take()
        client.stop_sharing()
        stop = stop_on_signal()
        if send_pictures:
            leaves = (
                f"Pictures of all of it, mail included, can be seen by whoever runs {here.link.server}, and by Google "
                f"if that server uses Gemini. The server keeps each for about {FRAMES_GONE_SECONDS} s."
            )
        else:
            leaves = (
                "No picture leaves this machine: only a file name, or a page's title and domain. "
                "A title is stored and shown only if it matches a teammate's work."
            )
        warn(f"Sharing {image or 'this screen'} with {membership.pod} until Ctrl-C. {leaves}")
        share(take, here, send_pictures, stop)
    warn("Stopped sharing.")


def _source(monitor: int, image: Path | None) -> "AbstractContextManager[Callable[[], Image]]":
    from connectors.desktop.screen import capturing
    from streams.vision.pictures import open_picture

    return nullcontext(lambda: open_picture(image.read_bytes())) if image else capturing(monitor)
