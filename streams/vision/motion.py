"""Tells typing and scrolling from a switch of tab, given two small grey pictures and where they differ.

A switch always changes a name: in a title, a tab or an address near the top, or in a status line at the bottom left.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WIDTH = 640
HEIGHT = 360

_TITLE_ROWS = 16
_HEADER_ROWS = 30
_FOOTER_ROWS = 36
_LINE_ROWS = 12
_CURSOR_COLUMNS = 3
_WORD_COLUMNS = 8
_POPUP_ROWS = 90
_POPUP_COLUMNS = 240
_STRIPS = 5
_INK = 24

Grey = NDArray[np.float32]
Mask = NDArray[np.bool_]


class Band(NamedTuple):
    """Neighbouring rows that changed, and how many of their columns did."""

    top: int
    bottom: int
    columns: int


def is_switch(before: Grey, after: Grey, changed: Mask) -> bool:
    if not changed.any():
        return False
    bands = _bands(changed)
    # A window that floats on an empty desktop has its title further down.
    top = min(int((np.abs(np.diff(grey, axis=1)) > _INK).any(axis=1).argmax()) for grey in (before, after))
    if _is_status_renamed(after - before, changed, bands):
        return True
    return not _is_typing(changed, bands, top) and not _is_scrolling(before, after, changed, top)


def _bands(changed: Mask) -> list[Band]:
    rows = np.flatnonzero(changed.any(axis=1))
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 4) + 1)
    return [Band(run[0], run[-1] + 1, int(changed[run].any(axis=0).sum())) for run in runs]


def _is_status_renamed(difference: Grey, changed: Mask, bands: list[Band]) -> bool:
    """Text was replaced there, and not just added as `-- INSERT --` is, and it is more than a cursor's position."""
    for band in bands:
        if band.top >= HEIGHT - _FOOTER_ROWS and band.bottom - band.top <= 2 * _LINE_ROWS:
            corner = slice(band.top, band.bottom), slice(WIDTH // 4)
            steps = difference[corner][changed[corner]]
            is_long = changed[corner].any(axis=0).sum() >= _WORD_COLUMNS or len(bands) == 1
            if is_long and (steps > 0).any() and (steps < 0).any():
                return True
    return False


def _is_typing(changed: Mask, bands: list[Band], top: int) -> bool:
    """One line changed, perhaps with a list of completions. Cursors and counters may change anywhere below the tabs."""
    if changed[: top + _HEADER_ROWS].any(axis=0).sum() > _CURSOR_COLUMNS:
        return False
    words = [band for band in bands if band.columns >= _WORD_COLUMNS and band.top < HEIGHT - _FOOTER_ROWS]
    return len(words) <= 1 and all(
        bottom - start <= (_POPUP_ROWS if columns <= _POPUP_COLUMNS else _LINE_ROWS) for start, bottom, columns in words
    )


def _is_scrolling(before: Grey, after: Grey, changed: Mask, top: int) -> bool:
    """Strip by strip, since a sidebar may move less than its page."""
    strips = list(zip(*(np.hsplit(each, _STRIPS) for each in (before, after, changed)), strict=True))
    moves = [(move, int(strip[2].sum())) for strip in strips if (move := _move(*strip))]
    if sum(size for _, size in moves) < changed.sum() / 2:
        return False
    # Two similar files also look moved, but then something has changed above the part that moved.
    first = int((changed.sum(axis=1) > 1).argmax())
    if first < top + _TITLE_ROWS:
        return first >= min(start for (start, _), _ in moves) - 3
    return first >= min(start - distance for (start, distance), _ in moves) - _LINE_ROWS


def _move(before: Grey, after: Grey, changed: Mask) -> tuple[int, int] | None:
    """The first row that moved and how far, if most rows of this strip did."""
    rows = np.flatnonzero(changed.any(axis=1))
    columns = changed.any(axis=0)
    if rows.size < _LINE_ROWS:
        return None
    span = slice(rows[0], rows[-1] + 1)
    old, new = _softened(before[span, columns]), _softened(after[span, columns])
    ink = (new**2).sum(axis=1)
    # Not `@`, which would wake a thread on every core.
    distances = ink[:, None] + (old**2).sum(axis=1) - 2 * np.einsum("ik,jk->ij", new, old)
    inked = (ink > 2 * _INK**2) & changed[span].any(axis=1)
    to, source = np.nonzero((distances < 0.25 * ink[:, None]) & inked[:, None])
    height = len(new)
    votes = np.bincount(source - to + height, minlength=2 * height)
    votes[height] = 0
    shift = int(votes.argmax()) - height
    if votes.max() < max(_LINE_ROWS, 0.7 * inked[max(0, -shift) : height - max(0, shift)].sum()):
        return None
    return int(rows[0] + to[source - to == shift].min()) + min(0, shift), abs(shift)


def _softened(grey: Grey) -> Grey:
    """Without its background, and blurred downwards, since a scroll rarely ends on a whole row of this picture."""
    padded = np.pad(grey - np.median(grey, axis=1, keepdims=True), ((1, 1), (0, 0)), mode="edge")
    return np.asarray((padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4, np.float32)
