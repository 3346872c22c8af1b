"""Everything that another's code, script or client can name: Python names, commands, options and routes.

`python -m tests.released.interface tests/released/VERSION` records it, once, at a release. Each name maps to how it is
called, such as `async(pod, /, name, limit=, *, force=)`, where `=` marks an optional parameter; or to "" if it is not.
"""

import ast
import gzip
import inspect
import json
import pkgutil
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import click

from podmate.cli import podmate
from podmate.gateway.page import PAGE_ROUTES
from podmate.gateway.room import ROOM_ROUTES
from podmate.gateway.routes import ROUTES

PACKAGES = ("schemas", "connectors", "streams", "projections", "podmate")
FILE = "interface.json.gz"


def _ours(thing):
    return str(getattr(thing, "__module__", "")).partition(".")[0] in PACKAGES


def _public(names):
    return sorted({name for name in names if not name.startswith("_")})


def _stored(nodes, kind):
    return [node for node in nodes if isinstance(node, kind) and isinstance(node.ctx, ast.Store)]


@cache
def _statements(module):
    return ast.parse(inspect.getsource(import_module(module))).body


def _defined(statements):
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = getattr(statement, "targets", None) or [statement.target]
            yield from (node.id for target in targets for node in _stored(ast.walk(target), ast.Name))


@cache
def _members(kind):
    """Read from the source, since a field without a default or one set on `self` is no attribute of the class."""
    found = []
    for base in filter(_ours, kind.__mro__):
        for node in _statements(base.__module__):
            if isinstance(node, ast.ClassDef) and node.name == base.__name__:
                found += _defined(node.body)
                found += (it.attr for it in _stored(ast.walk(node), ast.Attribute) if ast.unparse(it.value) == "self")
    return _public(found)


def call(thing):
    if isinstance(thing, click.Command) or not (callable(thing) and _ours(thing)):
        return ""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:
        # An exception that takes what the built-in one does.
        return "(*args)"
    bare = [it.replace(annotation=it.empty, default=it.empty if it.default is it.empty else ...) for it in parameters]
    return "async" * inspect.iscoroutinefunction(thing) + str(inspect.Signature(bare)).replace("=Ellipsis", "=")


def _names(module, importable):
    imported = import_module(module)
    yield module, ""
    for name in _public(dir(imported) if importable else _defined(_statements(module))):
        thing = getattr(imported, name)
        yield f"{module}:{name}", call(thing)
        if inspect.isclass(thing) and _ours(thing):
            for member in _members(thing):
                yield f"{module}:{name}.{member}", call(getattr(thing, member, None))


def _commands(path, command):
    """A command is called with its arguments, in order, and with its required options."""
    arguments = [it for it in command.params if isinstance(it, click.Argument)]
    options = [it for it in command.params if isinstance(it, click.Option)]
    given = [f"_{place}" + "=" * (not it.required) for place, it in enumerate(arguments)]
    named = [it.name for it in options if it.required]
    yield path, f"({', '.join(given + ['*'] * bool(named) + named)})"
    for parameter in command.params:
        is_option = parameter in options
        for name in [*parameter.opts, *parameter.secondary_opts] if is_option else [f"<{arguments.index(parameter)}>"]:
            yield f"{path} {name}" + " VALUE" * (is_option and not (parameter.is_flag or parameter.count)), ""
            yield from ((f"{path} {name} {choice}", "") for choice in getattr(parameter.type, "choices", ()))
            if parameter.multiple or parameter.nargs == -1:
                yield f"{path} {name} repeated", ""
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(f"{path} {name}", command.get_command(context, name))


def interface(importable=False):
    """What each module defines; with `importable` also what it imports, so that a name may move."""
    found = {}
    for package in PACKAGES:
        below = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        for module in [package, *(it.name for it in below)]:
            found.update(_names(module, importable))
    found.update(_commands("$ podmate", podmate))
    for route in (*ROUTES, *ROOM_ROUTES, *PAGE_ROUTES):
        found.update((f"{method} {route.path}", "") for method in sorted(getattr(route, "methods", None) or ["GET"]))
    return found


if __name__ == "__main__":
    record = gzip.compress(json.dumps(interface(), indent=0).encode(), mtime=0)
    with (Path(sys.argv[1]) / FILE).open("xb") as file:
        file.write(record)
