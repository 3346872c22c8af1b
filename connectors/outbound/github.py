"""The little of GitHub's REST API that a sync pull request needs. Every call raises `TryLater` or `GiveUp`."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote, urlencode, urlsplit

from msgspec import Struct

from connectors.outbound.http import GiveUp, Reply, TryLater, call
from schemas.codec import decode, encode
from schemas.errors import Undecodable

T = TypeVar("T")

API = "https://api.github.com"
API_VERSION = "2022-11-28"
SECONDS_BETWEEN = 1.0
"""GitHub asks for this much between two writes."""

RATE_LIMIT_SECONDS = 60
MAX_PAGES = 50
MAX_PAGE_BYTES = 32 * 2**20


class Repository(Struct, frozen=True):
    full_name: str
    default_branch: str = ""


class _Commit(Struct, frozen=True):
    sha: str


class _Branch(Struct, frozen=True):
    name: str
    commit: _Commit


class _End(Struct, frozen=True):
    ref: str
    repo: Repository | None = None


class Pull(Struct, frozen=True):
    number: int
    state: str
    html_url: str
    head: _End
    base: _End
    body: str | None = None


class Comment(Struct, frozen=True):
    html_url: str
    body: str | None = None


class _Detail(Struct, frozen=True):
    message: str = ""
    field: str = ""
    code: str = ""


class _Failure(Struct, frozen=True):
    message: str = ""
    errors: tuple[_Detail | str, ...] = ()


class GitHub:
    def __init__(self, api: str, repository: str, token: str) -> None:
        self.name = repository
        self._api = api
        self._token = token
        self._url = f"{api.rstrip('/')}/repos/{repository}"

    async def repository(self) -> Repository:
        reply = await self._call("GET", self._url)
        if reply.status == 404:
            raise GiveUp(f"GitHub has no repository {self.name} that Podmate's token can see.")
        if reply.status == 301:
            raise GiveUp(f"{self.name} has moved on GitHub: the operator must add it under its new name.")
        return self._read(reply, Repository)

    async def tip(self, branch: str) -> str | None:
        """None if there is no such branch. GitHub answers for a renamed one with a redirect."""
        if not branch.strip("."):
            return None
        reply = await self._call("GET", f"{self._url}/branches/{quote(branch, safe='')}")
        if reply.status in (301, 404):
            return None
        found = self._read(reply, _Branch)
        return found.commit.sha if found.name == branch else None

    async def pulls(self, head: str, base: str) -> list[Pull]:
        """From one of this repository's own branches to another, open or closed."""
        query = urlencode({"state": "all", "head": f"{self.name.partition('/')[0]}:{head}", "base": base})
        return [
            pull
            async for page in self._pages(f"{self._url}/pulls?{query}&per_page=100")
            for pull in self._read(page, list[Pull])
            # GitHub ignores a filter that it cannot use.
            if (pull.head.ref, pull.base.ref) == (head, base) and pull.head.repo == pull.base.repo
        ]

    async def open_draft(self, head: str, base: str, title: str, body: str) -> Pull:
        wanted = {"head": head, "base": base, "title": title, "body": body, "draft": True}
        reply = await self._call("POST", f"{self._url}/pulls", wanted)
        if reply.status == 422 and "already exists" in self._reason(reply):
            raise TryLater("Someone has just opened a pull request between these branches.")
        if reply.status == 422 and "No commits between" in self._reason(reply):
            raise GiveUp(f"On GitHub, {head} has no commit that {base} lacks: commit the work and push it.")
        return self._read(reply, Pull)

    async def find_comment(self, pull: Pull, start: str) -> Comment | None:
        async for page in self._pages(f"{self._url}/issues/{pull.number}/comments?per_page=100"):
            for comment in self._read(page, list[Comment]):
                if (comment.body or "").startswith(start):
                    return comment
        return None

    async def comment(self, pull: Pull, body: str) -> Comment:
        reply = await self._call("POST", f"{self._url}/issues/{pull.number}/comments", {"body": body})
        return self._read(reply, Comment)

    async def _pages(self, url: str) -> AsyncIterator[Reply]:
        for _ in range(MAX_PAGES):
            yield (page := await self._call("GET", url))
            if page.next_page is None:
                return
            if urlsplit(url := page.next_page)[:2] != urlsplit(self._api.lower())[:2]:
                raise GiveUp("GitHub's next page is on another server, which is not given the token.")
        raise GiveUp(f"GitHub's list is over the limit of {MAX_PAGES} pages.")

    async def _call(self, method: str, url: str, body: object = None) -> Reply:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._token}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        reply = await call(method, url, headers, None if body is None else encode(body), MAX_PAGE_BYTES)
        if (seconds := self._rate_limit(reply)) is not None:
            raise TryLater("GitHub's rate limit is reached.", seconds)
        if reply.is_passing_trouble:
            raise TryLater(f"GitHub answered {reply.in_words}.", reply.retry_after)
        return reply

    def _rate_limit(self, reply: Reply) -> float | None:
        """How long to wait, if this is one. A 403 can also mean a missing permission."""
        if reply.status not in (403, 429):
            return None
        waits = [reply.retry_after] if "retry-after" in reply.headers else []
        reset = reply.headers.get("x-ratelimit-reset", "")
        if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            waits.append(float(reset) - time.time())
        is_limit = reply.status == 429 or "rate limit" in self._reason(reply).lower()
        return max(waits, default=RATE_LIMIT_SECONDS if is_limit else None)

    def _read(self, reply: Reply, kind: type[T]) -> T:
        if not reply.ok:
            reason = self._reason(reply)
            needs = reply.headers.get("x-accepted-github-permissions")
            fix = f" Its token needs {needs[:100]}." if needs and reply.status == 403 else ""
            fix = " The operator must replace Podmate's token." if reply.status == 401 else fix
            raise GiveUp(f"GitHub answered {reply.in_words}{f' ({reason})' if reason else ''}.{fix}")
        try:
            return decode(reply.body, kind)
        except Undecodable as error:
            raise GiveUp(f"The answer is not one of GitHub's API ({error}).") from None

    def _reason(self, reply: Reply) -> str:
        with suppress(Undecodable):
            failure = decode(reply.body, _Failure)
            details = [
                one if isinstance(one, str) else one.message or f"{one.field} {one.code}" for one in failure.errors
            ]
            return ("; ".join(details) or failure.message).replace(self._token, "...")[:300].rstrip(".")
        return ""
