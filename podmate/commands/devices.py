"""Commands with which a member who has joined adds a browser or another device."""

import click

from connectors.desktop import open_page
from podmate.joined import joined
from podmate.terminal import say, warn


@click.command()
def page() -> None:
    """Open this pod's Team memory page, and print a link that signs one browser in as me."""
    here = joined()
    url = here.client().invite(here.link.membership.member)
    say(url)
    if not open_page(url):
        warn("Open that in a browser. It signs in as you, once, so keep it to yourself.")


@click.command("add-device")
def add_device() -> None:
    """Print an invite with which another machine of mine joins as me."""
    here = joined()
    member = here.link.membership.member
    url = here.client().invite(member)
    warn(f"Run `podmate join URL` in a checkout on the other machine. It joins as {member}, once.")
    say(url)
