"""Reads a screen by OCR: finds the window in front, and asks whether it is private, a browser or an editor."""

import re

from PIL import Image

from streams.vision import privacy
from streams.vision.ocr.browsers import find_address, is_browser_title, read_page
from streams.vision.ocr.editors import read_editor
from streams.vision.ocr.file_names import FILE
from streams.vision.ocr.screenshot import Screen
from streams.vision.ocr.titles import has_editor_title
from streams.vision.ocr.windows import Window, floating, whole
from streams.vision.reading import NOTHING, PRIVATE, Reading
from streams.vision.sensitive import private_labels, private_title, secret_text

_SMALLEST = 64
_WEB_EDITOR = re.compile(r"(^|\.)(vscode\.dev|github\.dev|gitpod\.io)$")


def read_screen(picture: Image.Image) -> Reading:
    if min(picture.size) < _SMALLEST or max(picture.size) > 20 * min(picture.size):
        return NOTHING
    screen = Screen(picture)
    for window in floating(screen):
        if reading := _read_window(window, may_be_a_panel=True):
            return reading
    return _read_window(whole(screen), may_be_a_panel=False) or NOTHING


def _read_window(window: Window, may_be_a_panel: bool) -> Reading | None:
    # The first line of a file may be nothing but an address.
    if (address := find_address(window)) and not has_editor_title(window):
        host, _ = privacy.split_address(address.url)
        if privacy.is_public(host) and not _WEB_EDITOR.search(host):
            return read_page(window, address)
        inside = Window(window.screen, window.frame._replace(top=address.box.bottom + address.box.height))
        return read_editor(inside) or (PRIVATE if read_page(window, address).sensitive else NOTHING)
    titles = window.titles(2)
    # Without its address, nothing says that a page is public.
    reading = NOTHING if any(map(is_browser_title, titles)) else read_editor(window, may_be_a_panel)
    if any(map(secret_text, window.known())):
        return PRIVATE
    if reading and reading.observation.file:
        return reading
    if any(private_title(title) or title.endswith(".kdbx") for title in titles if not FILE.fullmatch(title)):
        return PRIVATE
    return PRIVATE if not may_be_a_panel and _looks_private(window) else reading


def _looks_private(window: Window) -> bool:
    short = sorted((box for box in window.boxes if 2 < box.length < 12), key=lambda box: box.left + box.top)
    return private_labels(window.screen.text(box) for box in short[:20])
