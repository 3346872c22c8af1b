"""Finds the lines of text in a screenshot, without reading them.

Text on a screen is level and sharp, so its edges are enough. That takes a fiftieth of the time of the OCR library's own
detector, which is built for photographs.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

_EDGE = 28
_TALLEST = 72
_MOST_MARKS = 40_000
_MOST_BOXES = 3_000


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def length(self) -> float:
        """In heights, each of which holds about two letters."""
        return self.width / self.height

    @property
    def is_icon(self) -> bool:
        """Or half of one, since an icon with a gap across it is found as two flat boxes."""
        return self.length < 1.8 or (self.height <= 8 and self.width < 20)

    def start(self, length: float) -> "Box":
        return self._replace(right=min(self.right, self.left + int(length * self.height)))

    def holds(self, other: "Box") -> bool:
        return self.left <= (other.left + other.right) / 2 <= self.right and self.top <= other.middle <= self.bottom

    def beside(self, other: "Box") -> bool:
        return abs(self.middle - other.middle) < 0.5 * max(self.height, other.height)

    def joined(self, other: "Box") -> "Box":
        left = min(self.left, other.left)
        top = min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))


def find_boxes(grey: Pixels) -> list[Box]:
    """A box for each run of words, and for each icon, from top to bottom."""
    # Only changes from left to right, so that rules, underlines and the borders of bars do not show.
    edges = (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 2), np.uint8)) > _EDGE).astype(np.uint8)
    border = np.ones((max(36, len(grey) // 28) | 1, 1), np.uint8)
    edges[cv2.morphologyEx(edges, cv2.MORPH_OPEN, border) > 0] = 0
    edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8)).astype(np.uint8)
    marks = cv2.connectedComponentsWithStats(edges)[2][1 : _MOST_MARKS + 1, :4]
    marks = marks[(marks[:, 3] <= _TALLEST) & (marks[:, 2] * marks[:, 3] >= 3)]
    words = _words(_without_dividers(marks).tolist(), grey.shape)
    lines = _lines([part for word in words for part in _unstacked(word, edges)])
    return sorted(lines, key=lambda box: (box.top, box.left))[:_MOST_BOXES]


def _without_dividers(marks: NDArray[Any]) -> NDArray[Any]:
    """A thin upright is the stem of a large letter if it stands on the same line as one, and otherwise a border."""
    left, top, width, height = marks.T
    kept = (width > 3) | (height < 18)
    letters = kept.copy()
    bottom = top + height
    for index in np.flatnonzero(~kept)[:_MOST_BOXES]:
        near = (abs(left - left[index]) < 1.5 * height[index]) & (abs(bottom - bottom[index]) <= 1)
        kept[index] = (near & letters & (height > 0.6 * height[index])).any()
    return np.asarray(marks[kept])


def _unstacked(word: Box, edges: Pixels) -> list[Box]:
    """Tightly set lines touch here and there. They part where a row is nearly empty."""
    if word.height < 22 or word.length < 1.5:
        return [word]
    ink = edges[word.top : word.bottom, word.left : word.right].sum(axis=1)
    cut = 8 + int(ink[8:-8].argmin())
    if ink[cut] > 0.2 * min(ink[:cut].max(), ink[cut:].max()):
        return [word]
    return _unstacked(word._replace(bottom=word.top + cut), edges) + _unstacked(
        word._replace(top=word.top + cut + 1), edges
    )


def _words(marks: list[list[int]], shape: tuple[int, ...]) -> list[Box]:
    """Letters are joined through their middles, which keeps tightly set lines apart."""
    bands = np.zeros(shape, np.uint8)
    for left, top, width, height in marks:
        reach = 2 + height // 5
        inset = height // 3
        bands[top + inset : top + height - inset, max(0, left - reach) : left + width + reach] = 1
    labels = cv2.connectedComponents(bands, connectivity=4)[1]
    words: dict[int, Box] = {}
    for left, top, width, height in marks:
        box = Box(left, top, left + width, top + height)
        label = int(labels[top + height // 2, left])
        words[label] = words.get(label, box).joined(box)
    return [word for word in words.values() if word.height <= _TALLEST]


def _lines(words: list[Box]) -> list[Box]:
    done: list[Box] = []
    growing: list[Box] = []
    for word in sorted(words):
        done += [line for line in growing if word.left - line.right > 1.1 * max(line.height, 12)]
        growing = [line for line in growing if word.left - line.right <= 1.1 * max(line.height, 12)]
        for index, line in enumerate(growing):
            if _continues(line, word):
                growing[index] = line.joined(word)
                break
        else:
            growing.append(word)
    return [line for line in done + growing if line.height >= 6]


def _continues(line: Box, word: Box) -> bool:
    if not line.beside(word):
        return False
    if line.height < 6:
        # The dot of `.env` starts a line. Other specks do not.
        return word.left - line.right <= 0.6 * word.height and line.width <= 0.6 * word.height
    is_large_icon = line.is_icon and line.height > max(20, 1.8 * word.height)
    # Small letters that run into tall ones, as in `name/Py`, are one word though their heights differ by more.
    most_growth = 2 if word.left <= line.right and not line.is_icon else 1.6
    return not is_large_icon and line.joined(word).height <= most_growth * max(line.height, 9)
