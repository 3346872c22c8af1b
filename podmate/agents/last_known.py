"""The pod's work: from the sidecar's cache, from the server, or else as it was when the server was last heard."""

import sqlite3
from contextlib import closing, suppress
from functools import cache
from typing import NamedTuple

from connectors.client import Client, SignedOut, Unreachable
from connectors.hooks.cache import Cache
from connectors.hooks.pod_work import known_at
from podmate.agents import patience, pod_cache
from podmate.joined import Joined
from schemas.errors import PodmateError
from schemas.neighbours import Neighbourhood


class Known(NamedTuple):
    """`trouble` says why the server was not heard now, and `at` is when it last was, if ever."""

    found: Neighbourhood
    trouble: str = ""
    at: float | None = None


def client_for(joined: Joined) -> Client:
    """One for each token, so that a long-lived server keeps its connection."""
    return _client(joined.link.server, joined.link.membership.token, joined.link.certificate)


@cache
def _client(server: str, token: str, certificate: str) -> Client:
    return Client(server, token, certificate)


def last_known(joined: Joined, seconds: float) -> Known:
    """The server is asked for everything, so no path of ours leaves this machine."""
    with suppress(sqlite3.Error, OSError), closing(Cache(str(joined.folder))) as kept:
        if kept.is_fresh("remote") and known_at(kept):
            return Known(pod_cache.load(kept))
    try:
        late = f"{joined.link.server} did not answer in time."
        found = patience.result(patience.begin(lambda: _everything(joined)), seconds, late)
    except PodmateError as error:
        with suppress(sqlite3.Error, OSError), closing(Cache(str(joined.folder))) as kept:
            if isinstance(error, SignedOut):
                kept.put("known", None)
            if at := known_at(kept):
                return Known(pod_cache.load(kept), str(error), at)
        return Known(Neighbourhood(), str(error))
    with suppress(sqlite3.Error, OSError), closing(Cache(str(joined.folder))) as kept, kept.writing():
        # A sidecar that got through meanwhile adds changes to what it stored itself.
        if not kept.is_fresh("remote"):
            pod_cache.store(kept, found, joined.link.membership, is_all=True)
    return Known(found)


def _everything(joined: Joined) -> Neighbourhood:
    if found := pod_cache.whole(client_for(joined).neighbourhood()):
        return found
    raise Unreachable(f"{joined.link.server} is not ready: try again in a moment.")
