"""Status lines: a file beside the cursor's position, as Vim, Emacs, Helix and JetBrains show it."""

import re
from collections.abc import Iterator

from streams.vision.ocr.boxes import Box
from streams.vision.ocr.file_names import FILE, PROMPT, Mention, mended, path_of
from streams.vision.ocr.tabs import ARROW
from streams.vision.ocr.windows import Row, Window

_POSITION = re.compile(
    r"\b(?:Ln|Line|Row):?\s?(\d+)\W.{0,12}(?:Col|Pos)|\bline:?\s?(\d+)\s?/\s?\d+|(?:All|Top|Bot|%)\s*(?:L|\()(\d+)"
    r"|(?<![\w:.,])(?!0\d|\d\d:\d\d\s*(?:[AP]M|\d\d-|$))(\d{1,5})\s?[,:]\s?\d{1,3}(?:-\d+)?(?![\w:.,])",
    re.IGNORECASE,
)
_MODE = re.compile(r"\b(NOR|INS|SEL|NORMAL|INSERT|VISUAL|REPLACE)\b")
_LEADING_MODE = re.compile(r"\W*(NORMAL|INSERT(?! INTO)|VISUAL|[NIV](\.\.\.?|…))\s")
"""As Vim's status plugins begin their line. In a narrow pane they shorten it, and draw the position with symbols."""
_STATUS = re.compile(
    r"\b(All|Top|Bot|UTF-?8|utf-?8|unix|sel|[Ss]paces|Col(umn)?|col|Pos)\b|\d%|\d+L,\s?\d+[BC]|\[(\+|New|RO)\]"
)
_RULER = re.compile(r"\s?(\[.{1,3}\]|[+*])?\s+\(?\d+[,:]\d")
_OPENED = re.compile(r'"\s?(\[.*\]\s?)?\d+(L| lines)')


def is_status(text: str) -> bool:
    return bool(_POSITION.search(text) and (_STATUS.search(text) or _MODE.search(text)))


def cursor_line(text: str) -> int | None:
    match = _POSITION.search(text)
    return int(next(filter(None, match.groups()))) if match else None


def find_statuses(window: Window) -> list[Mention]:
    """The files in status lines, the focused pane's first: it shows the mode, has been moved in, or is in bold."""
    screen = window.screen
    paper = screen.background(window.frame)
    bars = [row for row in window.rows[2:-4] if all(abs(screen.background(box) - paper) > 40 for box in row)]
    ranked = []
    for row in (*window.rows[-4:][::-1], *bars[-3:]):
        for before, match, box, after in _files_in(window, row):
            leads = len(before) < 40 and _LEADING_MODE.match(before)
            line = cursor_line(after)
            mode = leads or _MODE.search(before[-30:])
            if leads or (line and (mode or _STATUS.search(after) or _RULER.match(after))) or _OPENED.match(after):
                unsaved = bool(re.match(r"\s?(\[\+\]|[+●•])", after) or re.search(r"\*\*", before[-16:]))
                rank = bool(mode), (line or 0) > 1, screen.contrast(box)
                folders = [step.split()[-1] for step in ARROW.split(before)[:-1] if step.strip()]
                ranked.append((rank, Mention("/".join([*folders, path_of(match)]), box, unsaved, line)))
    return [mention for _, mention in sorted(ranked, key=lambda each: each[0], reverse=True)]


def _files_in(window: Window, row: Row) -> Iterator[tuple[str, re.Match[str], Box, str]]:
    """Each file name in a row, with the text on either side of it, up to the next name."""
    boxes = [box for box in window.boxes if box.beside(row[0]) and box.length > 1.2]
    lines = [(box, mended(text)) for box, text in window.read([sorted(boxes)]) if not PROMPT.search(text)]
    whole = "  ".join(text for _, text in lines)
    owners = [(box, place) for box, text in lines for place in range(len(text) + 2)]
    matches = list(FILE.finditer(whole))
    for index, match in enumerate(matches):
        start = matches[index - 1].end() if index else 0
        end = matches[index + 1].start() if index + 1 < len(matches) else len(whole)
        box, place = owners[match.start()]
        yield (
            whole[start : match.start()],
            match,
            window.screen.part(box, place, place + len(match[0])),
            whole[match.end() : end],
        )
