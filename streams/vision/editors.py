"""Editors. Most show many file names, so the open one is taken from the most telling place that has any.

In order: the window's title, a status line, the breadcrumbs, and the tab that stands out.
"""

import re
from collections.abc import Iterator

from streams.vision import privacy
from streams.vision.boxes import Box
from streams.vision.browsers import is_browser_title
from streams.vision.gutters import find_gutters, symbol_at
from streams.vision.names import FILE, Mention, mended, path_of
from streams.vision.reading import Reading
from streams.vision.tabs import ARROW, crumbs_and_tabs, focused
from streams.vision.windows import Row, Window

_EDITOR = re.compile(
    r"\b(Visual\s?Studio|VSCodium|code-server|Code\s?-\s?OSS|Cursor|Windsurf|Zed|Sublime\s?Text|G?N?VIM\d*|Neovim|Emacs|nano"
    r"|Geany|gedit|Kate|KWrite|Mousepad|Pluma|FeatherPad|SciTE|Notepad|Text\s?Editor|TextMate|Xcode|Eclipse|NetBeans"
    r"|IntelliJ|PyCharm|WebStorm|GoLand|CLion|Rider|RubyMine|PhpStorm|Android\s?Studio|Qt\s?Creator|Thonny|IDLE|Spyder"
    r"|Helix|hx|micro|Kakoune|Lapce|Lite\s?XL|Pulsar|jEdit|Bluefish|JupyterLab)\b",
    re.IGNORECASE,
)
_POSITION = re.compile(
    r"\b(?:Ln|Line|Row):?\s?(\d+)\W.{0,12}(?:Col|Pos)|\bline:?\s?(\d+)\s?/\s?\d+|(?:All|Top|Bot|%)\s*(?:L|\()(\d+)"
    r"|(?<![\w:.,])(?!0\d|\d\d:\d\d\s*(?:[AP]M|\d\d-|$))(\d{1,5})\s?[,:]\s?\d{1,3}(?:-\d+)?(?![\w:.,])",
    re.IGNORECASE,
)
_MODE = re.compile(r"\b(NOR|INS|SEL|NORMAL|INSERT|VISUAL|REPLACE)\b")
_STATUS = re.compile(
    r"\b(All|Top|Bot|UTF-?8|utf-?8|unix|sel|[Ss]paces|Col(umn)?|col|Pos)\b|\d%|\d+L,\s?\d+[BC]|\[(\+|New|RO)\]"
)
_RULER = re.compile(r"\s?(\[.{1,3}\]|[+*])?\s+\(?\d+[,:]\d")
_ANY_FILE = re.compile(r"\W*?(?P<name>[\w.-]*\.\w+|credentials)(?=\s?[-\u2013\u2014(+])")
_FOLDER = re.compile(r"[\s*+=●•]*(?:\(|[-\u2013\u2014]\s?)((?:[~/]|[A-Z]:\\)[^\s)]*?)(?=[\s)]|-\s|-[A-Z]|$)")
_OPENED = re.compile(r'"\s?(\[.*\]\s?)?\d+(L| lines)')
_PROMPT = re.compile(r"\w@[\w.-]+:\s?[~/].*[$#]|^[$%>]\s")
_UNSAVED = re.compile(r"[●•*]|\[\+\]|(?<!\S)\+(?!\S)|\bModified\b|\bEdited\b")
_ACTIVITIES = {
    "resolving a conflict": re.compile(r"^\d*\s*<{6}|Accept (Current|Incoming)|^Merging:"),
    "reviewing changes": re.compile(r"\((Working Tree|Index)\)"),
    "debugging": re.compile(r"^CALL STACK|Paused on"),
}


def read_editor(window: Window, titled_only: bool = False) -> Reading | None:
    title, is_sure = _title(window)
    if titled_only and not title:
        return None
    footer = " ".join(text for _, text in window.read(window.rows[-3:]) if not _PROMPT.search(text))
    statuses, gutters, activity = _statuses(window), find_gutters(window), _activity(window)
    has_status = activity == "typing" or bool(
        _POSITION.search(footer) and (_STATUS.search(footer) or _MODE.search(footer))
    )
    if not (is_sure or statuses or has_status or gutters):
        return None
    crumbs, tabs = crumbs_and_tabs(window) if not (title and "/" in title.path) else ([], [])
    best = title or next(iter(statuses), None) or focused(window, crumbs, tabs)
    if not best:
        return privacy.editor(None, activity=activity) if has_status else None
    same = [each for each in (*statuses, *crumbs, best, *tabs) if each.name == best.name]
    scope = re.search(r"scope:\s?(?!unknown)([\w.:]+)", footer)
    symbol = next((each.symbol for each in same if each.symbol), scope and scope[1])
    if not symbol and (line := same[0].line or _line(footer)):
        symbol = symbol_at(window, gutters, line, near=same[0].box)
    # A path that starts inside the project says more than one that starts at the root of the disk.
    path = max((each.path for each in same), key=lambda path: ("/" in path, path[0] not in "/~", path.count("/")))
    return privacy.editor(path, symbol, activity, any(each.unsaved for each in same))


def _activity(window: Window) -> str | None:
    if found := [name for name, sign in _ACTIVITIES.items() if any(map(sign.search, window.known()))]:
        return found[0]
    # On the left it is a mode. On the right it only says that the Insert key is off.
    starts = [row[:1] for row in window.rows[-3:] if row[0].left < window.frame.left + window.frame.width / 8]
    return "typing" if any(re.match(r"\W*INS(ERT)?\b(?! INTO)", text) for _, text in window.read(starts)) else None


def title_file(text: str) -> tuple[str, bool] | None:
    """The path in a window's title, and whether it is marked as unsaved."""
    text = mended(text)
    # Beside an editor's name, any word with a dot will do.
    match = FILE.search(text) or (_ANY_FILE.match(text) if _EDITOR.search(text) else None)
    if not match or is_browser_title(text) or _PROMPT.search(text):
        return None
    path, rest = path_of(match) if match.re is FILE else match["name"], text[match.end() :]
    if "/" not in path and (folder := _FOLDER.match(rest)):
        path = f"{folder[1].rstrip('/')}/{path}"
    return path, bool(_UNSAVED.search(text))


def _line(text: str) -> int | None:
    match = _POSITION.search(text)
    return int(next(filter(None, match.groups()))) if match else None


def _title(window: Window) -> tuple[Mention | None, bool]:
    """The file in the title, and whether that alone shows an editor. A desktop's or a terminal's bar may be first."""
    centre = (window.frame.left + window.frame.right) / 2
    for index, row in enumerate(window.rows[:3]):
        lines = [(box, text) for box, text in window.read([row[:8]], shortest=2.5) if not _PROMPT.search(text)]
        files = [(box, text, found) for box, text in lines if (found := title_file(text))]
        is_nano = any(re.match(r"\W*(GNU\s?nano|UW\s?PICO)", text) for _, text in lines)
        for box, text, (path, unsaved) in files:
            is_named = is_nano or bool(_EDITOR.search(FILE.sub("", mended(text))))
            is_centred = abs((box.left + box.right) / 2 - centre) < 0.06 * window.frame.width
            is_parted = bool(re.search(r"\s[-\u2013\u2014]\s", text))
            if is_named or (
                index < 2 and len(files) == 1 and len(FILE.findall(text)) == 1 and (is_centred or is_parted)
            ):
                unsaved = unsaved or (is_nano and any("Modified" in text for _, text in lines))
                is_sure = is_named or (is_centred and bool(FILE.fullmatch(text.strip("●•* "))))
                return Mention(path, box, unsaved or _has_dot(window, box)), is_sure
    return None, False


def _has_dot(window: Window, box: Box) -> bool:
    """Whether the text starts with a filled circle, which OCR passes over."""
    size = max(3, box.height // 3)
    top = int(box.middle) - size // 2
    patch = window.screen.grey[top : top + size, box.left + 2 : box.left + 2 + size]
    return bool(patch.size and abs(patch - window.screen.background(box)).min() > 0.7 * window.screen.contrast(box))


def _statuses(window: Window) -> list[Mention]:
    """The files in status lines, the focused pane's first: it shows the mode, has been moved in, or is in bold."""
    screen = window.screen
    paper = screen.background(window.frame)
    bars = [row for row in window.rows[2:-4] if all(abs(screen.background(box) - paper) > 40 for box in row)]
    ranked = []
    for row in (*window.rows[-4:][::-1], *bars[-3:]):
        for before, match, box, after in _files_in(window, row):
            line, mode = _line(after), _MODE.search(before[-30:])
            if (line and (mode or _STATUS.search(after) or _RULER.match(after))) or _OPENED.match(after):
                unsaved = bool(re.match(r"\s?(\[\+\]|[+●•])", after) or re.search(r"\*\*", before[-16:]))
                rank = bool(mode), (line or 0) > 1, screen.contrast(box)
                folders = [step.split()[-1] for step in ARROW.split(before)[:-1] if step.strip()]
                ranked.append((rank, Mention("/".join([*folders, path_of(match)]), box, unsaved, line)))
    return [mention for _, mention in sorted(ranked, key=lambda each: each[0], reverse=True)]


def _files_in(window: Window, row: Row) -> Iterator[tuple[str, re.Match[str], Box, str]]:
    """Each file name in a row, with the text on either side of it, up to the next name."""
    boxes = [box for box in window.boxes if box.beside(row[0]) and box.length > 1.2]
    lines = [(box, mended(text)) for box, text in window.read([sorted(boxes)]) if not _PROMPT.search(text)]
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
