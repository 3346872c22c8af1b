"""Which file an import means: a relative one, or one that the nearest tsconfig.json gives an alias."""

import posixpath
from functools import lru_cache
from typing import Any

from connectors.files import jsonc
from connectors.git.languages.interface import Files
from connectors.git.languages.nodes import folder_of, joined
from schemas.domain.work import parents
from schemas.text import decode_text

MAX_EXTENDED = 5

_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_OTHERS = (".json", ".vue", ".svelte", ".coffee", ".node")


def find(files: Files, importer: str, written: str) -> str | None:
    places = [joined(folder_of(importer), written)] if written.startswith(".") else _aliased(files, importer, written)
    return next(filter(None, (_at(files, _normal(place)) for place in places)), None)


def successor(before: Files, after: Files, module: str, new_path: str | None) -> str | None:
    """A module keeps its name when it changes its language, or becomes a folder."""
    stem = _stem(module)
    folder = stem.removesuffix("/index")
    is_other = any(after.has(stem + ending) for ending in _OTHERS)
    return _at(after, stem) or _at(after, folder) or (f"{stem}/" if is_other else None)


def _at(files: Files, place: str) -> str | None:
    """TypeScript imports a file by the name that it will be compiled to."""
    stems = dict.fromkeys((place, _stem(place), joined(place, "index")))
    paths = (stem + ending for stem in stems for ending in _ENDINGS)
    is_exact = place.endswith(_ENDINGS) and files.has(place)
    return place if is_exact else next(filter(files.has, paths), None)


def _stem(path: str) -> str:
    return path.removesuffix(max((ending for ending in _ENDINGS if path.endswith(ending)), key=len, default=""))


def _normal(path: str) -> str:
    return "" if (normal := posixpath.normpath(path)) == "." else normal


def _aliased(files: Files, importer: str, written: str) -> list[str]:
    names = (joined(folder, name) for folder in (*parents(importer), "") for name in ("tsconfig.json", "jsconfig.json"))
    config = next(filter(files.has, names), None)
    base = aliases = None
    for _ in range(MAX_EXTENDED):
        if config is None:
            break
        table = _parsed(files.text(config) or b"")
        options = found if isinstance(found := table.get("compilerOptions"), dict) else {}
        if base is None and isinstance(options.get("baseUrl"), str):
            base = joined(folder_of(config), options["baseUrl"])
        if aliases is None and isinstance(options.get("paths"), dict):
            aliases = folder_of(config), options["paths"]
        parent = str(table.get("extends", ""))
        config = (
            _normal(joined(folder_of(config), parent.removesuffix(".json") + ".json")) if parent[:1] == "." else None
        )
    folder, table = aliases or ("", {})
    places = [joined(folder if base is None else base, target) for target in _targets(table, written)]
    return places if base is None else [*places, joined(base, written)]


def _targets(aliases: dict[str, Any], written: str) -> list[str]:
    """Of the pattern with the longest start that fits."""
    for pattern in sorted(aliases, key=lambda one: -len(one.partition("*")[0])):
        start, star, end = pattern.partition("*")
        fits = written.startswith(start) and written.endswith(end) if star else written == pattern
        if fits and isinstance(aliases[pattern], list):
            return [str(one).replace("*", written[len(start) : len(written) - len(end)]) for one in aliases[pattern]]
    return []


@lru_cache(16)
def _parsed(data: bytes) -> dict[str, Any]:
    try:
        table = jsonc.loads(decode_text(data))
    except (ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}
