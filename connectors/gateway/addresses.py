"""What a member pastes: an invite, `SERVER/join#CODE[.PIN]`, or a server's address, `SERVER[/#PIN]`.

The code is in the fragment, which browsers and proxies never log. The pin is the SHA-256 of the server's certificate.
"""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from schemas.errors import PodmateError

_PIN = "[0-9a-f]{64}"


class Address(NamedTuple):
    server: str
    code: str
    pin: str


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host).is_loopback
    return False


def is_in_the_clear(server: str) -> bool:
    url = httpx.URL(server)
    return url.scheme == "http" and not is_loopback(url.host)


def split_invite(url: str) -> Address:
    if found := _split(url, rf"(?P<server>[^#]+)/join#(?P<code>[A-Za-z0-9_-]+)(\.(?P<pin>{_PIN}))?"):
        return found
    raise PodmateError("That is not an invite: paste the whole URL that `podmate invite` printed, ending in /join#...")


def split_address(url: str) -> Address:
    """An invite will do as well."""
    if "/join#" in url:
        return split_invite(url)
    if found := _split(url, rf"(?P<server>[^#]+?)/?(?P<code>)(#(?P<pin>{_PIN}))?"):
        return found
    raise PodmateError("That is not a server's address: paste the whole `podmate trust` line from its operator.")


def _split(url: str, pattern: str) -> Address | None:
    with suppress(ValueError, httpx.InvalidURL):
        if parts := re.fullmatch(pattern, url.strip().strip("<>'\"")):
            found = Address(**parts.groupdict(""))
            parsed = httpx.URL(parts["server"])
            schemes = ("https",) if found.pin else ("http", "https")
            if parsed.scheme in schemes and parsed.host and urlsplit(found.server).port != 0:
                return found
    return None
