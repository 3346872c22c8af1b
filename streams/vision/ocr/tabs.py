"""An editor's tabs, and the breadcrumbs under them."""

import re

import numpy as np

from streams.vision.ocr.boxes import Box
from streams.vision.ocr.file_names import FILE, Mention, mended
from streams.vision.ocr.windows import Window

ARROW = re.compile(r"\s*[>\u203a\u3009\u232a\u27e9\u276f»▸▶]\s*|\s[)]\s")
_CODE = re.compile(r"[=;{}\"']|\w\(")
_ICON = re.compile(r"[A-Z][A-Za-z]|.|\W+")
_SYMBOL = re.compile(r"([A-Za-z_][\w$]{2,})(\(.*)?$")
_UNSAVED = re.compile(r"(\s?[MU])?\s?[●•*]")


def crumbs_and_tabs(window: Window) -> tuple[list[Mention], list[Mention]]:
    tabs: list[Mention] = []
    for row in window.rows[:7]:
        lines = [(box, mended(text)) for box, text in window.read([row], shortest=2.2)]
        if crumbs := [crumb for box, text in lines if (crumb := _crumb(box, text, tabs))]:
            return crumbs, tabs
        if tabs and row[0].top > tabs[0].box.bottom + 4 * tabs[0].box.height:
            break
        tabs = tabs or [tab for box, text in lines for tab in _tabs(window, box, text)]
    return [], tabs


def focused(window: Window, crumbs: list[Mention], tabs: list[Mention]) -> Mention | None:
    """Each pane has breadcrumbs for its open tab, and the pane with the focus has the brightest tab."""
    screen = window.screen

    def brightness(crumb: Mention) -> float:
        end = min((other.box.left for other in crumbs if other.box.left > crumb.box.left), default=window.frame.right)
        strip = Box(crumb.box.left, crumb.box.top - 3 * crumb.box.height, end, crumb.box.top)
        named = (box for box, text in screen.texts.items() if strip.holds(box) and re.search("[a-z]{3}", text))
        return max(map(screen.contrast, named), default=0)

    def weight(tab: Mention) -> float:
        """The open tab has the colour of the text's paper, or is the odd one out, or is marked with a line."""
        colour = screen.background(tab.box)
        others = [screen.background(other.box) for other in tabs if other != tab]
        is_odd = len(others) > 1 and max(others) - min(others) < 3 < abs(colour - others[0])
        marks = is_odd + _is_underlined(window, tab.box)
        return screen.contrast(tab.box) - 2 * abs(colour - screen.background(window.frame)) + 200 * marks

    return max(crumbs, key=brightness) if crumbs else max(tabs, key=weight, default=None)


def _tabs(window: Window, box: Box, text: str) -> list[Mention]:
    """A tab holds a name and perhaps an icon or a mark. A sentence that mentions a file is not one."""
    if _CODE.search(text) or re.search(r"[A-Za-z]{4}", FILE.sub("", text)):
        return []
    return [
        Mention(match["name"], window.screen.part(box, *match.span()), bool(_UNSAVED.match(text, match.end())))
        for match in FILE.finditer(text)
    ]


def _crumb(box: Box, text: str, tabs: list[Mention]) -> Mention | None:
    # What is to the left of every tab belongs to the file tree.
    if not (match := FILE.search(text)) or (tabs and box.right < min(tab.box.left for tab in tabs)):
        return None
    before, after = text[: match.start()], text[match.end() :]
    if _CODE.search(before) or (after.strip() and not ARROW.match(after) and len(after) > 3):
        return None
    # Under its own tab, a space may be all that OCR makes of a faint arrow.
    is_under_tab = any(tab.name == match["name"].lower() for tab in tabs)
    folders = [word for word in ARROW.sub(" ", before).split() if not _ICON.fullmatch(word)]
    if not (is_under_tab or (folders and ARROW.search(before)) or (ARROW.match(after) and len(after) > 5)):
        return None
    steps = [] if match[0].endswith(".md") else ARROW.split(after)[1:2]
    symbol = next((found[1] for step in steps if (found := _SYMBOL.search(step))), None)
    return Mention("/".join([*folders, match[0]]), box, symbol=symbol)


def _is_underlined(window: Window, box: Box) -> bool:
    """Whether a line runs above or below this tab, and not along the whole strip."""
    band = window.screen.grey[max(0, box.top - box.height) : box.bottom + 3 * box.height // 2].astype(int)
    here = band[:, box.left : box.right]
    strip = band[:, window.frame.left : window.frame.right]
    is_even = here.max(axis=1) - here.min(axis=1) < 30
    is_marked = (abs(here.mean(axis=1) - np.median(strip, axis=1)) > 40) & is_even
    return 0 < int(is_marked.sum()) <= 6
