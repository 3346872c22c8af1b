"""Editors. Most show many file names, so the open one is taken from the most telling place that has any.

In order: the window's title, a status line, the breadcrumbs, and the tab that stands out.
"""

import re

from streams.vision import privacy
from streams.vision.ocr.file_names import FILE, PROMPT, Mention
from streams.vision.ocr.gutters import find_gutters, symbol_at
from streams.vision.ocr.status_lines import cursor_line, find_statuses, is_status
from streams.vision.ocr.tabs import crumbs_and_tabs, focused
from streams.vision.ocr.titles import find_title
from streams.vision.ocr.windows import Window
from streams.vision.reading import Reading

_ACTIVITIES = {
    "resolving a conflict": re.compile(r"^\d*\s*<{6}|Accept (Current|Incoming)|^Merging:"),
    "reviewing changes": re.compile(r"\((Working Tree|Index)\)"),
    "debugging": re.compile(r"^CALL STACK|Paused on"),
}
_MENUS = re.compile(r"\bEdit\b.*\b(Document|Selection|Buffers|Refactor|Build)\b")


def read_editor(window: Window, may_be_a_panel: bool = False) -> Reading | None:
    title, is_sure = find_title(window)
    if may_be_a_panel and not title and not (window.is_inset and find_statuses(window)):
        return None
    footer = " ".join(text for _, text in window.read(window.rows[-3:]) if not PROMPT.search(text))
    statuses = find_statuses(window)
    gutters = find_gutters(window)
    activity = _activity(window)
    has_status = activity == "typing" or is_status(footer)
    if not (is_sure or statuses or has_status or gutters or "UTF-8" in footer or _has_editor_menus(window)):
        return None
    crumbs, tabs = crumbs_and_tabs(window) if not (title and "/" in title.path) else ([], [])
    best = title or next(iter(statuses), None) or focused(window, crumbs, tabs)
    if not best:
        return privacy.editor(None, activity=activity) if has_status else None
    best = _made_whole(best, window.screen.texts.get(best.box, ""), [*statuses, *crumbs, *tabs])
    same = [each for each in (*statuses, *crumbs, best, *tabs) if each.name == best.name]
    scope = re.search(r"scope:\s?(?!unknown)([\w.:]+)", footer)
    symbol = next((each.symbol for each in same if each.symbol), scope and scope[1])
    if not symbol and (line := same[0].line or cursor_line(footer)):
        symbol = symbol_at(window, gutters, line, near=same[0].box)
    # A path that starts inside the project says more than one that starts at the root of the disk.
    path = max((each.path for each in same), key=lambda path: ("/" in path, path[0] not in "/~", path.count("/")))
    return privacy.editor(_without_icon(window, path), symbol, activity, any(each.unsaved for each in same))


def _has_editor_menus(window: Window) -> bool:
    """Terminals and file managers have File and Edit too."""
    return any(_MENUS.search(" ".join(text for _, text in window.read([row[:8]]))) for row in window.rows[:2])


def _made_whole(best: Mention, text: str, others: list[Mention]) -> Mention:
    """Small print loses its underscores, and `test cart.py` is `test_cart.py` if a tab or a status line says so."""
    for other in others:
        if other.name.endswith(f"_{best.name}") and other.name in text.lower().replace(" ", "_"):
            return other._replace(unsaved=best.unsaved)
    return best


def _without_icon(window: Window, path: str) -> str:
    """An icon close before a name is read as a capital. Then the name stands elsewhere without it, and never with."""
    names = [match["name"] for text in window.known() for match in FILE.finditer(text)]
    # `IOrders.cs` beside `Orders.cs` is no such slip.
    return path[1:] if re.match("[A-HJ-Z]", path) and path[1:] in names and names.count(path) == 1 else path


def _activity(window: Window) -> str | None:
    if found := [name for name, sign in _ACTIVITIES.items() if any(map(sign.search, window.known()))]:
        return found[0]
    # On the left it is a mode. On the right it only says that the Insert key is off.
    starts = [row[:1] for row in window.rows[-3:] if row[0].left < window.frame.left + window.frame.width / 8]
    return "typing" if any(re.match(r"\W*INS(ERT)?\b(?! INTO)", text) for _, text in window.read(starts)) else None
