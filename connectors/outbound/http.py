"""HTTP to other people's services, and the three ways in which a delivery fails.

An address can be a secret, and an answer can quote it. So no error made here holds either.
"""

import logging
import re
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus
from typing import NamedTuple

import httpx

from schemas.errors import PodmateError

REQUEST_SECONDS = 15
LONGEST_WAIT_SECONDS = 86_400
LOOPBACK = ("localhost", "127.0.0.1", "::1")

# At INFO it logs the address of every request.
logging.getLogger("httpx").setLevel(logging.WARNING)


class TryLater(PodmateError):
    """The same request may work later, but not within `seconds`."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = min(max(seconds, 0), LONGEST_WAIT_SECONDS)


class GiveUp(PodmateError):
    """This delivery will never work as it is. The next one may."""


class StopSending(GiveUp):
    """The endpoint says that it is gone."""


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes
    next_page: str | None

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_passing_trouble(self) -> bool:
        return self.status >= 500 or self.status in (408, 429)

    @property
    def in_words(self) -> str:
        with suppress(ValueError):
            redirect = ", and redirects are not followed" if 300 <= self.status < 400 else ""
            return f"{self.status} {HTTPStatus(self.status).phrase}{redirect}"
        return str(self.status)

    @property
    def retry_after(self) -> float:
        """The header holds seconds or a date. 0 if it is absent or holds neither."""
        value = self.headers.get("retry-after", "").strip()
        if value.isascii() and value.isdecimal():
            return float(value)
        with suppress(ValueError, OverflowError):
            when = parsedate_to_datetime(value)
            return (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
        return 0


def host_of(url: str, what: str) -> str:
    """Checks an operator's address, and returns the part of it that may be shown."""
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        is_private = parsed.scheme == "https" or (parsed.scheme == "http" and parsed.host in LOOPBACK)
        is_host = re.fullmatch(rb"[\w.:-]+", parsed.raw_host) and (parsed.port is None or 0 < parsed.port < 2**16)
        if is_private and is_host:
            return parsed.netloc.decode()
    raise PodmateError(f"{what} must be an https address; plain http is only for this machine.")


async def call(method: str, url: str, headers: dict[str, str], body: bytes | None = None, keep: int = 0) -> Reply:
    """One request, which reads at most `keep` bytes of the answer. Raises `TryLater` if there is no answer."""
    headers = {"User-Agent": "podmate", "Accept-Encoding": "identity"} | headers
    if body is not None:
        headers["Content-Type"] = "application/json"
    # A client of its own: a shared pool would let slow endpoints take every connection, and would share cookies.
    client = httpx.AsyncClient(
        verify=_authorities(),
        timeout=REQUEST_SECONDS,
        follow_redirects=False,
        trust_env=httpx.URL(url).host not in LOOPBACK,
    )
    try:
        async with client, client.stream(method, url, headers=headers, content=body) as response:
            kept = bytearray()
            chunks = response.aiter_raw()
            while len(kept) < keep and (chunk := await anext(chunks, None)) is not None:
                kept += chunk
            following = response.links.get("next", {}).get("url")
            return Reply(response.status_code, response.headers, bytes(kept[:keep]), following)
    except httpx.RequestError as error:
        raise TryLater(f"No answer from {httpx.URL(url).netloc.decode()}: {_cause(error)}.") from None


def _cause(error: httpx.RequestError) -> str:
    if isinstance(error, httpx.TimeoutException):
        return f"it was silent for {REQUEST_SECONDS} seconds"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate is not trusted (SSL_CERT_FILE names other authorities)"
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        return "cannot connect"
    return "the connection broke"


@cache
def _authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context()
