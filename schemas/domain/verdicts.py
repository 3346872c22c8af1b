"""A member's word on whether two lines of work are the same change."""

from msgspec import Struct

from schemas.domain.tasks import Verdict
from schemas.fields import Label

Line = tuple[Label, Label | None]
"""A workspace and its branch, or else a commit on the main branch and None."""


class Judged(Struct, frozen=True):
    """With `keeps_first`, the plan is to keep the first of the `lines`, and drop the other."""

    lines: tuple[Line, Line]
    verdict: Verdict
    keeps_first: bool = False


def pair_key(first: Line, second: Line) -> str:
    """The same either way round. No branch has a space or a colon in its name."""
    return " ".join(sorted(f"{workspace}:{branch or ''}" for workspace, branch in (first, second)))
