"""The sync pull request: a draft from the newcomer's branch into that of whoever was there first.

What it writes starts with a mark of its intervention, and it looks for that first. So an attempt whose answer was lost
can be made again.
"""

import re
import textwrap

from msgspec import Struct

from connectors.outbound.github import GitHub
from connectors.outbound.http import GiveUp
from schemas.domain.collisions import Intervention
from schemas.text import printable

MAX_QUOTED = 4_000


class Branch(Struct, frozen=True):
    """A member's side as last reported. `head` is a short commit id, if known. `is_target`: it is long-lived."""

    member: str
    name: str | None
    head: str = ""
    is_target: bool = False
    uncommitted: bool = False


async def sync(github: GitHub, card: Intervention, by: str, first: Branch, second: Branch) -> tuple[str, str]:
    """What was done, and its link. Raises `GiveUp` with all that is missing."""
    default = (await github.repository()).default_branch
    missing = []
    notes = []
    for side in (first, second):
        if side.name is None or side.name == default or side.is_target:
            missing.append(f"{side.member}'s work is on {side.name or 'no branch'}: put it on its own and push that.")
        elif (tip := await github.tip(side.name)) is None:
            missing.append(f"{side.member}'s branch {side.name} is not on {github.name}: push it.")
        elif side.uncommitted:
            notes.append(f"{side.member} has uncommitted changes to the file, which it cannot show.")
        elif not tip.startswith(side.head):
            notes.append(f"{side.member}'s checkout is at another commit than GitHub's {side.name}.")
    base = first.name
    head = second.name
    if missing or base is None or head is None:
        raise GiveUp(" ".join(missing))
    if base == head:
        raise GiveUp(f"Both sides are on {base}, and a pull request needs two branches.")
    done, url = await _write(github, card, by, head, base)
    return " ".join([done, *notes]), url


async def _write(github: GitHub, card: Intervention, by: str, head: str, base: str) -> tuple[str, str]:
    mark = f"<!-- podmate {card.id} -->"
    opened = f"Opened a draft pull request from {head} into {base}."
    pulls = [*await github.pulls(head, base), *await github.pulls(base, head)]
    if ours := next((pull for pull in pulls if (pull.body or "").startswith(mark)), None):
        return opened, ours.html_url
    quoted = _as_code(card.message, card.why, f"Accepted by {by}.")
    if pull := next((pull for pull in pulls if pull.state == "open"), None):
        body = f"{mark}\nPodmate found a collision between these two branches:\n\n{quoted}"
        comment = await github.find_comment(pull, mark) or await github.comment(pull, body)
        return f"Commented on the open pull request between {head} and {base}.", comment.html_url
    body = f"{mark}\nThese two branches collide. This draft is a place to compare them and agree.\n\n{quoted}"
    return opened, (await github.open_draft(head, base, f"Sync {_tame(head)} with {_tame(base)}", body)).html_url


def _as_code(*paragraphs: str) -> str:
    """An indented block has no closing mark to forge, and GitHub finds no mention, link or keyword in it."""
    lines = (line for text in paragraphs for line in textwrap.wrap(printable(text[:MAX_QUOTED]), 100))
    return "".join(f"    {line}\n" for line in lines)


def _tame(branch: str) -> str:
    """A title cannot hold a block, and may become a commit's subject."""
    return re.sub(r"[^\w./-]", "-", branch)[:100]
