"""What a hook has to tell about the files that one call reads or edits in one worktree."""

import os
import time
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from connectors.hooks import pod_work, told, wording
from connectors.hooks.cache import Cache, Viewer
from connectors.hooks.calls import DIALECTS, Call
from connectors.hooks.findings import Gap, Neighbour, Silence
from connectors.hooks.places import Worktree

if TYPE_CHECKING:
    from connectors.hooks.edits import Rewrite

ASK_SECONDS = 30
"""With no sidecar, an edit asks the server itself, at most this often."""

OLD_NEWS_SECONDS = 900
"""Each piece of a teammate's work is told with its age. After this long, so is the lack of any."""


class News(NamedTuple):
    files: dict[str, list[Neighbour]]
    denied: bool
    doubts: list[str]


def file_news(
    call: Call, cache: Cache, tree: Worktree, others: list[Worktree], files: "dict[str, Rewrite | None]"
) -> News:
    if not files:
        return News({}, False, [])
    if call.kind == "edit":
        told.is_first(cache, call.session, "edited", tree.root)
        _catch_up(cache, tree)
    around, gaps, viewer = _around(cache, tree, others, [*files])
    strict = _strict(tree, [path for path in files if around[path]]) if call.can_deny else []
    for path, rewrite in files.items():
        if rewrite and (call.takes_context or path in strict):
            from podmate.agents.main_branch import with_edit

            around[path] = with_edit(cache, tree, path, rewrite, call.is_before, around[path])
    if viewer and any(around.values()) and (mutes := cache.get("mutes")):
        from podmate.agents.muted import without_muted

        around = {path: without_muted(around[path], viewer, cache, *mutes) for path in files}
    news, denied = {}, False
    # A subagent that cannot be told from its parent would use up the one warning.
    repeats = call.takes_context and not DIALECTS[call.agent].names_subagents
    # Most calls have nothing to tell, and need not wait for the sidecar's writes.
    with cache.writing() if any(around.values()) else nullcontext():
        for path, neighbours in around.items():
            subject, present = os.path.join(tree.root, path), {one.workspace for one in neighbours}
            told.forget(cache, subject, [other.root for other in others if other.root not in present])
            unpushed = [one for one in neighbours if one.workspace]
            fresh = told.news(cache, call.session, subject, unpushed, path in strict, call.takes_context)
            denied = denied or (path in strict and bool(fresh))
            if call.takes_context or fresh:
                # A contested edit is told whatever came before, and the main branch is here only for one.
                fresh += [one for one in neighbours if (one.at is not None or not one.workspace) and one not in fresh]
            if fresh := neighbours if repeats else fresh:
                news[path] = fresh
    return News(news, denied, _doubts(call, cache, viewer, gaps) if call.takes_context else [])


def _catch_up(cache: Cache, tree: Worktree) -> None:
    is_due = not cache.is_fresh("local") and abs(time.time() - (cache.get("asked") or 0)) > ASK_SECONDS
    if is_due and pod_work.membership(os.path.dirname(cache.path)):
        from podmate.agents.teammates import catch_up

        cache.put("asked", time.time())
        catch_up(tree.root)


def _around(
    cache: Cache, tree: Worktree, others: list[Worktree], paths: list[str]
) -> tuple[dict[str, list[Neighbour]], list[Gap], Viewer | None]:
    viewer, gaps = cache.viewer(tree.root), list[Gap]()
    # What the sidecar could not read, or could not fit in a report, may still be read here.
    if viewer and cache.is_fresh("local") and cache.get("whole") and all(cache.viewer(one.root) for one in others):
        around = {path: cache.local(tree.root, path) for path in paths}
    else:
        from podmate.agents.unwatched import neighbours_beside

        around, gaps = neighbours_beside(cache, tree, others, paths)
    if not pod_work.known_at(cache):
        return around, gaps, None
    # A worktree that was added a moment ago is of the same repository as the rest.
    viewer = viewer or Viewer("", cache.get("marks") or [], [])
    around = {path: [*around[path], *pod_work.teammates(cache, viewer, path)] for path in paths}
    return around, [*gaps, *pod_work.gaps(cache, viewer)], viewer


def _strict(tree: Worktree, paths: list[str]) -> list[str]:
    """The paths where this repository has edits denied. A broken `.podmate.toml` denies nothing."""
    with suppress(Exception), open(os.path.join(tree.root, ".podmate.toml"), "rb") as file:
        # UTF-16 has a zero after each letter.
        if paths and b"deny_edits" in file.read().replace(b"\0", b""):
            from pathlib import Path

            from connectors.git.config import read_config

            config = read_config(Path(tree.root))
            return [path for path in paths if config.deny_edits and not config.is_quiet(path, generated=False)]
    return []


def _doubts(call: Call, cache: Cache, viewer: Viewer | None, gaps: list[Gap]) -> list[str]:
    """Each is told once in a session."""

    def is_news(name: object, since: float | None = None) -> bool:
        is_old = since is None or time.time() - since >= wording.OLD_SECONDS
        return is_old and told.is_first(cache, call.session, f"doubt {(name, since)!a}")

    doubts = [wording.gap(gap) for gap in gaps if is_news(gap[1:] if gap.checkout else gap.note)]
    if viewer is None:
        return doubts
    if (at := pod_work.known_at(cache)) and time.time() - at > OLD_NEWS_SECONDS:
        away = f"teammates' work is as it was {wording.age(at)}, when the server was last heard"
        return [*doubts, away] if is_news(("away", at)) else doubts
    silences = map(Silence._make, cache.get("unseen") or ())
    doubts += [wording.silence(one) for one in silences if is_news(one[:2], one.reported_at)]
    if viewer.fetched_at and is_news("main", viewer.fetched_at):
        doubts.append(f"this worktree's main branch was {wording.main_age(viewer.fetched_at)}")
    return doubts
