"""Edits JSON that may have comments and trailing commas. Every byte that an edit is not about stays as it was."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[]}}])", re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*(?:(?!\*/)[^\r\n])*\*/))*")

Place = tuple[str | int, ...]


class _Item(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    """Raises `ValueError`, also for a key that is there twice."""
    return json.loads(_plain(text), object_pairs_hook=_without_repeats)


def comments(text: str) -> list[str]:
    return [comment for comment in _COMMENT.findall(text) if comment]


def patched(text: str, wanted: Any, place: Place = ()) -> str:
    """The text, with the fewest edits that make the value at `place` the wanted one."""
    present = loads(text)
    for key in place:
        present = present[key]
    if present == wanted:
        return text
    if isinstance(present, dict) and isinstance(wanted, dict):
        for key, value in wanted.items():
            text = patched(text, value, (*place, key)) if key in present else _added(text, place, key, value)
        for key in present.keys() - wanted.keys():
            text = _removed(text, (*place, key))
    elif isinstance(present, list) and isinstance(wanted, list):
        left = [*wanted]
        gone = []
        for index, value in enumerate(present):
            if left and left[0] == value:
                left.pop(0)
            elif left and left[0] not in present and value not in left and len(present) == len(wanted):
                text = patched(text, left.pop(0), (*place, index))
            else:
                gone.append(index)
        for value in left:
            text = _added(text, place, None, value)
        for index in reversed(gone):
            text = _removed(text, (*place, index))
    else:
        start, end = _span(_plain(text), place)
        text = text[:start] + json.dumps(wanted, ensure_ascii=False) + text[end:]
    return text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has one key twice")
    return found


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0], text)


def _plain(text: str) -> str:
    """Of the same length, so that a position in one is a position in the other."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _skip(plain: str, at: int) -> int:
    return between.end() if (between := _BETWEEN.match(plain, at)) else at


def _items(plain: str, opened: int) -> list[_Item]:
    read = json.JSONDecoder().raw_decode
    found = list[_Item]()
    end = opened + 1
    while plain[start := _skip(plain, end)] not in "]}":
        key, after_key = read(plain, start) if plain[opened] == "{" else (len(found), start)
        end = read(plain, value_start := _skip(plain, after_key))[1]
        found.append(_Item(key, start, value_start, end))
    return found


def _span(plain: str, place: Place) -> tuple[int, int]:
    start, end = _skip(plain, 0), len(plain.rstrip())
    for key in place:
        _, _, start, end = next(item for item in _items(plain, start) if item.key == key)
    return start, end


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _comma_after(text: str, at: int) -> int | None:
    found = re.compile(r"\s*,").match(_blanked(_COMMENT, text), at)
    return found.end() - 1 if found else None


def _added(text: str, place: Place, key: str | None, value: Any) -> str:
    """Last, on a line of its own if its neighbours have theirs, and after the comment that ends their line."""
    plain = _plain(text)
    opened, end = _span(plain, place)
    items = _items(plain, opened)
    newline = "\r\n" if "\r\n" in text else "\n"
    top = _items(plain, _skip(plain, 0))
    step = (_indent_at(text, top[0].start) if top else "") or "  "
    is_inline = "\n" not in plain[opened : items[0].start] if items else bool(place) and "\n" not in plain.strip()
    indent = _indent_at(text, items[-1].start) if items else _indent_at(text, opened) + step
    new = json.dumps(value, indent=None if is_inline else step, ensure_ascii=False).replace("\n", newline + indent)
    new = ("" if is_inline else newline + indent) + (new if key is None else f"{json.dumps(key)}: {new}")
    if not items:
        inside = text[opened + 1 : end - 1].rstrip()
        closing = "" if is_inline else newline + _indent_at(text, opened)
        return text[: opened + 1] + inside + new + closing + text[end - 1 :]
    comma = _comma_after(text, items[-1].end)
    after = items[-1].end if comma is None else comma + 1
    comment = "" if is_inline or not (found := _REST_OF_LINE.match(text, after)) else found[0]
    inserted = f",{comment}{new}" if comma is None else f"{comment}{new},"
    return text[:after] + inserted + text[after + len(comment) :]


def _removed(text: str, place: Place) -> str:
    plain = _plain(text)
    opened, end = _span(plain, place[:-1])
    items = _items(plain, opened)
    index = next(index for index, item in enumerate(items) if item.key == place[-1])
    item = items[index]
    comma = _comma_after(text, item.end)
    if comma is None and index:
        comma = _comma_after(text, items[index - 1].end)
    before = text[: item.start].rstrip()
    # What follows must not end up on the line of a comment.
    if plain[len(before) - 1] == " " and not re.match(r"[ \t,]*\r?\n", text[item.end :]):
        before = text[: item.start]
    cuts = [(len(before), item.end), *([] if comma is None else [(comma, comma + 1)])]
    if len(items) == 1 and not (text[opened + 1 : item.start] + text[item.end : end - 1]).strip(" \t\r\n,"):
        cuts = [(opened + 1, end - 1)]
    for start, stop in sorted(cuts, reverse=True):
        text = text[:start] + text[stop:]
    return text
