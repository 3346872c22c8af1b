"""The dependencies that pyproject.toml, a requirements file or package.json asks for."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from connectors.git.manifests.versions import Range, npm_range, poetry_range, python_range
from schemas.text import lines_of

_CORE_FILE = re.compile(r"(requirements|constraints|requirements/(base|common|main))\.(txt|in)$")
_INCLUDE = re.compile(r"(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(\S+)")
_NPM_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Requirement(NamedTuple):
    """A `group` is a file, or a part of one. What `is_core` is installed with every other group of its project."""

    registry: str
    name: str
    range: Range
    group: str
    is_core: bool
    marker: str = ""
    line: int = 1


class Listed(NamedTuple):
    """`includes` are the files that it pulls in."""

    requirements: list[Requirement]
    includes: list[str]


def listed_in(path: str, data: bytes) -> Listed:
    """Raises `ValueError` if the file does not parse."""
    lines = lines_of(data)
    if not path.endswith((".json", ".toml")):
        return _plain(path, lines)
    try:
        whole = "\n".join(lines)
        found = [*(_npm(path, json.loads(whole)) if path.endswith(".json") else _pyproject(path, tomllib.loads(whole)))]
    except (AttributeError, TypeError, RecursionError) as error:
        raise ValueError(error) from None
    return Listed([one._replace(line=_line_of(lines, *where)) for one, *where in found], [])


def _plain(path: str, lines: list[str]) -> Listed:
    found = Listed([], [])
    is_core = bool(
        _CORE_FILE.fullmatch(path.rpartition("/")[2]) or _CORE_FILE.fullmatch("/".join(path.split("/")[-2:]))
    )
    whole = ""
    for number, line in enumerate(lines, 1):
        if not whole:
            first = number
        whole += re.sub(r"(^|\s)#.*", "", line).rstrip()
        if whole.endswith("\\"):
            whole = whole[:-1] + " "
            continue
        if included := _INCLUDE.fullmatch(whole.strip()):
            found.includes.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), included[1])))
        elif one := _python(re.split(r"\s--?[a-z]", whole)[0], path, is_core):
            found.requirements.append(one._replace(line=first))
        elif re.fullmatch(r"\s*[\w.\[\],-]+\s*[<>=~!][^/]*", whole) and not whole.lstrip().startswith("-"):
            raise ValueError(f"line {first} is not a requirement")
        whole = ""
    return found


def _python(written: str, group: str, is_core: bool) -> Requirement | None:
    from packaging.requirements import InvalidRequirement
    from packaging.requirements import Requirement as Parsed

    with suppress(InvalidRequirement):
        one = Parsed(written.strip())
        return Requirement(
            "pypi", _canonical(one.name), python_range(one.specifier), group, is_core, str(one.marker or "")
        )
    return None


def _canonical(name: str) -> str:
    from packaging.utils import canonicalize_name

    return canonicalize_name(name)


def _pyproject(path: str, table: dict[str, Any]) -> Iterator[tuple[Requirement, str, str]]:
    """Each with the key of its list, and its own text."""
    project = table.get("project", {})
    lists = [("dependencies", project.get("dependencies", ()))]
    lists += (*project.get("optional-dependencies", {}).items(), *table.get("dependency-groups", {}).items())
    for place, (key, items) in enumerate(lists):
        for item in items:
            if isinstance(item, str) and (one := _python(item, f"{path} {key}", place == 0)):
                yield one, key, item
    poetry = table.get("tool", {}).get("poetry", {})
    tables = {"poetry.dependencies": poetry.get("dependencies", {})}
    tables |= {f"{key}.dependencies": one.get("dependencies", {}) for key, one in poetry.get("group", {}).items()}
    for key, items in (*tables.items(), ("dev-dependencies", poetry.get("dev-dependencies", {}))):
        for name, item in items.items():
            version = item.get("version") if isinstance(item, dict) and not {"python", "markers"} & {*item} else item
            if isinstance(version, str):
                is_core = key == "poetry.dependencies"
                yield Requirement("pypi", _canonical(name), poetry_range(version), f"{path} {key}", is_core), key, name


def _npm(path: str, table: dict[str, Any]) -> Iterator[tuple[Requirement, str, str]]:
    """One copy serves all the sections, while each package of a workspace may have its own."""
    for section in _NPM_SECTIONS:
        for name, written in table.get(section, {}).items():
            yield Requirement("npm", name, npm_range(written), f"{path} {section}", True), f'"{section}"', f'"{name}"'


def _line_of(lines: list[str], key: str, text: str) -> int:
    """Neither parser gives positions."""
    opening = re.compile(rf"""(?<![\w-]){re.escape(key)}["']?\s*[]=:]""")
    start = next((at for at, line in enumerate(lines) if opening.search(line)), 0)
    whole = re.compile(rf"(?<![\w-]){re.escape(text.partition(';')[0])}(?![\w-])")
    return next((at for at in range(start, len(lines)) if whole.search(lines[at])), start) + 1
