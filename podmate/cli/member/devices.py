"""Commands with which a member adds a browser or a device, cancels an invite, and follows their server to TLS."""

import click
import httpx
from msgspec.structs import replace

from connectors.desktop.notifications import open_page
from connectors.gateway.addresses import split_address
from connectors.gateway.client import Client
from connectors.gateway.connection import pinned_certificate
from podmate.cli.arguments.names import member_name
from podmate.laptop.joined import all_joined, is_watching_all, joined
from podmate.laptop.page_link import IDLE_SECONDS, browsable
from podmate.terminal import print_table, say, warn
from schemas.errors import PodmateError
from schemas.text import counted, lasting


@click.command()
@click.argument("invite", required=False)
def page(invite: str | None) -> None:
    """Open this pod's Team memory page, and print a link that signs one browser in as me.

    With INVITE, open that instead, which needs no checkout.
    """
    if invite is None:
        here = joined()
        made = here.client().invite(here.link.membership.member)
        url = browsable(made, here.link)
    else:
        made = invite
        url = browsable(invite)
    say(url)
    if not open_page(url, is_mine=invite is None):
        warn("Open that in a browser. It signs in as you, once, so keep it to yourself.")
    if url != made:
        warn(f"That address is this machine's own. If it stops after {lasting(IDLE_SECONDS)} unused, run this again.")


@click.command("add-device")
def add_device() -> None:
    """Print an invite with which another machine of mine joins as me."""
    here = joined()
    member = here.link.membership.member
    url = here.client().invite(member)
    warn(f"Run `podmate join URL` in a checkout on the other machine. It joins as {member}, once.")
    say(url)


@click.command()
@click.argument("member", required=False, callback=member_name)
def uninvite(member: str | None) -> None:
    """Cancel the unused invites that I made for MEMBER, who leaves the pod if they never joined.

    With no MEMBER, list my unused invites.
    """
    client = joined().client()
    if member:
        done = client.cancel_invite(member)
        say(f"Cancelled your invite for {done.member}{', who is no longer in the pod' * done.removed}.")
        return
    rows = [
        (one.member, f"until {one.expires_at.astimezone():%a %d %b, %H:%M}" if one.expires_at else "no longer works")
        for one in client.pending_invites()
    ]
    print_table(rows or [("You have no unused invites.",)])


@click.command()
@click.argument("address")
def trust(address: str) -> None:
    """Keep my sign-in when the server has moved to TLS or changed its certificate. Its operator has the ADDRESS."""
    server, _, pin = split_address(address)
    link = joined().link
    host = httpx.URL(link.server).host
    if not server.startswith("https:"):
        raise PodmateError("That address is plain HTTP: ask the server's operator for the `podmate trust` line.")
    if httpx.URL(server).host != host:
        raise PodmateError(f"This repository's token is for {host}, and goes nowhere else: join with a new invite.")
    certificate = pinned_certificate(server, pin)
    Client(server, link.membership.token, certificate).status()
    moving = [one for one in all_joined() if one.link.server == link.server]
    was_watched = any(one.lock.is_held() for one in moving)
    for one in moving:
        with one.lock.taken_over():
            one.links.save(replace(one.link, server=server, certificate=certificate))
    say(f"{server} is now reached over TLS, with the same sign-in, from {counted(len(moving), 'checkout')}.")
    if was_watched and not is_watching_all():
        warn("`podmate watch` has stopped for this: start it again.")
