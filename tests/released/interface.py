"""Everything that a script or a client can name: commands, options, routes and the Python names that the docs show.

`python -m tests.released.interface tests/released/VERSION` records it, once, at a release. Each name maps to how it is
called, such as `async(pod, /, name, limit=, *, force=)`, where `=` marks an optional parameter; or to "" if it is not.
"""

import gzip
import inspect
import json
import pkgutil
import sys
from pathlib import Path

import click

from podmate.cli.main import podmate
from podmate.server.gateway.routes.page import PAGE_ROUTES
from podmate.server.gateway.routes.table import ROUTES

DOCUMENTED = ("schemas.log:advance",)
FILE = "interface.json.gz"


def call(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [it.replace(annotation=it.empty, default=it.empty if it.default is it.empty else ...) for it in parameters]
    return "async" * inspect.iscoroutinefunction(function) + str(inspect.Signature(bare)).replace("=Ellipsis", "=")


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


def interface():
    found = {name: call(pkgutil.resolve_name(name)) for name in DOCUMENTED}
    found.update(_commands("$ podmate", podmate))
    for route in (*ROUTES, *PAGE_ROUTES):
        found.update((f"{method} {route.path}", "") for method in sorted(getattr(route, "methods", None) or ["GET"]))
    return found


if __name__ == "__main__":
    record = gzip.compress(json.dumps(interface(), indent=0).encode(), mtime=0)
    with (Path(sys.argv[1]) / FILE).open("xb") as file:
        file.write(record)
