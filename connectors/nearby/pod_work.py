"""Reads teammates' work from the store. It stays there when the server or the sidecar goes away, and only grows old."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from typing import Any

from connectors.files.places import folded
from connectors.nearby.findings import Gap, Neighbour
from connectors.nearby.store import Nearby, Viewer


def membership(folder: str) -> dict[str, str]:
    """Empty unless the repository is in a pod."""
    with suppress(OSError, ValueError, KeyError), open(os.path.join(folder, "link.json"), "rb") as file:
        return dict(json.load(file)["membership"])
    return {}


def known_at(nearby: Nearby) -> float | None:
    """When the server was last heard. None if it never was, or the repository has left that pod."""
    heard = nearby.heard
    return heard.at if heard and heard.device == membership(nearby.folder).get("device") else None


def reported_branches(folder: str) -> set[str]:
    """The branches that teammates' sidecars report, in this repository, and that so are known better than as pushed."""
    if not membership(folder):
        return set()
    with suppress(sqlite3.Error, OSError), closing(Nearby(folder)) as nearby:
        places = [json.loads(value) for (value,) in nearby.db.execute("SELECT value FROM places")]
        marks = set(nearby.marks)
        ours = nearby.own_workspaces
        theirs = (one for one in places if one["workspace"] not in ours and marks.intersection(one["marks"]))
        return {one["branch"] for one in theirs if one["branch"]} if known_at(nearby) else set()
    return set()


def paths(nearby: Nearby) -> list[str]:
    """Every file in which anyone in the pod has work, folded."""
    return [path for (path,) in nearby.db.execute("SELECT DISTINCT path FROM remote")]


def teammates(nearby: Nearby, viewer: Viewer, path: str) -> list[Neighbour]:
    """The work of other machines and clones in this file, apart from what the viewer has as commits."""
    key = folded(path)
    ours = nearby.own_workspaces
    found = []
    asked = "SELECT other, driver, rebase, their_rebase FROM conflicts WHERE mine = ? AND path = ?"
    # The server's verdict is on our last report, which is current only while the sidecar gets through.
    rows = nearby.db.execute(asked, (viewer.workspace, key)) if nearby.is_connected else ()
    conflicts = {other: ways for other, *ways in rows}
    asked = (
        "SELECT places.value, remote.value FROM remote JOIN places USING (workspace) WHERE path = ?1 OR old_path = ?1"
    )
    for row in nearby.db.execute(asked, (key,)):
        place, touch = map(json.loads, row)
        is_theirs = touch.get("commit") not in (*viewer.commits, *place.get("foreign", ()))
        if is_theirs and place["workspace"] not in ours and _is_near(place, viewer):
            one = neighbour(place, touch)._replace(apart=place.get("release") != viewer.release)
            if ways := conflicts.get(one.workspace):
                one = one._replace(conflict=True, driver=ways[0], rebase=ways[1], their_rebase=ways[2])
            found.append(one)
    return found


def gaps(nearby: Nearby, viewer: Viewer) -> list[Gap]:
    """The teammates whose reports leave work out, and the server if it is behind."""
    ours = nearby.own_workspaces
    places = (json.loads(value) for (value,) in nearby.db.execute("SELECT value FROM places WHERE has_notes"))
    near = (place for place in places if place["workspace"] not in ours and _is_near(place, viewer))
    found = [Gap(" ".join(place["notes"]), place["checkout"], place["member"]) for place in near]
    return [*found, Gap(behind)] if (behind := nearby.behind) else found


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
