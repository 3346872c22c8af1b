"""Checks that the server's commands share for their arguments."""

import math
from typing import Any, cast

import click

from schemas.codec import convert
from schemas.errors import PodmateError, Undecodable
from schemas.fields import MemberId, PodId


def _name(kind: Any, rule: str) -> Any:
    def check(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
        try:
            return value if value is None else cast(str, convert(value, kind))
        except Undecodable:
            raise PodmateError(
                f"{value[:80] if value else value!r} cannot be a {parameter.name}: use {rule}."
            ) from None

    return check


def a_number(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("that is not a number.")
    return value


pod_name = _name(PodId, "up to 64 ASCII letters, digits, dots and dashes, starting with a letter or digit")
pod_argument = click.argument("pod", callback=pod_name)
member_name = _name(MemberId, "up to 64 letters, digits, spaces and . @ + ' -")
member_argument = click.argument("member", callback=member_name)
