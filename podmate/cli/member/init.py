"""`podmate init`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from connectors import editor_extension, editors
from connectors.git.plumbing.repository import Location, locate
from connectors.mcp_clients import CLIENTS, is_here
from connectors.moved_home import remember
from podmate.cli.member.check import check
from podmate.cli.member.coding_agents import NEXT_STEPS, switched_off
from podmate.laptop import setting_up
from podmate.settings import VSIX
from podmate.terminal import say, warn


@click.command()
@click.option("--undo", is_flag=True, help="Take out what init added.")
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.pass_context
def init(context: click.Context, undo: bool, dry_run: bool, yes: bool) -> int:
    """Add Podmate to the coding agents and editors that are installed, and run a first check.

    Exits with 2 if something could not be changed, whatever the check finds.
    """
    location = locate(Path.cwd())
    if undo:
        return _undo(location, dry_run)
    planned = setting_up.plan(location)
    _list("Podmate would add:" if dry_run else "Podmate will add:", planned.new)
    _list("Already there:", planned.present)
    _list("Left as it is:", planned.skipped)
    by_hand = editors.to_set_up_by_hand()
    _list("These can run `podmate lsp`, once you add the settings from docs/guides/editors.md:", by_hand)
    _list(f"For the extension, choose Install from VSIX in these, and pick {VSIX}:", _with_no_command_line())
    if all(change.tool == "git" for change in (*planned.new, *planned.present)) and not (planned.skipped or by_hand):
        say("No coding agent or editor that Podmate knows was found. Run this again once you have installed one.")
    if dry_run:
        return 0
    if planned.new and not yes and sys.stdin.isatty():
        click.confirm("Go ahead?", default=True, abort=True, err=True)
    failures = setting_up.carry_out(location, planned)
    remember()
    for failure in failures:
        warn(failure)
    for change in planned.new:
        if change.what == "hook" and change.tool != "git" and not failures:
            say(NEXT_STEPS[change.tool])
            _list("But it is switched off until this is changed:", switched_off(change.tool, Path(change.path)))
    say("To undo this: podmate init --undo. To get cards as you save: podmate watch")
    say()
    context.invoke(check)
    return 2 if failures or planned.skipped else 0


def _undo(location: Location, dry_run: bool) -> int:
    going, staying = setting_up.to_undo(location)
    _list("Podmate would take out:" if dry_run else "Podmate takes out:", going)
    _list("These stay, since another repository was set up with them:", staying)
    if not (going or staying):
        say("`podmate init` has changed nothing for this repository.")
    failures = [] if dry_run else setting_up.undo(location)
    for failure in failures:
        warn(failure)
    return 2 if failures else 0


def _with_no_command_line() -> list[str]:
    """On a Mac, an editor's program is not on PATH until its user puts it there."""
    found = (client for name, client in CLIENTS.items() if client.project and is_here(name))
    return [one.title for one in found if one.program not in editor_extension.editors_here()]


def _list(heading: str, items: Sequence[object]) -> None:
    if items:
        say(heading, bold=True)
        for item in items:
            say(f"  {item}")
