"""Edits one member of a program's JSON settings. Every byte outside what changes stays as it was."""

import codecs
import json
from pathlib import Path
from typing import Any

from connectors.files import jsonc
from connectors.hooks import user_files
from schemas.errors import PodmateError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_EMPTY = "{}\n"


class SettingsFile:
    """`value` is the object under `member`. Raises `PodmateError` for a file that its program could not read."""

    def __init__(self, path: Path, member: str, allows_comments: bool) -> None:
        self.path = path
        self._member = member
        data = path.read_bytes() if path.exists() else b""
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        self._encoding = _MARKS.get(self._mark, "utf-8")
        try:
            text = data[len(self._mark) :].decode(self._encoding)
            self._text = text if text.strip() else _EMPTY
            if not allows_comments:
                json.loads(self._text)
            self._settings = jsonc.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"is not {'valid' if allows_comments else 'plain'} JSON ({error})") from None
        if not (isinstance(self._settings, dict) and isinstance(self._settings.get(member, {}), dict)):
            raise self._refusal(f"is not an object, or its `{member}` is not")
        self.value: dict[str, Any] = self._settings.get(member, {})

    def groups(self, event: str) -> list[Any]:
        groups = self.value.get(event, [])
        if not isinstance(groups, list):
            raise self._refusal(f"has a `{self._member}.{event}` that is not a list")
        return groups

    def save(self, value: dict[str, Any]) -> None:
        """An empty one goes unless it has a comment, and so does a file that has nothing else in it."""
        rest = {name: one for name, one in self._settings.items() if name != self._member}
        text = jsonc.patched(self._text, rest | {self._member: value})
        if not value and jsonc.comments(without := jsonc.patched(text, rest)) == jsonc.comments(text):
            text = without
        if text.strip() == "{}" and not self.path.is_symlink():
            return self.path.unlink()
        # A lone surrogate can only have come from an escape in a string, and is written as one again.
        return user_files.replace(self.path, self._mark + text.encode(self._encoding, "backslashreplace"), 0o600)

    def _refusal(self, cause: str) -> PodmateError:
        return PodmateError(f"{self.path} {cause}, so it was left as it is: mend it, or add Podmate by hand.")
