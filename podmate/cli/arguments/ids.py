"""Ids as people type them: the first few characters, or none where there is only one to mean."""

from collections.abc import Iterable

from schemas.errors import PodmateError
from schemas.text import listed


def completed(given: str, known: Iterable[str], missing: str) -> str:
    """The one known id that starts so. `missing` is the refusal when there is none."""
    found = [one for one in known if given and one.startswith(given.lower())]
    if len(found) > 1:
        raise PodmateError(f"{given} could be {listed(found, 5)}: give more of it.")
    if not found:
        raise PodmateError(missing)
    return found[0]


def the_only(choices: dict[str, str], noun: str) -> str:
    """`choices` describe each id."""
    if not choices:
        raise PodmateError(f"You have no {noun}.")
    if len(choices) > 1:
        described = [f"{one} ({what[:60]})" for one, what in choices.items()]
        raise PodmateError(f"You have more than one {noun}, so give its id: {listed(described, 5)}.")
    return next(iter(choices))
