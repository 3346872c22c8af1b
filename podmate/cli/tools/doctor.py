"""`podmate doctor`."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import click

from podmate.laptop.joined import all_joined
from podmate.server import dotenv
from podmate.terminal import json_option, print_json, say
from podmate.tools.doctor import laptop
from podmate.tools.doctor.finding import Finding
from schemas.errors import PodmateError
from schemas.text import counted

_COLOURS = {"ok": None, "note": "yellow", "problem": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> int:
    """Check this machine, its joined repositories and its server. Says how to fix each problem, and exits with 1."""
    problems = 0
    for finding in _findings():
        problems += finding.status == "problem"
        if as_json:
            print_json(finding)
        else:
            say(f"{finding.status:8} {finding.check}: {finding.detail}", colour=_COLOURS[finding.status])
    if not as_json:
        say(f"{counted(problems, 'problem')} found." if problems else "No problem found.", bold=True)
    return 1 if problems else 0


def _findings() -> Iterator[Finding]:
    yield from laptop.examine()
    is_member = bool(all_joined())
    try:
        server = import_module("podmate.tools.doctor.server")
        dotenv.load(Path(".env"))
    except ModuleNotFoundError:
        if not is_member:
            yield Finding(
                "server", "note", "To run one here, install Podmate as 'podmate[server]'. A member needs none."
            )
    except PodmateError as error:
        yield Finding("settings", "problem", str(error))
    else:
        yield from server.examine(is_expected=not is_member)
