"""What came of asking for a sync pull request."""

import click

from podmate.laptop.joined import joined
from podmate.terminal import ago, json_option, print_json, say
from schemas.errors import PodmateError
from schemas.text import listed


@click.command()
@click.argument("intervention", metavar="[ID]", required=False)
@json_option
def pulls(intervention: str | None, as_json: bool) -> None:
    """Show this pod's sync pull requests, or that for one intervention: the link, or what is missing."""
    if intervention and not (intervention.isascii() and intervention.isalnum()):
        raise PodmateError("That is not a card's id: `podmate pulls` alone lists them.")
    found = joined().client().pulls(intervention)
    if intervention and not found:
        raise PodmateError("No one has asked for a pull request for that id: accept it with --action open_sync_pr.")
    for pull in found:
        if as_json:
            print_json(pull)
        else:
            say(f"{pull.intervention}  {listed(pull.engineers)}, {ago(pull.at)}", bold=True)
            say(f"  {pull.in_words}")
    if not found and not as_json:
        say("None yet: `podmate accept ID --action open_sync_pr` asks for one.")
