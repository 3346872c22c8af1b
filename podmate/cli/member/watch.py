"""`podmate watch`."""

import os
import sys
from pathlib import Path

import click

from connectors.gateway.links import Links
from connectors.git.plumbing.repository import locate
from podmate import logs
from podmate.laptop.card_display import Showing
from podmate.laptop.joined import find_joined, joined
from podmate.laptop.watch import dry_run as print_reports
from podmate.laptop.watch import report_once
from podmate.laptop.watch import watch as watch_one
from podmate.laptop.watch_all import watch_all
from podmate.settings import SELF, home_folder
from podmate.terminal import json_option, say, stop_on_signal
from schemas import environment
from schemas.errors import PodmateError


@click.command()
@click.option("--dry-run", is_flag=True, help="Print exactly what would be sent now, and send nothing.")
@click.option("--once", is_flag=True, help="Send the present state and exit.")
@click.option("--all", "everything", is_flag=True, help="Watch every joined repository on this machine.")
@click.option("--install", is_flag=True, help="Run with --all now, and at every login.")
@click.option("--uninstall", is_flag=True, help="Undo --install.")
@click.option("--notify/--no-notify", default=True, help="Show cards on the desktop too.")
@click.option("--home", hidden=True, type=click.Path(path_type=Path))
@click.option("--log", hidden=True, type=click.Path(path_type=Path))
@json_option
def watch(
    dry_run: bool,
    once: bool,
    everything: bool,
    install: bool,
    uninstall: bool,
    notify: bool,
    home: Path | None,
    log: Path | None,
    as_json: bool,
) -> int:
    """Report the unpushed work in this repository's worktrees as it changes, and show my cards."""
    if (dry_run or once) + (everything or install) + uninstall > 1:
        raise PodmateError(
            "Give only one of --once, --all, --install and --uninstall. --dry-run is for this repository."
        )
    # A Windows task can be given neither an environment nor somewhere to print.
    if home:
        os.environ[environment.HOME.name] = str(home)
    if log:
        sys.stdout = sys.stderr = log.open("w", encoding="utf-8", buffering=1)
    logs.start("watch")
    if install or uninstall:
        return _at_login(install, notify)
    if dry_run:
        found = find_joined()
        return print_reports(found.common_dir if found else locate(Path.cwd()).common_dir, found)
    here = None if everything else joined()
    links = Links(home_folder())
    if here and once:
        return report_once(here)
    # On Windows, a folder that is some process's current one cannot be removed.
    os.chdir(links.home.anchor)
    if here:
        watch_one(here, stop_on_signal(), Showing(as_json, notify))
    else:
        watch_all(links, stop_on_signal(), Showing(as_json, notify, shared=True))
    return 0


def _at_login(install: bool, notify: bool) -> int:
    from connectors.desktop import login

    home = home_folder()
    command = [*SELF, "watch", "--all", "--home", str(home), *["--no-notify"] * (not notify)]
    # A login service has a bare PATH, which may lack git.
    entry = login.entry(command, {"PATH": os.environ.get("PATH", os.defpath)}, home)
    if not install:
        say(
            "Podmate no longer starts at login." if login.uninstall(entry) else "Podmate was not set to start at login."
        )
        return 0
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    login.install(entry)
    say(f"Podmate now watches every joined repository, and will after each login ({entry.path}).")
    say(f"Its messages: {entry.output}. To undo: podmate watch --uninstall")
    return 0
