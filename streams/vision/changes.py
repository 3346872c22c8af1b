"""Decides which frames of one screen are worth reading.

Each frame is compared with the one before it, as a small grey picture. A change is read at once, unless it is typing
or scrolling, or in a part that has been changing frame after frame, as a video does. That is read when it comes to
rest. Whatever was let pass is read after `DRIFT_SECONDS`, so no mistake here lasts.
"""

import numpy as np
from PIL import Image

from streams.vision.motion import HEIGHT, WIDTH, Grey, Mask, is_switch

DRIFT_SECONDS = 30

_CELL = 10
_NOISE = 24
_RESTED_FRAMES = 2
_CALMING = 0.8
_RESTLESS = 2.2
_RESTLESS_AT_AN_EDGE = 4.4
"""A cell's unrest rises by one when it changes, and fades. Three changes in a row make it restless. At the top and
bottom it takes ten, since the names there are all that tells flicking through tabs from a full-screen video."""
_EDGE_CELLS = 3


class ChangeGate:
    def __init__(self) -> None:
        self._read: Grey | None = None
        self._read_at = 0.0
        self._previous: Grey = np.zeros((HEIGHT, WIDTH), np.float32)
        self._size = (0, 0)
        self._unrest = np.zeros((HEIGHT // _CELL, WIDTH // _CELL))
        self._owed = False
        self._still = 0

    def wants(self, picture: Image.Image, now: float) -> bool:
        """Whether to read this frame. Call it for every frame, in order, with the time in seconds."""
        grey = np.asarray(picture.convert("L").resize((WIDTH, HEIGHT), Image.Resampling.BOX), np.float32)
        # Shrinking averages a codec's noise away, so more of it is left of a small frame.
        noise = _NOISE * min(2.5, max(1, 3 * WIDTH / picture.width))
        # Scaling redraws every letter, so a change of resolution could hide a switch.
        if self._read is None or picture.size != self._size:
            wanted = True
        else:
            changed = np.abs(grey - self._previous) > noise
            is_due = not 0 <= now - self._read_at < DRIFT_SECONDS
            wanted = self._is_news(grey, changed) or (is_due and bool((np.abs(grey - self._read) > noise).any()))
        self._previous = grey
        self._size = picture.size
        if wanted:
            self._read = grey
            self._read_at = now
            self._owed = False
        return wanted

    def _is_news(self, grey: Grey, changed: Mask) -> bool:
        touched = np.asarray(changed.reshape(HEIGHT // _CELL, _CELL, -1, _CELL).any(axis=(1, 3)))
        restless = self._unrest >= _RESTLESS_AT_AN_EDGE
        restless[_EDGE_CELLS:-_EDGE_CELLS] = self._unrest[_EDGE_CELLS:-_EDGE_CELLS] >= _RESTLESS
        self._unrest = self._unrest * _CALMING + _spread(touched)
        if is_switch(self._previous, grey, changed):
            if not (restless & touched).any() or is_switch(self._previous, grey, changed & ~_enlarged(restless)):
                return True
            self._owed = True
            self._still = 0
            return False
        self._still += 1
        return self._owed and self._still >= _RESTED_FRAMES


def _enlarged(cells: Mask) -> Mask:
    return cells.repeat(_CELL, axis=0).repeat(_CELL, axis=1)


def _spread(cells: Mask) -> Mask:
    """These cells and those around them, where whatever is moving goes next."""
    return np.asarray(
        np.lib.stride_tricks.sliding_window_view(np.pad(cells, ((1, 1), (2, 2))), (3, 5)).any(axis=(2, 3))
    )
