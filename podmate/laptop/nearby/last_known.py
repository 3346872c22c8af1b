"""The pod's work: from the store, from the server, or else as it was when the server was last heard."""

import sqlite3
from contextlib import closing, suppress
from functools import cache
from typing import NamedTuple

from connectors.gateway.client import Client, SignedOut
from connectors.gateway.connection import Unreachable
from connectors.nearby import pod_updates
from connectors.nearby.pod_work import known_at
from connectors.nearby.store import Nearby
from podmate.laptop.joined import Joined
from podmate.laptop.nearby import deadline
from schemas.errors import PodmateError
from schemas.http.neighbours import Neighbourhood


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
    with suppress(sqlite3.Error, OSError), closing(Nearby(str(joined.folder))) as kept:
        if kept.is_connected and known_at(kept):
            return Known(pod_updates.load(kept))
    try:
        late = f"{joined.link.server} did not answer in time."
        found = deadline.result(deadline.begin(lambda: _everything(joined)), seconds, late)
    except PodmateError as error:
        with suppress(sqlite3.Error, OSError), closing(Nearby(str(joined.folder))) as kept:
            if isinstance(error, SignedOut):
                kept.heard = None
            if at := known_at(kept):
                return Known(pod_updates.load(kept), str(error), at)
        return Known(Neighbourhood(), str(error))
    with suppress(sqlite3.Error, OSError), closing(Nearby(str(joined.folder))) as kept, kept.writing():
        # A sidecar that got through meanwhile adds changes to what it stored itself.
        if not kept.is_connected:
            pod_updates.store(kept, found, joined.link.membership, is_all=True)
    return Known(found)


def _everything(joined: Joined) -> Neighbourhood:
    if found := pod_updates.whole(client_for(joined).neighbourhood()):
        return found
    raise Unreachable(f"{joined.link.server} is not ready: try again in a moment.")
