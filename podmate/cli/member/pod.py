"""Joining and leaving a pod, and seeing how things stand."""

import signal
from contextlib import suppress
from pathlib import Path
from threading import Event

import click

from connectors.gateway.addresses import is_in_the_clear, split_invite
from connectors.gateway.client import SignedOut
from connectors.gateway.connection import Unreachable
from connectors.git.plumbing.repository import locate
from podmate.laptop.here import client_of, here
from podmate.laptop.joined import Joined, is_watching_all, join_repository, joined
from podmate.laptop.page_link import behind_relay
from podmate.laptop.status import print_status
from podmate.terminal import json_option, print_card, print_json, print_part, print_update, say, updates_option, warn
from schemas.domain.collisions import Intervention
from schemas.domain.updates import PUBLISHED, Update
from schemas.errors import PodmateError
from schemas.text import listed


@click.command()
@click.argument("url")
def join(url: str) -> None:
    """Link this repository and its worktrees to a pod. One invite serves all the repositories of one device."""
    from podmate.laptop.handover import hand_over

    common_dir = locate(Path.cwd()).common_dir
    address = behind_relay(split_invite(url))
    membership = join_repository(common_dir, address)
    server = address.server
    brought = hand_over(joined())
    others = []
    with suppress(PodmateError):
        current = joined().client().status()
        if current.replay:
            say(f"Joined {membership.pod}, which is a replay and takes no work. To look at it, run: podmate status")
            return
        others = [name for name in current.members if name != membership.member]
    teammates = f" ({listed(others, 8)})" if others else ""
    when = "Nothing is shared until you run: podmate watch"
    if joined().pause.is_on():
        when = "This machine is paused, so nothing is shared until you run: podmate resume"
    elif is_watching_all():
        when = "`podmate watch --all` is running, so sharing starts now."
    say(f"Joined {membership.pod} as {membership.member}. {when}", bold=True)
    say("  What:      your unmerged work's paths, branches, commit ids, line ranges, function and import names, and")
    say("             keyed hashes. Never your source, and your screen only while you share it.")
    say(f"  With whom: the pod's members{teammates}, whoever they invite, and whoever runs {server}.")
    say("             Cards also go to any Slack channel, webhook or GitHub repository that the operator connects.")
    say("  How long:  shown until it lands, or for 7 days after your last report; kept in the server's log for good.")
    say("To see exactly what is sent: podmate watch --dry-run. To hold back: podmate ignore, pause or leave.")
    if brought:
        say(brought)
    if is_in_the_clear(server):
        warn(f"{server} is plain HTTP, so whoever is on the network can read your token and what you share.")


@click.command()
@click.option("--force", is_flag=True, help="Forget the link even if the server is gone. The work expires there.")
def leave(force: bool) -> None:
    """Withdraw this repository's work and my screen from the pod, stop watching it, and forget its link."""
    pod = joined()
    with pod.lock.taken_over():
        try:
            with suppress(SignedOut):
                pod.leave()
        except Unreachable as error:
            if not force:
                raise PodmateError(
                    f"{str(error)[:-1]}, or forget the link here with `podmate leave --force`."
                ) from None
        pod.links.remove(pod.link)
    say(f"Left {pod.link.membership.pod}.")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show who is working where, what collides, and the cards that wait for my answer."""
    repository = here()
    current = client_of(repository).status()
    if as_json:
        print_json(current)
        return
    print_status(current)
    if not isinstance(repository, Joined):
        say("This repository has joined no pod, so teammates' unpushed work is unknown.")
    elif repository.pause.is_on():
        warn("Sharing is paused on this machine: `podmate resume` starts it again.")
    elif not repository.lock.is_held():
        warn("`podmate watch` is not running for this repository, so your own work here may be out of date.")


@click.command()
@json_option
@updates_option
def tail(as_json: bool, updates: bool) -> None:
    """Print this pod's cards: the open ones that I have not answered, then new ones and updates until Ctrl-C."""
    repository = here()
    if not (isinstance(repository, Joined) or repository.lock.is_held()):
        warn("`podmate watch` is not running for this repository, so no save will raise a card.")
    told = set[str]()
    cards = set[str]()
    member = repository.member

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
        for news in client_of(repository).news(Event(), offline):
            told.clear()
            if not isinstance(news, Intervention):
                if isinstance(news, Update) and not as_json:
                    print_update(news)
                elif isinstance(news, Update) and updates and news.update in PUBLISHED:
                    print_json(news)
            elif as_json:
                print_json(news)
            elif news.card_of(member) not in cards:
                cards.add(news.card_of(member))
                print_card(news, answerable=member in news.engineers)
            else:
                print_part(news)
