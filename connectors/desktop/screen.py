"""Captures this machine's screen."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mss
from mss.exception import ScreenShotError
from PIL import Image

from schemas.errors import PodmateError


@contextmanager
def capturing(monitor: int) -> Iterator[Callable[[], Image.Image]]:
    """Gives a function that takes a picture of this monitor, counted from 1."""
    if sys.platform == "linux" and os.environ.get("XDG_SESSION_TYPE") == "wayland":
        # Through XWayland a capture succeeds, and is black.
        raise PodmateError("Wayland lets no program capture the screen: share it from the page, or log in with X11.")
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise PodmateError(
            "Cannot capture the screen, since DISPLAY is not set: run this on a desktop, or use --image."
        )
    try:
        with mss.MSS() as screens:
            if not 1 <= monitor < len(screens.monitors):
                raise PodmateError(f"There is no monitor {monitor}: this machine has {len(screens.monitors) - 1}.")

            def take() -> Image.Image:
                shot = screens.grab(screens.monitors[monitor])
                return Image.frombytes("RGB", shot.size, shot.bgra, "raw", "BGRX")

            yield take
    except ScreenShotError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise PodmateError(
            f"Cannot capture the screen ({cause}): run this on a desktop, and allow screen recording."
        ) from None
