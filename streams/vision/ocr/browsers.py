"""Browsers. All have an address near the top, alone in a row of buttons, and the page's title in a tab beside it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from streams.vision import privacy
from streams.vision.ocr.boxes import Box
from streams.vision.ocr.windows import Window
from streams.vision.reading import PRIVATE, Reading
from streams.vision.sensitive import is_manual, private_labels, private_title

_ADDRESS = re.compile(
    r"(?:\S{1,2}\s){0,6}?\W*(?:\S?not\s?secure\W*(?:\S\s)?)?(?:.{0,12}(?=https?[:/]/))?"
    r"(?P<url>(?P<scheme>https?(:/{1,2}|//))?(?P<host>localhost|([a-z0-9][a-z0-9-]*\.)+[a-z0-9]{1,18})(:\d+)?(?P<path>[/?#].*)?"
    r"|(file:|file\s|chrome:|edge:)\s?/.*|about:\w+)(\s\S{1,2}){0,3}",
    re.IGNORECASE,
)
_BROWSER = re.compile(
    r"\s?[-\u2013\u2014]\s?(Mozilla\s?Firefox|Chromium|Google\s?Chrome|Microsoft\s?Edge|Brave|Opera|Vivaldi|Falkon|NetSurf).*"
)
_TAB = re.compile(r"(?:(?!\s[xX]\s|\s[xX]$)[^\u00d7\u2715+]|(?<=[\w+])\+)+")
_MENU = re.compile(r"\b(File|Edit|View|History|Bookmarks|Window|Help)\b.*\b(Edit|View|History|Bookmarks|Window|Help)\b")
_USUAL_DOMAIN = re.compile(
    r"^(www|docs)\..*[a-z]$|\.(com|org|net|io|dev|app|ai|co|edu|gov|me|info|tech|cloud|uk|de|fr|eu|ca|jp)$"
)
_LABELS_READ = 14
_CUT_LENGTHS = range(23, 32)


class Address(NamedTuple):
    url: str
    box: Box
    row: int


def find_address(window: Window) -> Address | None:
    found = _addresses(window)
    first = next(found, None)
    # A page without a title has its domain in its tab, above the real address.
    if first and "/" not in first.url and (second := next(found, None)) and second.row == first.row + 1:
        return second if first.url.lower() in second.url.lower() else first
    return first


def _addresses(window: Window) -> Iterator[Address]:
    for index, row in enumerate(window.rows[:5]):
        for box in sorted(row, key=lambda box: -box.width)[:2]:
            is_placed = box.length > 2.5 and (_is_among_buttons(window, box) or _is_under_a_title(window, box, index))
            if is_placed and (url := address_in(window.screen.text(box))):
                yield Address(url, box, index)


def address_in(text: str) -> str | None:
    mended = re.sub(r"(?<=[./:])\s(?=[a-z/])|\s(?=[./:]\w)", "", text) if "/" in text else text
    if not (match := _ADDRESS.fullmatch(mended[:300])):
        return None
    host = (match["host"] or "").lower()
    if host and not match["scheme"] and not re.fullmatch(r"localhost|(\d+\.){3}\d+", host):
        # Alone, `cart.py` and `order.total` are spelled like domains too.
        is_domain = _USUAL_DOMAIN.search(host) or (match["path"] and re.search(r"\.[a-z]{2,}$", host))
        if not is_domain:
            return None
    return match["url"].removeprefix(match["scheme"] or "")


def is_browser_title(text: str) -> bool:
    return bool(_BROWSER.search(text))


def read_page(window: Window, address: Address) -> Reading:
    by_address = privacy.page(None, address.url)
    if by_address.sensitive:
        return by_address
    host, path = privacy.split_address(address.url)
    title = _title(window, address)
    page = [box for row in window.rows[address.row + 1 :] for box in row]
    heading = _heading(window, page, address.box.height)
    if not is_manual(host):
        # Folders and menus run down the left and along the top. The nearest to the corner are read first.
        short = sorted((box for box in page if box.length < 12), key=lambda box: box.left + box.top)
        labels = [window.screen.text(box) for box in short[:_LABELS_READ]]
        if private_title(title) or private_labels([heading, *labels]):
            return PRIVATE
    return privacy.page(topic_of(title, heading, privacy.path_words(path)), address.url)


def topic_of(title: str, heading: str, address_words: list[str]) -> str:
    """A tab cuts its title short, so the page's heading and its address complete it."""
    words = _words(title)
    others = _words(heading)
    shared = [word for word in words if any(other.startswith(word[:4]) for other in others)]
    if not words or (len(shared) > len(words) / 2 and len(heading) >= len(title)):
        return heading
    if len(title) in _CUT_LENGTHS and words[-1] not in others:
        title = _completed(title, others + address_words)
    if set(_words(title)) <= set(others):
        return heading
    return title if set(others) <= set(_words(title)) else f"{title}: {heading}"


def _completed(title: str, known: list[str]) -> str:
    """A title as long as a tab, with its last word made whole or left out. That word's last letter is half faded."""
    start, _, last = re.sub(r"\s?([|\u2013\u2014])\s?", r" \1 ", title).strip().rpartition(" ")
    whole = next((word for word in known if len(last) > 3 and word.lower().startswith(last[:-1].lower())), None)
    return f"{start} {last[0]}{whole[1:]}" if whole else start.rstrip(" -|\u2013\u2014") or title


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _is_among_buttons(window: Window, box: Box) -> bool:
    row = [other for other in window.boxes if other.beside(box) and other != box]
    # A line of code that is only an address has other lines close above or below it.
    crowded = any(
        other.left < box.right and box.left < other.right and abs(other.middle - box.middle) < 1.5 * box.height
        for other in window.boxes
        if other.width > 3 * box.height and other.height > 0.55 * box.height and other != box
    )
    buttons = [other for other in row if other.length < 6]
    return not crowded and (len(buttons) >= 3 or sum(other.right <= box.left for other in buttons) >= 2)


def _is_under_a_title(window: Window, box: Box, row: int) -> bool:
    """Buttons close to the address are read as part of it. The slashes tell it from a tab called `Socket.IO`."""
    return row in (1, 2) and any(map(is_browser_title, window.titles(1))) and "//" in window.screen.text(box)


def _title(window: Window, address: Address) -> str:
    screen = window.screen
    above = window.rows[max(0, address.row - 2) : address.row]
    for _, text in window.read([[max(row, key=lambda box: box.width)] for row in above]):
        if is_browser_title(text):
            return _BROWSER.sub("", text)
    if not above or _MENU.search(" ".join(text for _, text in window.read([above[-1][:4]]))):
        return ""
    # Only the open tab is wanted, so those in the strip's own colour are not read.
    tabs = [
        (window.standing_out(screen.part(box, *tab.span())), tab[0])
        for box, text in window.read([sorted(above[-1], key=lambda box: -_most_standing_out(window, box))[:2]])
        for tab in _TAB.finditer(text)
        if len(tab[0].strip()) > 3
    ]
    return re.sub(r"^(\W+|[^aAI\s]\s)+|[.…\s]+$", "", max(tabs)[1]) if tabs else ""


def _most_standing_out(window: Window, box: Box) -> float:
    step = 5 * box.height
    return max(window.standing_out(box._replace(left=left).start(5)) for left in range(box.left, box.right, step))


def _heading(window: Window, page: list[Box], usual_height: int) -> str:
    upper = window.frame.top + window.frame.height * 0.6
    large = [box for box in page if box.height >= 1.25 * usual_height and box.length >= 3 and box.top < upper]
    for box in sorted(large, key=lambda box: -box.height)[:2]:
        if re.search(r"[^\W\d]{3}", text := window.screen.text(box)):
            return text
    return ""
