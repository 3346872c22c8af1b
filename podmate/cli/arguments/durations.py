"""A length of time as people type it."""

import re

import click

from schemas.domain.mutes import MAX_SECONDS
from schemas.errors import PodmateError

_UNITS = {
    "seconds": 1,
    "secs": 1,
    "minutes": 60,
    "mins": 60,
    "hours": 3_600,
    "hrs": 3_600,
    "days": 86_400,
    "weeks": 604_800,
}
_PART = re.compile(r"\s*(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)\s*")


def seconds_in(text: str, option: str) -> float:
    parts = [
        (number, [n for name, n in _UNITS.items() if name.startswith(unit)])
        for number, unit in _PART.findall(text.lower())
    ]
    if not parts or _PART.sub("", text.lower()) or not all(units for _, units in parts):
        raise PodmateError(f"{text[:80]!r} is not a length of time: write it as 90s, 30m, 2h, 1h30m, 3d or 1w.")
    seconds = sum(float(number) * units[0] for number, units in parts)
    if not 0 < seconds <= MAX_SECONDS:
        raise PodmateError(f"{option} must be more than nothing and at most 365 days.")
    return seconds


for_option = click.option(
    "--for",
    "seconds",
    metavar="TIME",
    callback=lambda _context, _parameter, text: None if text is None else seconds_in(text, "--for"),
    help="End by itself after this long, such as 30m, 2h or 3d.",
)
