"""Checks that commands share for their arguments."""

import math
from typing import TypeVar

import click

from schemas.codec import convert
from schemas.errors import PodmateError, Undecodable
from schemas.fields import PodId
from schemas.names import checked

Given = TypeVar("Given", bound=str | None)


def pod_name(context: click.Context, parameter: click.Parameter, value: Given) -> Given:
    try:
        if value is not None:
            convert(value, PodId)
        return value
    except Undecodable:
        rule = "up to 64 ASCII letters, digits, dots and dashes, starting with a letter or digit"
        raise PodmateError(f"{str(value)[:80]!r} cannot be a {parameter.name}: use {rule}.") from None


def member_name(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    """Left as typed, for the command to look up how the pod spells it."""
    if value is not None:
        checked(value)
    return value


def a_number(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("that is not a number.")
    return value


pod_argument = click.argument("pod", callback=pod_name)
member_argument = click.argument("member", callback=member_name)
