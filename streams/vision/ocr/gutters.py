"""Line numbers. They show that a window is an editor, and lead from the cursor's line to the function around it."""

import re
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from streams.vision.ocr.boxes import Box
from streams.vision.ocr.windows import Window

_DEFINITION = re.compile(
    r"\b(?:def|fn|func|function|fun)\s+(?:\([^)]*\)\s*)?([A-Za-z_][\w$]*)\s?[(<\[]"
    r"|\b(?:class|struct|interface|enum|trait|impl|type|TABLE)\s+([A-Za-z_]\w+)"
    r"|\b(?:const|let)\s+(\w+)\s*=\s*(?:async\s*)?\([^)]*\).*=>"
    r"|^\W*(?!(?:export|return|await|else|new|if|for|while|with|raise|throw)\b)(?:[\w<>\[\]*&:]+\s+)+\*?(\w+)\s?\([^;=]*$"
)
_MOST_LINES_READ = 4


class Gutter(NamedTuple):
    """`box` holds the number `line`."""

    box: Box
    line: int
    pitch: float


def find_gutters(window: Window) -> list[Gutter]:
    """Columns of short texts that end at the same place, and count up evenly."""
    short = [box for box in window.boxes if box.length < 3.2]
    gutters: list[Gutter] = []
    for _ in range(4):
        columns = ([box for box in short if abs(box.right - edge) <= 2] for edge in {box.right for box in short})
        column: list[Box] = max(columns, key=len, default=[])
        if len(column) < 3:
            break
        short = [box for box in short if box not in column]
        # The widest have the most digits, and a lone digit is easily misread.
        sample = sorted(sorted(column, key=lambda box: -box.width)[:4], key=lambda box: box.top)
        numbers = [(box, int(text)) for box, text in window.read([sample]) if re.fullmatch(r"[0-9]{1,5}", text)]
        pitches = [(b.middle - a.middle) / (n - m) for (a, m), (b, n) in pairwise(numbers) if n > m]
        if len(pitches) >= 2 and max(pitches) - min(pitches) <= 2 and 1 < min(pitches) / sample[0].height < 3:
            (first, start) = numbers[0]
            (last, end) = numbers[-1]
            if end > start:
                gutters.append(Gutter(first, start, (last.middle - first.middle) / (end - start)))
    return gutters


def symbol_at(window: Window, gutters: list[Gutter], line: int, near: Box) -> str | None:
    """The definition around this line: only lines that are indented less than all below them need reading."""
    if not gutters:
        return None
    gutter = min(gutters, key=lambda each: abs(each.box.left - near.left))
    edge = gutter.box.right + 3
    limit = min((each.box.left for each in gutters if each.box.left > edge), default=window.frame.right)
    indent = float(limit)
    read = 0
    for number in range(line, max(0, line - 80), -1):
        middle = gutter.box.middle + (number - gutter.line) * gutter.pitch
        row = [box for box in window.boxes if abs(box.middle - middle) < gutter.pitch / 2 and edge < box.right < limit]
        words = [box for box in row if not box.is_icon]
        code = reduce(Box.joined, words) if words else None
        if code and code.length > 3 and max(code.left, edge) < indent - 4:
            indent = max(code.left, edge)
            read = read + 1
            if match := _DEFINITION.search(window.screen.text(code._replace(left=int(indent)).start(28))):
                return next(filter(None, match.groups()))
        if read == _MOST_LINES_READ:
            break
    return None
