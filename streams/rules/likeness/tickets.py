"""The tickets that a task names: PROJ-123, #123, a link to an issue, or an advisory. Not UTF-8, SHA-256 or a colour."""

import re
from typing import NamedTuple

from streams.rules.likeness.words import word_set

_KEYED = re.compile(
    r"(?<![a-z0-9])(CVE-\d{4}|[a-z]{1,14}\d?[a-z]{0,8}(?<=\w\w))-(\d{1,9})(?![a-z0-9]|[.-]\d)", re.IGNORECASE
)
_NUMBERED = re.compile(
    r"https?://\S{1,200}?/(?:issues|pull|merge_requests)/(?P<linked>\d{1,9})\b"
    r"|\b(?:(?:issue|ticket|pr|fix|fixes|closes|resolves|see|bug):? ?#|(?:issue|ticket) |gh-)"
    r"(?P<cued>\d{1,9})\b(?!\.\d)"
    r"|(?<![a-z0-9&])#(?P<bare>[1-9]\d{1,8})(?![a-z0-9])",
    re.IGNORECASE,
)
_LETTERED = re.compile(r"(?<![\w-])[a-z]-\d{1,9}(?!\w|[.-]\d)", re.IGNORECASE)
_COLOURS = re.compile(r"colou?r|background|border|\b(css|hex|gr[ae]y|theme|fill)\b", re.IGNORECASE)
_STANDARDS = word_set(
    """
    aes ansi api arm ascii asn base bcp bip blake cc cp covid crc ctrl cwe ean ecma ed eip erc es euc fips gb gmt gpl
    gpt hmac hs http iec ieee int ios ipv iso java jdk jep jre jsr koi latin layer level lgpl llama md mp mpeg nist node
    oauth pbkdf pci pep phase pkcs rc rfc rhel ripemd rs rsa sha shake soc sprint ssl step tier tls top ucs usb utc utf
    wcag week win windows wpa x86
    """
)


class Tickets(NamedTuple):
    """`possible` adds those in lower case, as in a branch name. `rest` is the text without the `certain` ones.

    `lettered` are like X-1, which may as well name a product. They tell two tasks apart, but never make them one.
    """

    certain: tuple[str, ...]
    possible: frozenset[str]
    rest: str
    lettered: tuple[str, ...]


def tickets_in(text: str) -> Tickets:
    certain = []
    possible = []
    about_colour = bool(_COLOURS.search(text))

    def numbered(match: re.Match[str]) -> str:
        bare = match["bare"] or ""
        if len(bare) in (3, 6) and (about_colour or len(set(bare)) == 1):
            return match[0]
        certain.append(f"#{match['linked'] or match['cued'] or bare}")
        return " "

    def keyed(match: re.Match[str]) -> str:
        if match[1].lower() in _STANDARDS or match[1].lower() == "cve":
            return match[0]
        possible.append(match[0].upper())
        if not match[1].isupper():
            return match[0]
        certain.append(match[0])
        return " "

    rest = _KEYED.sub(keyed, _NUMBERED.sub(numbered, text))
    return Tickets(tuple(certain), frozenset((*certain, *possible)), rest, tuple(_LETTERED.findall(rest)))


def shared_ticket(a: Tickets, b: Tickets) -> str | None:
    if a.possible.isdisjoint(b.possible):
        return None
    return min((ticket for ticket in (*a.certain, *b.certain) if ticket in a.possible & b.possible), default=None)


def different_tickets(a: Tickets, b: Tickets) -> tuple[str, str] | None:
    """One of each, where both name tickets and share none."""
    ours, theirs = (next(iter((*one.certain, *filter(str.isupper, one.lettered))), None) for one in (a, b))
    return (ours, theirs) if ours and theirs and _all_of(a).isdisjoint(_all_of(b)) else None


def _all_of(tickets: Tickets) -> frozenset[str]:
    return tickets.possible.union(map(str.upper, tickets.lettered))
