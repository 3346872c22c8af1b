"""`podmate diff` and `podmate share`."""

import time
from pathlib import Path

import click

from connectors.git.plumbing.repository import locate
from podmate.cli.arguments.ids import the_only
from podmate.laptop.diffs.changes import changes
from podmate.laptop.diffs.consent import Grant, consent_of
from podmate.laptop.diffs.finding import card_named
from podmate.laptop.diffs.local_sides import LocalSides
from podmate.laptop.here import here
from podmate.laptop.joined import Joined, find_joined
from podmate.laptop.mcp.checkout import worktree_of
from podmate.terminal import print_code, print_table, say, warn
from schemas.domain.kinds import KINDS
from schemas.errors import PodmateError
from schemas.text import listed


@click.command()
@click.argument("word", metavar="[CARD|PATH]", required=False)
@click.option("--merged", is_flag=True, help="Show the conflict as git would write it.")
@click.option("--all", "whole", is_flag=True, help="Show their other changes to the same files too.")
def diff(word: str | None, merged: bool, whole: bool) -> int:
    """Show the other side's changes where they meet mine. With no argument, for every card of this checkout.

    A worktree, a pushed branch or the main branch is read here. For a teammate's unpushed work, this asks them.
    """
    repository = here()
    root = worktree_of(repository if isinstance(repository, Joined) else None).root
    found = changes(repository, root, Path.cwd(), word, merged, whole)
    for change in found.shown:
        say(f"{change.path}: {change.who}", bold=True)
        print_code(change.lines, is_a_patch=change.lines[:1] != [] and change.lines[0].startswith("--- "))
        if change.note:
            say(change.note)
        say()
    for problem in found.problems:
        warn(problem)
    if not (found.shown or found.problems):
        say(f"No one else has changed {word}, in the work that is known here.")
    return 2 if found.problems else 0


@click.command()
@click.argument("card", metavar="[CARD]", required=False)
@click.option("--always", is_flag=True, help="Show my side of every card in this repository, to those on it.")
@click.option("--stop", is_flag=True, help="Withdraw that card's consent, or with no CARD all of it, --always too.")
def share(card: str | None, always: bool, stop: bool) -> None:
    """Show my side of a card to the others on it, until it closes. With no argument, say what I share.

    Its files are sealed to each reader's device, when they ask and `podmate watch` is running here.
    """
    locate(Path.cwd())
    if (joined := find_joined()) is None:
        raise PodmateError("This repository has joined no pod, so there is no one to share with.")
    if always and card:
        raise PodmateError("--always is for every card, so give no CARD with it.")
    if stop:
        _stop(joined, card)
    elif always:
        with consent_of(joined) as consent:
            consent.always = True
        say("Whoever is on a card with you can now see your changes to its files. To end that: podmate share --stop")
    elif card:
        _share(joined, card)
    else:
        _list(joined)
    if (always or card) and not stop and not joined.lock.is_held():
        warn("`podmate watch` is not running for this repository, and nothing is shown until it is.")


def _share(joined: Joined, word: str) -> None:
    client = joined.client()
    status = client.status()
    if not (parts := card_named(status, word)):
        raise PodmateError("You have no open card with that id: `podmate status` lists yours.")
    own = LocalSides(joined).own
    lead = parts[0].card_of(joined.member)
    grants = [
        Grant(lead, part.id, other.member, side.path, time.time())
        for part in parts
        for side, other in ((part.sides, part.sides[::-1]) if KINDS[part.kind].pairs_checkouts else ())
        if side.workspace in own and other.workspace not in own
    ]
    if not grants:
        raise PodmateError(
            "That card is not between this repository's work and a checkout elsewhere: nothing to share."
        )
    with consent_of(joined) as consent:
        consent.grants = [*(one for one in consent.grants if one.card != lead), *grants]
    client.share(grants[0].intervention)
    for reader, paths in _by_reader(grants).items():
        say(f"{reader} can now see your change to {listed(paths)}, until this card closes.")
    say(f"To end that sooner: podmate share --stop {lead}")


def _stop(joined: Joined, word: str | None) -> None:
    """This needs no server."""
    with consent_of(joined) as consent:
        if word is None:
            consent.always = False
            consent.grants = []
            say("You share nothing now.")
            return
        named = (
            one for one in consent.grants if any(id_.startswith(word.lower()) for id_ in (one.card, one.intervention))
        )
        card = the_only({one.card: one.path for one in named}, "shared card with that id")
        consent.grants = [one for one in consent.grants if one.card != card]
        rest = " But --always still shows it, until: podmate share --stop" * consent.always
    say(f"Stopped sharing {card}.{rest}")


def _list(joined: Joined) -> None:
    status = joined.client().status()
    with consent_of(joined) as consent:
        still_open = {card.id for card in (*status.interventions, *status.answered)}
        grants = [one for one in consent.grants if one.intervention in still_open]
    cards = {one.card: _by_reader([other for other in grants if other.card == one.card]) for one in grants}
    if consent.always:
        say("You show your side of every card to those on it. To end that: podmate share --stop")
    print_table([(card, reader, listed(paths)) for card, some in cards.items() for reader, paths in some.items()])
    if not (consent.always or grants):
        say("You share nothing. To show your side of a card: podmate share CARD")
    for update in status.updates:
        if update.update == "asked" and not consent.always and update.id not in cards:
            say(update.in_words)


def _by_reader(grants: list[Grant]) -> dict[str, list[str]]:
    return {one.reader: [other.path for other in grants if other.reader == one.reader] for one in grants}
