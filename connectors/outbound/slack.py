"""Slack's incoming webhooks.

Paths, branches and titles are teammates' text. They go into `plain_text` objects, in which Slack parses no markup,
mention or link, with its three control characters escaped.
"""

import html
import re

from connectors.outbound.http import GiveUp, StopSending, TryLater, call
from schemas.codec import encode
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import KINDS
from schemas.text import printable

SECONDS_BETWEEN = 1.0
"""Slack allows a webhook one message a second."""

MAX_TEXT = 3_000
MAX_NOTIFICATION = 300
_MARKS = {"critical": "\N{LARGE RED CIRCLE}", "warn": "\N{LARGE YELLOW CIRCLE}", "info": "\N{LARGE BLUE CIRCLE}"}


def is_for_a_channel(card: Intervention) -> bool:
    """A conflict with the main branch is one member's alone, and what interrupts no one only adds to a card."""
    return not KINDS[card.kind].is_private and card.to != ()


async def post_card(url: str, card: Intervention) -> None:
    title = f"{_MARKS[card.severity]} {card.severity.upper()}  {card.repo or card.kind}: {card.path}"
    answer = f"podmate accept {card.id}{' --all' if card.parts else ''}"
    lines = [title, card.message, f"Why: {card.why}", f"Next: {card.next_step}"]
    await post(url, card.message, lines, f"Pod {card.pod}. To answer: {answer}, or dismiss.")


async def post(url: str, notification: str, lines: list[str], footer: str) -> None:
    """Raises `TryLater`, `GiveUp` or `StopSending`."""
    # This field is no text object, and servers that only imitate Slack find mentions and links in it regardless.
    inert = re.sub(r"(@|:(?=//))", "\\1\N{ZERO WIDTH SPACE}", notification)
    message = {
        "text": _escaped(inert, MAX_NOTIFICATION),
        "blocks": [
            *({"type": "section", "text": _plain(line)} for line in lines),
            {"type": "context", "elements": [_plain(footer)]},
        ],
        "parse": "none",
    } | dict.fromkeys(("mrkdwn", "link_names", "unfurl_links", "unfurl_media"), False)
    reply = await call("POST", url, {}, encode(message), keep=100)
    if reply.ok:
        return
    # Slack's errors are one word. Anything else comes from something in between, and may quote the address.
    code = re.fullmatch(rb"[a-z]+(_[a-z]+)+", reply.body.strip())
    said = f"Slack answered {reply.in_words}{f' ({code[0].decode()})' if code else ''}."
    if reply.is_passing_trouble:
        raise TryLater(said, reply.retry_after)
    raise (StopSending if code and reply.status in (404, 410) else GiveUp)(said)


def _plain(text: str) -> dict[str, object]:
    return {"type": "plain_text", "text": _escaped(text, MAX_TEXT), "emoji": False}


def _escaped(text: str, most: int) -> str:
    text = html.escape(printable(text), quote=False)
    return text if len(text) <= most else re.sub(r"&\w*$", "", text[: most - 1]) + "\N{HORIZONTAL ELLIPSIS}"
