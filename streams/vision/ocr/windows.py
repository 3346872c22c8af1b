"""A window as rows of text. Programs say what they show in their first few rows and their last few."""

import re
from collections.abc import Iterator

import cv2
import numpy as np
from cv2.typing import MatLike

from streams.vision.ocr.boxes import Box, Pixels
from streams.vision.ocr.screenshot import Screen

Row = list[Box]

_CORNER = 24
_MOST_FLOATING = 3
_CLOCK = re.compile(r"(\w{1,3}\s){0,3}[012]?\d:[0-5]\d(\s?[AP]M)?")


class Window:
    def __init__(self, screen: Screen, frame: Box) -> None:
        self.screen = screen
        self.frame = frame
        self.boxes = [box for box in screen.boxes if frame.holds(box)]
        self.rows: list[Row] = []
        for box in sorted((box for box in self.boxes if not box.is_icon), key=lambda box: box.middle):
            if self.rows and self.rows[-1][0].beside(box):
                self.rows[-1].append(box)
            else:
                self.rows.append([box])
        for row in self.rows:
            row.sort()

    @property
    def is_inset(self) -> bool:
        """Away from every edge of the screen, as the panes of a maximised window are not."""
        left, top, right, bottom = self.frame
        return min(left, top, self.screen.width - right, self.screen.height - bottom) > 2 * _CORNER

    def read(self, rows: list[Row], shortest: float = 0) -> Iterator[tuple[Box, str]]:
        for row in rows:
            for box in row:
                if box.length >= shortest and (text := self.screen.text(box)):
                    yield box, text

    def titles(self, rows: int) -> list[str]:
        """The two longest texts in each of the first rows: a short title is narrower than the window's buttons."""
        return [
            text for _, text in self.read([sorted(row, key=lambda box: -box.width)[:2] for row in self.rows[:rows]])
        ]

    def known(self) -> list[str]:
        """What has been read of this window so far."""
        return [text for box, text in self.screen.texts.items() if self.frame.holds(box)]

    def standing_out(self, box: Box) -> float:
        """How far a tab's colour is from that of its strip. The open tab is the odd one out."""
        strip = self.screen.background(box._replace(left=self.frame.left, right=self.frame.right))
        return abs(self.screen.background(box) - strip)


def whole(screen: Screen) -> Window:
    """Without a desktop's bar at the top, which is known by its clock, and may name windows that are not in front."""
    window = Window(screen, Box(0, 0, screen.width, screen.height))
    first = [[box for box in row if box.left > screen.width / 3 and box.length < 12] for row in window.rows[:1]]
    if any(box.top < screen.height / 30 and _CLOCK.fullmatch(text) for box, text in window.read(first)):
        return Window(screen, window.frame._replace(top=max(box.bottom for box in window.rows[0])))
    return window


def floating(screen: Screen) -> list[Window]:
    """Large rectangles with nothing over their edges and buttons in a top corner, the largest first."""
    across = _edges(screen.grey, screen.width // 4)
    down = [Box(top, left, bottom, right) for left, top, right, bottom in _edges(screen.grey.T, screen.height // 4)]
    frames = []
    for top in across:
        sides = [side for side in down if abs(side.top - top.top) <= _CORNER * 2]
        lefts = [side.bottom for side in sides if abs(side.left - top.left) <= _CORNER]
        rights = [side.bottom for side in sides if abs(side.right - top.right) <= _CORNER]
        if lefts and rights and top.width < screen.width - 2 * _CORNER:
            frames.append(top._replace(bottom=max(*lefts, *rights)))
    kept: list[Box] = []
    for frame in sorted(frames, key=lambda frame: -frame.width * frame.height):
        if _has_buttons(screen, frame) and not any(larger.holds(frame) for larger in kept):
            kept.append(frame)
    return [_with_title_bar(Window(screen, frame)) for frame in kept[:_MOST_FLOATING]]


def _with_title_bar(window: Window) -> Window:
    """A title bar may have the colour of what is behind it. Then the first edge is the one above the menus."""
    if any(re.match(r"(File\s?)?Edit\b|File$", text) for _, text in window.read([row[:1] for row in window.rows[:1]])):
        return Window(window.screen, window.frame._replace(top=max(0, window.frame.top - _CORNER)))
    return window


def _edges(grey: Pixels, shortest: int) -> list[Box]:
    """The long, level lines along which the colour changes."""
    grey = np.ascontiguousarray(grey)
    steps = (cv2.absdiff(grey[2:], grey[:-2]) > 5).astype(np.uint8)
    bridged = cv2.morphologyEx(steps, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))
    lines = cv2.morphologyEx(bridged, cv2.MORPH_OPEN, np.ones((1, 41), np.uint8))
    # A shaded title bar joins its own edges to any line that it crosses, so rows are also taken one by one.
    parted = lines.copy()
    parted[1::2] = 0
    return [box for part in (lines, parted) for box in _shapes(part) if box.width >= shortest][:400]


def _shapes(marks: MatLike) -> list[Box]:
    """OpenCV takes as long over an empty row as over a full one, so it gets only those with a mark, and a gap after."""
    # It numbers shapes two rows at a time, so whole pairs keep their order.
    filled = np.unique(np.flatnonzero(marks.max(axis=1)) // 2)
    rows = np.unique(2 * filled[:, None] + np.arange(4))
    rows = rows[rows < len(marks)]
    found = cv2.connectedComponentsWithStats(marks[rows])[2][1:, :4].tolist() if rows.size else []
    tops = rows.tolist()
    return [Box(left, tops[row], left + width, tops[row] + height) for left, row, width, height in found]


def _has_buttons(screen: Screen, frame: Box) -> bool:
    bar = frame._replace(bottom=frame.top + 64)
    corners = bar._replace(right=bar.left + 100), bar._replace(left=bar.right - 100)
    return any(corner.holds(box) and box.length < 6 for box in screen.boxes for corner in corners)
