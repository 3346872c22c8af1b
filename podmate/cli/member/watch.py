"""`podmate watch`."""

import os
import sys
from pathlib import Path

import click

from connectors.gateway.links import Links
from connectors.git.plumbing.repository import locate
from podmate import logs
from podmate.cli.arguments.durations import seconds_in
from podmate.laptop.allocator import share_free_memory
from podmate.laptop.card_display import Showing
from podmate.laptop.here import here
from podmate.laptop.joined import Joined, find_joined
from podmate.laptop.serverless.watch import look_once, watch_alone
from podmate.laptop.watch import dry_run as print_reports
from podmate.laptop.watch import report_once
from podmate.laptop.watch import watch as watch_one
from podmate.laptop.watch_all import watch_all
from podmate.settings import SELF, home_folder
from podmate.terminal import json_option, say, stop_on_signal, updates_option
from schemas import environment
from schemas.errors import PodmateError


@click.command()
@click.option("--dry-run", is_flag=True, help="Print exactly what would be sent now, and send nothing.")
@click.option("--once", is_flag=True, help="Take in the present state, and exit.")
@click.option("--all", "everything", is_flag=True, help="Watch every joined repository on this machine.")
@click.option("--install", is_flag=True, help="Run with --all now, and at every login.")
@click.option("--uninstall", is_flag=True, help="Undo --install.")
@click.option("--fetch", "every", metavar="TIME", help="Run `git fetch` this often, such as 5m. It never prompts.")
@click.option("--notify/--no-notify", default=True, help="Show cards on the desktop too.")
@click.option("--home", hidden=True, type=click.Path(path_type=Path))
@click.option("--log", hidden=True, type=click.Path(path_type=Path))
@json_option
@updates_option
def watch(
    dry_run: bool,
    once: bool,
    everything: bool,
    install: bool,
    uninstall: bool,
    every: str | None,
    notify: bool,
    home: Path | None,
    log: Path | None,
    as_json: bool,
    updates: bool,
) -> int:
    """Follow this repository's worktrees and pushed branches, and show my cards.

    In a repository that has joined a pod, it also shares my unpushed work. In any other it needs no server.
    """
    if (dry_run or once) + (everything or install) + uninstall > 1:
        raise PodmateError(
            "Give only one of --once, --all, --install and --uninstall. --dry-run is for this repository."
        )
    fetch_seconds = None if every is None else max(seconds_in(every, "--fetch"), 1)
    if fetch_seconds and (once or dry_run):
        raise PodmateError("--fetch is for a watch that keeps running: use `podmate check --fetch`, or `git fetch`.")
    # A Windows task can be given neither an environment nor somewhere to print.
    if home:
        os.environ[environment.HOME.name] = str(home)
    if log:
        sys.stdout = sys.stderr = log.open("w", encoding="utf-8", buffering=1)
    logs.start("watch")
    if install or uninstall:
        return _at_login(install, notify, every)
    if dry_run:
        found = find_joined()
        return print_reports(found.common_dir if found else locate(Path.cwd()).common_dir, found)
    repository = None if everything else here()
    links = Links(home_folder())
    how = Showing(as_json, notify, shared=everything, updates=updates)
    if repository and once:
        return report_once(repository) if isinstance(repository, Joined) else look_once(repository, how)
    share_free_memory()
    # On Windows, a folder that is some process's current one cannot be removed.
    os.chdir(links.home.anchor)
    if repository is None:
        watch_all(links, stop_on_signal(), how, fetch_seconds)
    elif isinstance(repository, Joined):
        watch_one(repository, stop_on_signal(), how, fetch_seconds)
    else:
        watch_alone(repository, stop_on_signal(), how, fetch_seconds)
    return 0


def _at_login(install: bool, notify: bool, every: str | None) -> int:
    from connectors.desktop import login

    home = home_folder()
    command = [*SELF, "watch", "--all", "--home", str(home), *["--no-notify"] * (not notify)]
    command += ["--fetch", every] if every else []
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
