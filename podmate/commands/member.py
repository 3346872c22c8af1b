"""Commands that a member runs inside a checkout. They talk only to the gateway."""

import signal
from contextlib import suppress
from pathlib import Path
from threading import Event

import click

from connectors.client import SignedOut, Unreachable, split_invite
from connectors.git.repository import locate
from podmate.joined import STOP_WATCHING, find_joined, join_repository, joined
from podmate.status import print_status
from podmate.terminal import json_option, print_card, print_json, say, warn
from schemas.errors import PodmateError


@click.command()
@click.argument("url")
def join(url: str) -> None:
    """Link this repository and its worktrees to a pod. One invite serves all the repositories of one device."""
    common_dir, (server, code) = locate(Path.cwd()).common_dir, split_invite(url)
    membership = join_repository(common_dir, server, code)
    say(f"Joined {membership.pod} as {membership.member}. Start sharing with: podmate watch")
    say("The pod will see your changed paths, branches, line ranges and function names, and never your source.")
    say("They stay in the server's log. `podmate watch --dry-run` shows exactly what is sent.")


@click.command()
@click.option("--force", is_flag=True, help="Forget the link even if the server is gone. The work expires there.")
def leave(force: bool) -> None:
    """Withdraw this repository's work from the pod, and forget its link."""
    here = joined()
    with here.exclusively(STOP_WATCHING), suppress(SignedOut):
        try:
            here.leave()
        except Unreachable as error:
            if not force:
                raise PodmateError(
                    f"{str(error)[:-1]}, or forget the link here with `podmate leave --force`."
                ) from None
    here.links.remove(here.link)
    say(f"Left {here.link.membership.pod}.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Print exactly what would be sent now, and send nothing.")
@click.option("--once", is_flag=True, help="Send the present state and exit.")
@click.option("--notify/--no-notify", default=True, help="Show nudges on the desktop too.")
@json_option
def watch(dry_run: bool, once: bool, notify: bool, as_json: bool) -> int:
    """Report the unpushed work in this repository's worktrees as it changes, and show my nudges."""
    from podmate import watching

    if not dry_run:
        return watching.watch(joined(), once, as_json, notify)
    here = find_joined()
    return watching.dry_run(here.common_dir if here else locate(Path.cwd()).common_dir, here)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show who is working where, what collides, and the interventions that I have not answered."""
    current = joined().client().status()
    if as_json:
        print_json(current)
    else:
        print_status(current)


@click.command()
@json_option
def tail(as_json: bool) -> None:
    """Print this pod's interventions: the open ones that I have not answered, then new ones until Ctrl-C."""
    here, told = joined(), set[str]()

    def offline(error: Unreachable, was_connected: bool) -> None:
        if not was_connected:
            raise error
        if str(error) not in told:
            told.add(str(error))
            warn(f"{error} Still trying.")

    # A shell starts background jobs with SIGINT ignored, and this one has no other end.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        for intervention in here.client().interventions(Event(), offline):
            told.clear()
            if as_json:
                print_json(intervention)
            else:
                print_card(intervention, answerable=here.link.membership.member in intervention.engineers)
