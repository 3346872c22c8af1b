"""An editor's title: `cart.py - shop - Code`, `shop - cart.py`, `cart.py + (~/shop) - VIM`, or the name alone."""

import re

from streams.vision.ocr.boxes import Box
from streams.vision.ocr.browsers import is_browser_title
from streams.vision.ocr.file_names import FILE, PROMPT, Mention, mended, path_of
from streams.vision.ocr.windows import Window

_EDITOR = re.compile(
    r"\b(Visual\s?Studio|VSCodium|code-server|Code\s?-\s?OSS|Cursor|Windsurf|Zed|Sublime\s?Text|G?N?VIM\d*|Neovim|Emacs|nano"
    r"|Geany|gedit|Kate|KWrite|Mousepad|Pluma|FeatherPad|SciTE|Notepad|Text\s?Editor|TextMate|Xcode|Eclipse|NetBeans"
    r"|IntelliJ|PyCharm|WebStorm|GoLand|CLion|Rider|RubyMine|PhpStorm|Android\s?Studio|Qt\s?Creator|Thonny|IDLE|Spyder"
    r"|Helix|hx|micro|Kakoune|Lapce|Lite\s?XL|Pulsar|jEdit|Bluefish|JupyterLab)\b",
    re.IGNORECASE,
)
_UNSAVED = re.compile(r"[●•*]|\[\+\]|(?<!\S)\+(?!\S)|\bModified\b|\bEdited\b")
_ANY_FILE = re.compile(r"\W*?(?P<name>[\w.-]*\.\w+|credentials)(?=\s?[-\u2013\u2014(+])")
_FOLDER = re.compile(r"[\s*+=●•]*(?:\(|[-\u2013\u2014]\s?)((?:[~/]|[A-Z]:\\)[^\s)]*?)(?=[\s)]|-\s|-[A-Z]|$)")


def has_editor_title(window: Window) -> bool:
    """A title that names both a file and an editor, in the middle of the window, where a browser's tab is not."""
    centred = [[box for box in row if _is_centred(window, box)] for row in window.rows[:1]]
    return any(_EDITOR.search(text) and title_file(text) for _, text in window.read(centred))


def title_file(text: str) -> tuple[str, bool] | None:
    """The path in a window's title, and whether it is marked as unsaved."""
    text = mended(text)
    # Beside an editor's name, any word with a dot will do.
    match = FILE.search(text) or (_ANY_FILE.match(text) if _EDITOR.search(text) else None)
    if not match or is_browser_title(text) or PROMPT.search(text):
        return None
    path = path_of(match) if match.re is FILE else match["name"]
    rest = text[match.end() :]
    if "/" not in path and (folder := _FOLDER.match(rest)):
        path = f"{folder[1].rstrip('/')}/{path}"
    return path, bool(_UNSAVED.search(text))


def find_title(window: Window) -> tuple[Mention | None, bool]:
    """The file in the title, and whether that alone shows an editor. A desktop's or a terminal's bar may be first."""
    for index, row in enumerate(window.rows[:3]):
        lines = [(box, text) for box, text in window.read([row[:8]], shortest=2.5) if not PROMPT.search(text)]
        files = [(box, text, found) for box, text in lines if (found := title_file(text))]
        is_nano = any(re.match(r"\W*(GNU\s?nano|UW\s?PICO)", text) for _, text in lines)
        for box, text, (path, unsaved) in files:
            is_named = is_nano or bool(_EDITOR.search(FILE.sub("", mended(text))))
            is_centred = _is_centred(window, box)
            is_parted = bool(re.search(r"\s[-\u2013\u2014]\s", text))
            if is_named or (
                index < 2 and len(files) == 1 and len(FILE.findall(text)) == 1 and (is_centred or is_parted)
            ):
                unsaved = unsaved or any(text == "Modified" for _, text in lines)
                is_sure = is_named or (is_centred and bool(FILE.fullmatch(text.strip("●•* "))))
                return Mention(path, box, unsaved or _has_dot(window, box)), is_sure
    return None, False


def _has_dot(window: Window, box: Box) -> bool:
    """Whether the text starts with a filled circle, which OCR passes over."""
    size = max(3, box.height // 3)
    top = int(box.middle) - size // 2
    patch = window.screen.grey[top : top + size, box.left + 2 : box.left + 2 + size]
    return bool(patch.size and abs(patch - window.screen.background(box)).min() > 0.7 * window.screen.contrast(box))


def _is_centred(window: Window, box: Box) -> bool:
    return abs(box.left + box.right - window.frame.left - window.frame.right) < 0.12 * window.frame.width
