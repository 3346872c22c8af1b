"""The words of a mark. Whatever a teammate chose stays text, whether the editor shows it plain or as Markdown."""

import re
from collections.abc import Callable

from connectors.nearby.findings import Neighbour
from connectors.nearby.quoting import inert
from connectors.nearby.wording import age
from podmate.laptop.editor.cards import FileCard
from podmate.laptop.editor.marks import Mark
from schemas.text import listed

Quote = Callable[[str], str]

MAX_CHARACTERS = 600


def plain(text: str) -> str:
    """Some editors make links of `[text](target)` even in a plain message."""
    return inert(text, MAX_CHARACTERS).replace("](", "] (")


def code(text: str) -> str:
    """A code span, in which Markdown gives nothing a meaning."""
    shown = inert(text, MAX_CHARACTERS)
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if "`" in shown or not shown else f"`{shown}`"


def name(one: Neighbour, quote: Quote = plain) -> str:
    if not one.workspace:
        return f"the main branch {quote(one.checkout)}"
    if one.pushed:
        return f"{quote(one.member or '')} on the pushed branch {quote(one.checkout)}"
    who = quote(one.member) if one.member else f"your worktree {quote(one.checkout)}"
    return f"{who} on branch {quote(one.branch)}" if one.branch else who


def names(others: list[Neighbour]) -> str:
    return listed([*dict.fromkeys(map(name, others))])


def message(mark: Mark, quote: Quote = plain) -> str:
    """It names no time, so that it stays true."""
    if mark.level == "breaks":
        return quote(mark.detail)
    if mark.level == "duplicate":
        return f"Compare your change with that of {name(mark.who, quote)}. {quote(mark.detail)}"
    done = f"{_done(mark, quote)} by {name(mark.who, quote)}."
    match mark.level:
        case "conflict":
            return f"Git will conflict. {done}"
        case "function":
            return f"You are both changing {quote(mark.detail)}. {done}"
        case "unknown":
            return f"{done} That could not be compared with your change, and may conflict."
    return done


def hover(mark: Mark, card: FileCard | None, quote: Quote, is_brief: bool) -> str:
    """A brief one is for an editor that shows the message just above it."""
    one = mark.who
    event = (
        "Reported" if one.member and not one.pushed else "Saved" if one.workspace and not one.pushed else "Committed"
    )
    if is_brief and mark.at:
        text = f"{event} {age(mark.at)} by {name(one, quote)}."
    else:
        text = message(mark, quote) + (f" {event} {age(mark.at)}." if mark.at else "")
    return f"{text}\n\n{quote(card.plan)}" if card and card.plan else text


def _done(mark: Mark, quote: Quote) -> str:
    one = mark.who
    if mark.about == "guess":
        return "Code near here, which your copy has in another form, is changed"
    if mark.about == "lines":
        return "Also added" if one.status == "added" else "Changed"
    if one.status == "renamed":
        return f"This file is renamed from {quote(one.old_path or '')} to {quote(one.path)}"
    return f"This file is {'changed' if one.status == 'modified' else one.status}"
