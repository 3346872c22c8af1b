"""One call of a coding agent's hook. The agent waits for it, so everything slow is imported only where it is needed."""

import os
import sys
import time
from contextlib import closing, nullcontext, suppress

from connectors.hooks import calls, told, wording
from connectors.hooks.cache import FILE_NAME, Cache, Neighbour, Viewer
from connectors.hooks.calls import Call
from connectors.hooks.places import Worktree, files_at, folder_for, siblings, worktree_around
from connectors.hooks.wording import Clash, Notice, Silence

MAX_INPUT_BYTES = 64 * 2**20


def run(name: str) -> None:
    """Prints the answer, if there is one, and never fails: to an agent or to git, a failure can mean `stop`."""
    try:
        if name == "pre-push":
            from podmate.agents.pushing import print_conflicts

            print_conflicts()
        elif name in calls.DIALECTS:
            call = calls.parse(name, sys.stdin.buffer.read(MAX_INPUT_BYTES))
            if text := call and answer(call):
                print(text, flush=True)
    except Exception:
        if os.environ.get("PODMATE_DEBUG"):
            sys.excepthook(*sys.exc_info())


def answer(call: Call) -> str | None:
    here, files = worktree_around(os.path.realpath(call.cwd)), dict[Worktree, list[str]]()
    if here:
        files[here] = []
    for path in call.paths:
        for tree, name in files_at(path):
            files.setdefault(tree, []).append(name)
    found, notices, denied, doubt = dict[str, list[Neighbour]](), list[Notice](), False, ""
    clashes = list[Clash]()
    for tree, paths in files.items():
        folder, others = folder_for(tree), siblings(tree) if paths else []
        if not others and not os.path.exists(os.path.join(folder, FILE_NAME)):
            continue
        with closing(Cache(folder)) as cache:
            try:
                news, stopped = _news(call, cache, tree, others, list(dict.fromkeys(paths)))
                found |= {name if tree == here else os.path.join(tree.root, name): news[name] for name in news}
                denied = denied or stopped
                if tree == here and call.takes_context and cache.is_fresh("remote"):
                    notices, doubt = _notices(call, cache), _doubt(call, cache, tree) if paths else ""
                    clashes = _clashes(call, cache, tree, news)
            except Exception as error:
                cache.discard_if_damaged(error)
                raise
    if not (found or notices or doubt or clashes):
        return None
    return (calls.denial if denied else calls.context)(call, wording.warning(found, notices, denied, doubt, clashes))


def _news(
    call: Call, cache: Cache, tree: Worktree, others: list[Worktree], paths: list[str]
) -> tuple[dict[str, list[Neighbour]], bool]:
    """The neighbours that this session has not heard of, by path, and whether the call is denied for them."""
    if not paths:
        return {}, False
    viewer = cache.viewer(tree.root) if cache.is_fresh("local") else None
    if viewer:
        around = {path: cache.local(tree.root, path) for path in paths}
    else:
        from podmate.agents.unwatched import neighbours_beside

        around = neighbours_beside(cache, tree, others, paths)
    if cache.is_fresh("remote"):
        # A worktree that was added a moment ago is of the same repository as the rest.
        viewer = viewer or Viewer("", cache.get("marks") or [], [])
        around = {path: [*around[path], *cache.remote(viewer, path)] for path in paths}
    if viewer and any(around.values()) and (mutes := cache.get("mutes")):
        from podmate.agents.muted import without_muted

        around = {path: without_muted(around[path], viewer, cache, *mutes) for path in paths}
    strict = _strict(tree, [path for path in paths if around[path]]) if call.can_deny else []
    news = {}
    # Most calls have nothing to tell, and need not wait for the sidecar's writes.
    with cache.writing() if any(around.values()) else nullcontext():
        for path, neighbours in around.items():
            subject, present = os.path.join(tree.root, path), {one.workspace for one in neighbours}
            told.forget(cache, subject, [other.root for other in others if other.root not in present])
            if fresh := told.news(cache, call.session, subject, neighbours, path in strict, call.takes_context):
                news[path] = fresh
    return news, any(path in news for path in strict)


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


def _notices(call: Call, cache: Cache) -> list[Notice]:
    if call.research and (inlet := cache.get("research")):
        from connectors.hooks.research import hand_over

        hand_over(inlet["port"], inlet["secret"], call.research)
    notices = list[Notice]()
    for card in map(Notice._make, cache.get("cards") or ()):
        if len(notices) < wording.CARDS_SHOWN and told.is_new_card(cache, call.session, card.id):
            notices.append(card)
    return notices


def _clashes(call: Call, cache: Cache, tree: Worktree, news: dict[str, list[Neighbour]]) -> list[Clash]:
    """A hook runs before its edit, so the conflict that an agent's last edit makes shows only at some later call."""
    if (viewer := cache.viewer(tree.root)) is None:
        return []
    present = [*map(Clash._make, cache.get(f"clashes {viewer.workspace}") or ())]
    in_full = {path for path, neighbours in news.items() if any(one.conflict for one in neighbours)}
    fresh = told.new_clashes(cache, call.session, tree.root, present)
    return [clash for clash in fresh if not (clash.member and clash.path in in_full)]


def _doubt(call: Call, cache: Cache, tree: Worktree) -> str:
    """Each silence is told once in a session."""

    def is_news(name: object, since: float | None) -> bool:
        is_old = since is None or time.time() - since >= wording.OLD_SECONDS
        return is_old and told.is_new_card(cache, call.session, ascii((name, since)))

    silences = [one for one in map(Silence._make, cache.get("unseen") or ()) if is_news(one[:2], one.reported_at)]
    main_at = viewer.fetched_at if (viewer := cache.viewer(tree.root)) else None
    main_at = main_at if main_at and is_news("main", main_at) else None
    return wording.caveat(silences, main_at) if silences or main_at else ""
