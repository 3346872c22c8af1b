"""Decides which frames of one screen are worth reading.

Each frame is compared with the one before it, as a small grey picture. A change is read at once, unless it is:

- typing: a few lines change, and none of them is where titles, tabs and addresses are;
- scrolling: the same rows have moved up or down, and nothing above them has changed;
- restless: that part has been changing frame after frame, as a video does. It is read when it comes to rest.

Whatever was let pass is read after `DRIFT_SECONDS`, so no mistake here lasts.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

DRIFT_SECONDS = 30

_WIDTH, _HEIGHT, _CELL = 640, 360, 10
_NOISE = 24
_HEADER_ROWS = 30
_LINE_ROWS = 12
_RESTLESS = 2.2

Grey = NDArray[np.float32]
Mask = NDArray[np.bool_]


class ChangeGate:
    def __init__(self) -> None:
        self._read: Grey | None = None
        self._read_at = 0.0
        self._previous: Grey = np.zeros((_HEIGHT, _WIDTH), np.float32)
        self._size = (0, 0)
        self._unrest = np.zeros((_HEIGHT // _CELL, _WIDTH // _CELL))
        self._owed = False

    def wants(self, picture: Image.Image, now: float) -> bool:
        """Whether to read this frame. Call it for every frame, in order, with the time in seconds."""
        grey = np.asarray(picture.convert("L").resize((_WIDTH, _HEIGHT), Image.Resampling.BOX), np.float32)
        if self._read is None:
            wanted = True
        else:
            due = not 0 <= now - self._read_at < DRIFT_SECONDS
            news = self._is_news(grey, resized=picture.size != self._size)
            wanted = news or (due and bool(_differences(self._read, grey).any()))
        self._previous, self._size = grey, picture.size
        if wanted:
            self._read, self._read_at, self._owed = grey, now, False
        return wanted

    def _is_news(self, grey: Grey, resized: bool) -> bool:
        # Scaling redraws every letter, so across a change of resolution only coarse differences count.
        changed = _coarse_differences(self._previous, grey) if resized else _differences(self._previous, grey)
        restless = _spread(self._unrest >= _RESTLESS).repeat(_CELL, 0).repeat(_CELL, 1)
        touched = changed.reshape(_HEIGHT // _CELL, _CELL, -1, _CELL).any(axis=(1, 3))
        self._unrest = self._unrest * 0.8 + _spread(touched)
        if not changed.any():
            return self._owed and bool((self._unrest < _RESTLESS).all())
        if self._is_switch(grey, changed & ~restless):
            return True
        self._owed = self._owed or self._is_switch(grey, changed)
        return False

    def _is_switch(self, grey: Grey, changed: Mask) -> bool:
        return (
            bool(changed.any()) and not _is_typing(grey, changed) and not _is_scrolling(self._previous, grey, changed)
        )


def _differences(before: Grey, after: Grey) -> Mask:
    return np.asarray(np.abs(after - before) > _NOISE)


def _coarse_differences(before: Grey, after: Grey) -> Mask:
    coarse = (after - before).reshape(_HEIGHT // 4, 4, -1, 4).mean(axis=(1, 3))
    return np.asarray(np.abs(coarse) > _NOISE / 2).repeat(4, 0).repeat(4, 1)


def _spread(cells: Mask) -> Mask:
    """These cells and their neighbours to the left and right, where typing goes next."""
    padded = np.pad(cells, ((0, 0), (1, 1)))
    return np.asarray(padded[:, :-2] | cells | padded[:, 2:])


def _runs(marks: Mask, gap: int) -> list[tuple[int, int]]:
    """The start and end of each stretch of marks, bridging gaps up to this long."""
    places = np.flatnonzero(marks)
    return [
        (run[0], run[-1] + 1) for run in np.split(places, np.flatnonzero(np.diff(places) > gap + 1) + 1) if run.size
    ]


def _is_typing(grey: Grey, changed: Mask) -> bool:
    lines = _runs(changed.any(axis=1), gap=0)
    top = int((np.abs(np.diff(grey, axis=1)) > _NOISE).any(axis=1).argmax())
    # A blinking cursor is narrower than any name.
    if changed[: top + _HEADER_ROWS].any(axis=0).sum() > 3:
        return False
    return len(lines) <= 3 and all(end - start <= _LINE_ROWS for start, end in lines)


def _is_scrolling(before: Grey, after: Grey, changed: Mask) -> bool:
    rows, columns = np.flatnonzero(changed.any(axis=1)), changed.any(axis=0)
    old, new = (_softened(grey[:, columns])[rows[0] : rows[-1] + 1] for grey in (before, after))
    distance = (new**2).sum(axis=1)[:, None] + (old**2).sum(axis=1)[None, :] - 2 * new @ old.T
    ink = (new**2).sum(axis=1)
    inked = (ink > 4 * _NOISE**2) & changed[rows[0] : rows[-1] + 1].any(axis=1)
    same = (distance < 0.25 * ink[:, None]) & inked[:, None]
    height = len(new)
    shift = max(range(1 - height, height), key=lambda by: int(same.diagonal(by).sum()) if by else -1)
    moved, expected = same.diagonal(shift), inked[max(0, -shift) : height - max(0, shift)]
    if not shift or moved.sum() < max(_LINE_ROWS, 0.7 * expected.sum()):
        return False
    # Two similar files also look moved, but then a title or a tab has changed above them.
    return int(expected[: moved.argmax()].sum()) < 2


def _softened(grey: Grey) -> Grey:
    """Without its background, and blurred downwards, since a scroll rarely ends on a whole row of this picture."""
    padded = np.pad(grey - np.median(grey, axis=1, keepdims=True), ((1, 1), (0, 0)), mode="edge")
    return np.asarray((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4, np.float32)
