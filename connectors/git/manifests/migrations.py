"""The place that a new migration takes in its history: its number, or the migration that it follows."""

import ast
import re
import warnings
from collections.abc import Collection
from typing import NamedTuple

from connectors.git.manifests.paths import sql_number

_DIRECTION = re.compile(r"([._-](up|down|undo|do|rollback))?\.sql$")


class Migration(NamedTuple):
    """No other in its folder may take one of its `places`, unless one of the two comes `after` the other."""

    id: str
    places: tuple[str, ...]
    after: tuple[str, ...] = ()
    line: int = 1


def migration(path: str, data: bytes, others: Collection[str]) -> Migration | None:
    """`others` are the names that its folder had before. Raises `ValueError` if it does not parse."""
    folder, _, name = path.rpartition("/")
    if number := sql_number(path):
        numbered = {(sql_number(f"{folder}/{one}"), _DIRECTION.sub("", one)) for one in others}
        numbers = [one for one, _ in numbered if one]
        # A folder that repeats its numbers already does not go by them.
        return Migration(_DIRECTION.sub("", name), (f"number {number}",)) if len({*numbers}) == len(numbers) else None
    assigned = _assigned(data)
    if "down_revision" in assigned and "revision" in assigned:
        return _alembic(assigned)
    if re.fullmatch(r"\d+_\w*\.py", name) and "replaces" not in assigned:
        return _django(folder, name.removesuffix(".py"), assigned.get("dependencies"), others)
    return None


def _assigned(data: bytes) -> dict[str, ast.expr]:
    """At the top of the file, or of a class there."""
    try:
        with warnings.catch_warnings(action="ignore"):
            top = ast.parse(data).body
    except (SyntaxError, RecursionError) as error:
        raise ValueError(error) from None
    found = {}
    for node in (*top, *(inner for one in top if isinstance(one, ast.ClassDef) for inner in one.body)):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                found[name] = value
    return found


def _strings(node: ast.AST | None) -> list[str]:
    constants = (one.value for one in (ast.walk(node) if node else ()) if isinstance(one, ast.Constant))
    return [one for one in constants if isinstance(one, str)]


def _alembic(assigned: dict[str, ast.expr]) -> Migration | None:
    own, parents = _strings(assigned["revision"]), _strings(assigned["down_revision"])
    if len(own) != 1:
        return None
    # A labelled branch is a second head on purpose.
    follows = () if _strings(assigned.get("branch_labels")) else [f"parent {one}" for one in parents or [""]]
    return Migration(own[0], (*follows, f"revision {own[0]}"), (*parents,), assigned["down_revision"].lineno)


def _django(folder: str, name: str, dependencies: ast.expr | None, others: Collection[str]) -> Migration:
    """An app is nearly always labelled as its folder is. If not, its own migrations are known by their names."""
    pairs = [pair for one in getattr(dependencies, "elts", ()) if len(pair := _strings(one)) == 2]
    app = f"/{folder}".split("/")[-2]
    parents = [one for label, one in pairs if label == app]
    parents = parents or [one for _, one in pairs if f"{one}.py" in others and "initial" not in one]
    places = (f"number {int(name.partition('_')[0])}", *(f"parent {one}" for one in parents))
    return Migration(name, places, (*parents,), dependencies.lineno if dependencies else 1)
