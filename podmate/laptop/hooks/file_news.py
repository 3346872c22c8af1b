"""What a hook has to tell about the files that one call reads or edits in one worktree."""

import os
import time
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

from connectors.files.places import Worktree
from connectors.hooks.calls import DIALECTS, Call
from connectors.nearby import pod_work, told, wording
from connectors.nearby.findings import Gap, Neighbour
from connectors.nearby.store import Nearby, Viewer
from podmate.laptop.nearby.around import around, refresh_if_unwatched, with_edit

if TYPE_CHECKING:
    from connectors.hooks.edits import Rewrite

OLD_NEWS_SECONDS = 900
"""Each piece of a teammate's work is told with its age. After this long, so is the lack of any."""


class FileNews(NamedTuple):
    files: dict[str, list[Neighbour]]
    denied: bool
    doubts: list[str]


def file_news(
    call: Call, nearby: Nearby, tree: Worktree, others: list[Worktree], files: "dict[str, Rewrite | None]"
) -> FileNews:
    if not files:
        return FileNews({}, False, [])
    if call.kind == "edit":
        told.is_first(nearby, call.session, "edited", tree.root)
        refresh_if_unwatched(nearby, tree)
    near, gaps, viewer = around(nearby, tree, others, [*files])
    strict = _strict(tree, [path for path in files if near[path]]) if call.can_deny else []
    for path, rewrite in files.items():
        if rewrite and (call.takes_context or path in strict):
            near[path] = with_edit(nearby, tree, path, rewrite, call.is_before, near[path])
    if any(near.values()) and (nearby.own_mutes or (viewer and nearby.mutes)):
        from connectors.nearby.mutes import muting

        is_muted = muting(nearby, tree.root, viewer)
        near = {path: [one for one in near[path] if not is_muted(one)] for path in files}
    news = {}
    denied = False
    # A subagent that cannot be told from its parent would use up the one warning.
    repeats = call.takes_context and not DIALECTS[call.agent].names_subagents
    # Most calls have nothing to tell, and need not wait for the sidecar's writes.
    with nearby.writing() if any(near.values()) else nullcontext():
        for path, neighbours in near.items():
            subject = os.path.join(tree.root, path)
            present = {one.workspace for one in neighbours}
            told.forget(nearby, subject, [other.root for other in others if other.root not in present])
            unpushed = [one for one in neighbours if one.workspace]
            fresh = told.news(nearby, call.session, subject, unpushed, path in strict, call.takes_context)
            denied = denied or (path in strict and bool(fresh))
            if call.takes_context or fresh:
                # A contested edit is told whatever came before, and the main branch is here only for one.
                fresh += [one for one in neighbours if (one.at is not None or not one.workspace) and one not in fresh]
            if fresh := neighbours if repeats else fresh:
                news[path] = fresh
    return FileNews(news, denied, _doubts(call, nearby, viewer, gaps) if call.takes_context else [])


def _strict(tree: Worktree, paths: list[str]) -> list[str]:
    """The paths where this repository has edits denied. A broken `.podmate.toml` denies nothing."""
    with suppress(Exception), open(os.path.join(tree.root, ".podmate.toml"), "rb") as file:
        # UTF-16 has a zero after each letter.
        if paths and b"deny_edits" in file.read().replace(b"\0", b""):
            from pathlib import Path

            from connectors.git.repo_settings import read_config

            config = read_config(Path(tree.root))
            return [path for path in paths if config.deny_edits and not config.is_quiet(path, generated=False)]
    return []


def _doubts(call: Call, nearby: Nearby, viewer: Viewer | None, gaps: list[Gap]) -> list[str]:
    """Each is told once in a session."""

    def is_news(name: object, since: float | None = None) -> bool:
        is_old = since is None or time.time() - since >= wording.OLD_SECONDS
        return is_old and told.is_first(nearby, call.session, f"doubt {(name, since)!a}")

    doubts = [wording.gap(gap) for gap in gaps if is_news(gap[1:] if gap.checkout else gap.note)]
    if viewer is None:
        return doubts
    if (at := pod_work.known_at(nearby)) and time.time() - at > OLD_NEWS_SECONDS:
        away = f"teammates' work is as it was {wording.age(at)}, when the server was last heard"
        return [*doubts, away] if is_news(("away", at)) else doubts
    doubts += [wording.silence(one) for one in nearby.silences if is_news(one[:2], one.reported_at)]
    if viewer.fetched_at and is_news("main", viewer.fetched_at):
        doubts.append(f"this worktree's main branch was {wording.main_age(viewer.fetched_at)}")
    return doubts
