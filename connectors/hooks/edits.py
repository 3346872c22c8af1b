"""What a file will hold once an agent's tool has changed it. Lines end in LF here, as the agents write them."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False

    def applied(self, text: str) -> str | None:
        if not self.old:
            return None if text.strip() else self.new
        if self.old in text:
            return text.replace(self.old, self.new, -1 if self.everywhere else 1)
        # The agents forgive wrong indentation.
        lines = text.split("\n")
        old = self.old.removesuffix("\n").split("\n")
        if (at := _find(lines, old, 0)) is None:
            return None
        return "\n".join([*lines[:at], *self.new.removesuffix("\n").split("\n"), *lines[at + len(old) :]])


class Chunk(NamedTuple):
    """Of an `apply_patch`: the line after which it is looked for, and its own lines, each with its mark."""

    heading: str
    lines: list[str]
    at_end: bool = False


class Rewrite(NamedTuple):
    """A whole new `content`, a deletion, or the changes to make."""

    content: str | None = None
    replacements: tuple[Replacement, ...] = ()
    chunks: tuple[Chunk, ...] = ()
    deletes: bool = False

    def applied(self, text: str) -> str | None:
        """None if the tool will not find what it is to replace."""
        if self.deletes or self.content is not None:
            return self.content or ""
        result = _patched(text, self.chunks) if self.chunks else text
        for replacement in self.replacements:
            result = None if result is None else replacement.applied(result)
        return result


def rewrite_in(given: dict[str, Any]) -> Rewrite | None:
    """From the input of Claude Code's and Gemini CLI's tools."""
    if isinstance(content := given.get("content"), str):
        return Rewrite(content.replace("\r\n", "\n"))
    found = []
    for one in edits if isinstance(edits := given.get("edits"), list) else [given]:
        old, new = (one.get(key) if isinstance(one, dict) else None for key in ("old_string", "new_string"))
        if isinstance(old, str) and isinstance(new, str):
            everywhere = one.get("replace_all") or one.get("allow_multiple") or one.get("expected_replacements")
            found.append(Replacement(old.replace("\r\n", "\n"), new.replace("\r\n", "\n"), bool(everywhere)))
    return Rewrite(replacements=tuple(found)) if found else None


def rewrites_in_patch(patch: str) -> dict[str, Rewrite | None]:
    """Every file that an `apply_patch` adds, changes, deletes or moves to. Its content is never at the margin."""
    if "*** " not in patch:
        return {}
    found: dict[str, Rewrite | None] = {}
    parts = re.split(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?", patch.replace("\r\n", "\n"))
    for verb, path, body in zip(parts[1::3], map(str.strip, parts[2::3]), parts[3::3], strict=True):
        lines = re.split(r"(?m)^\*\*\* End Patch", body)[0].removesuffix("\n").split("\n")
        if verb == "Add":
            found[path] = Rewrite("".join(f"{line[1:]}\n" for line in lines if line.startswith("+")))
        else:
            found[path] = Rewrite(deletes=True) if verb == "Delete" else Rewrite(chunks=_chunks(lines))
        if lines[0].startswith("*** Move to: "):
            found.setdefault(lines[0].removeprefix("*** Move to: ").strip())
    return found


def _chunks(lines: list[str]) -> tuple[Chunk, ...]:
    chunks = [Chunk("", [])]
    for line in lines:
        if line.startswith("@@"):
            chunks.append(Chunk(line[3:], []))
        elif line.startswith("*** End of File"):
            chunks[-1] = chunks[-1]._replace(at_end=True)
        elif not line.startswith("*** "):
            chunks[-1].lines.append(line or " ")
    return tuple(chunk for chunk in chunks if chunk.heading or chunk.lines)


def _patched(text: str, chunks: tuple[Chunk, ...]) -> str | None:
    lines = text.removesuffix("\n").split("\n") if text else []
    at = 0
    for chunk in chunks:
        if chunk.heading and (heading := _find(lines, [chunk.heading], at)) is not None:
            at = heading + 1
        old, new = ([line[1:] for line in chunk.lines if line[0] in marks] for marks in (" -", " +"))
        if not old:
            lines += new
            continue
        start = _find(lines, old, max(len(lines) - len(old), 0) if chunk.at_end else at)
        if start is None and old[-1:] == new[-1:] == [""]:
            # A blank line may only set the chunk apart from the next.
            del old[-1], new[-1]
            start = _find(lines, old, at)
        if start is None:
            return None
        lines[start : start + len(old)] = new
        at = start + len(new)
    return "".join(f"{line}\n" for line in lines)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    forms: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
    for form in forms:
        sought = [*map(form, wanted)]
        among = [*map(form, lines)]
        for at in range(start, len(lines) - len(wanted) + 1):
            if among[at : at + 1] == sought[:1] and among[at : at + len(sought)] == sought:
                return at
    return None
