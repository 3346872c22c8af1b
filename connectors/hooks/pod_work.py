"""Reads teammates' work from the cache. It stays there when the server or the sidecar goes away, and only grows old."""

import json
import os
from contextlib import suppress
from datetime import datetime
from typing import Any

from connectors.hooks.cache import Cache, Viewer
from connectors.hooks.findings import Gap, Neighbour
from connectors.hooks.places import folded


def membership(folder: str) -> dict[str, str]:
    """Empty unless the repository is in a pod."""
    with suppress(OSError, ValueError, KeyError), open(os.path.join(folder, "link.json"), "rb") as file:
        return dict(json.load(file)["membership"])
    return {}


def known_at(cache: Cache) -> float | None:
    """When the server was last heard. None if it never was, or the repository has left that pod."""
    device, at = cache.get("known") or ("", None)
    return at if at and device == membership(os.path.dirname(cache.path)).get("device") else None


def teammates(cache: Cache, viewer: Viewer, path: str) -> list[Neighbour]:
    """The work of other machines and clones in this file, apart from what the viewer has as commits."""
    key, ours, found = folded(path), cache.get("workspaces") or (), []
    asked = "SELECT other, driver, rebase, their_rebase FROM conflicts WHERE mine = ? AND path = ?"
    # The server's verdict is on our last report, which is current only while the sidecar gets through.
    rows = cache.db.execute(asked, (viewer.workspace, key)) if cache.is_fresh("remote") else ()
    conflicts = {other: ways for other, *ways in rows}
    asked = (
        "SELECT places.value, remote.value FROM remote JOIN places USING (workspace) WHERE path = ?1 OR old_path = ?1"
    )
    for row in cache.db.execute(asked, (key,)):
        place, touch = map(json.loads, row)
        is_theirs = touch.get("commit") not in (*viewer.commits, *place.get("foreign", ()))
        if is_theirs and place["workspace"] not in ours and _is_near(place, viewer):
            one = neighbour(place, touch)._replace(apart=place.get("release") != viewer.release)
            if ways := conflicts.get(one.workspace):
                one = one._replace(conflict=True, driver=ways[0], rebase=ways[1], their_rebase=ways[2])
            found.append(one)
    return found


def gaps(cache: Cache, viewer: Viewer) -> list[Gap]:
    """The teammates whose reports leave work out, and the server if it is behind."""
    ours = cache.get("workspaces") or ()
    places = (json.loads(value) for (value,) in cache.db.execute("SELECT value FROM places WHERE has_notes"))
    near = (place for place in places if place["workspace"] not in ours and _is_near(place, viewer))
    found = [Gap(" ".join(place["notes"]), place["checkout"], place["member"]) for place in near]
    return [*found, Gap(behind)] if (behind := cache.get("behind")) else found


def neighbour(place: dict[str, Any], touch: dict[str, Any]) -> Neighbour:
    """From a `Place` and a `Touch` as JSON, since the schemas take too long to import."""
    reported_at, fetched_at = (place.get(name) for name in ("reported_at", "fetched_at"))
    return Neighbour(
        place["workspace"],
        place["member"],
        place["checkout"],
        place["branch"],
        touch["path"],
        touch["status"],
        touch.get("old_path"),
        [list(span) for span in touch.get("lines", ())],
        list(touch.get("symbols", ())),
        touch["since"],
        reported_at=reported_at and datetime.fromisoformat(reported_at).timestamp(),
        fetched_at=fetched_at and datetime.fromisoformat(fetched_at).timestamp(),
        change=touch.get("change"),
    )


def _is_near(place: dict[str, Any], viewer: Viewer) -> bool:
    return not set(place["marks"]).isdisjoint(viewer.marks) and place.get("root", "") == viewer.root
