"""Edits the `hooks` member of an agent's JSON settings. Every byte outside that member stays as it was."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from connectors.hooks import user_files
from schemas.errors import PodmateError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BETWEEN = re.compile(r"[\s,:]*")
_EMPTY = "{}\n"


class _Member(NamedTuple):
    name: str
    start: int
    value_start: int
    end: int


class SettingsFile:
    """`hooks` maps each event to its groups. Raises `PodmateError` for a file that could not be written back whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = path.read_bytes() if path.exists() else b""
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark, "utf-8")
        try:
            text = data[len(self._mark) :].decode(self._encoding)
            self._text = text if text.strip() else _EMPTY
            settings = json.loads(self._text, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not plain JSON ({error})") from None
        if not (isinstance(settings, dict) and isinstance(settings.get("hooks", {}), dict)):
            raise self._refusal("is not an object, or its `hooks` is not")
        self.hooks: dict[str, Any] = settings.get("hooks", {})

    def groups(self, event: str) -> list[Any]:
        groups = self.hooks.get(event, [])
        if not isinstance(groups, list):
            raise self._refusal(f"has a `hooks.{event}` that is not a list")
        return groups

    def save(self, hooks: dict[str, Any]) -> None:
        """With no hooks the member goes, and so does a file that has nothing else in it."""
        text = self._text
        members = list(_members(self._text))
        newline = "\r\n" if "\r\n" in text else "\n"
        opened = text.index("{") + 1
        gap = text[opened : members[0].start] if members else newline + "  "
        indent = gap.rpartition("\n")[2] if "\n" in gap else None
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", newline + (indent or ""))
        place = next((place for place, member in enumerate(members) if member.name == "hooks"), None)
        if place is None and members:
            start = members[-1].end
            end = members[-1].end
            new = f',{gap}"hooks": {value}'
        elif place is None:
            start = opened
            end = text.rindex("}")
            new = f'{gap}"hooks": {value}{newline}'
        elif hooks:
            start = members[place].value_start
            end = members[place].end
            new = value
        elif place:
            start = members[place - 1].end
            end = members[place].end
            new = ""
        elif len(members) > 1:
            start = members[0].start
            end = members[1].start
            new = ""
        elif self.path.is_symlink():
            start = opened
            end = text.rindex("}")
            new = ""
        else:
            return self.path.unlink()
        # A lone surrogate can only have come from an escape in a string, and is written as one again.
        data = (text[:start] + new + text[end:]).encode(self._encoding, "backslashreplace")
        return user_files.replace(self.path, self._mark + data, 0o600)

    def _refusal(self, cause: str) -> PodmateError:
        return PodmateError(f"{self.path} {cause}, so it was left as it is: mend it, or add the hook by hand.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has one key twice")
    return found


def _members(text: str) -> Iterator[_Member]:
    """Of a valid JSON object."""

    def skip(at: int) -> int:
        return between.end() if (between := _BETWEEN.match(text, at)) else at

    read = json.JSONDecoder().raw_decode
    end = text.index("{") + 1
    while text[start := skip(end)] != "}":
        name, after_name = read(text, start)
        end = read(text, value_start := skip(after_name))[1]
        yield _Member(name, start, value_start, end)
