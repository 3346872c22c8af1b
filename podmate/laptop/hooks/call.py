"""One call of a coding agent's hook. The agent waits for it, so everything slow is imported only where it is needed."""

import os
import sys
import time
from contextlib import closing
from typing import TYPE_CHECKING

from connectors.files.places import Worktree, files_at, folder_for, siblings, worktree_around
from connectors.hooks import calls, messages
from connectors.hooks.calls import Call
from connectors.nearby import told
from connectors.nearby.database import FILE_NAME
from connectors.nearby.findings import CardUpdate, FileConflict, Neighbour, Notice
from connectors.nearby.store import Nearby
from podmate.laptop.hooks.file_news import file_news
from podmate.laptop.nearby.pushed import may_have_pushed
from schemas import environment

if TYPE_CHECKING:
    from connectors.hooks.edits import Rewrite

MAX_INPUT_BYTES = 64 * 2**20


def run(name: str) -> None:
    """Prints the answer, if there is one, and never fails: to an agent or to git, a failure can mean `stop`."""
    try:
        if name == "pre-push":
            from podmate.laptop.hooks.before_push import print_conflicts

            print_conflicts()
        elif name in calls.DIALECTS:
            call = calls.parse(name, sys.stdin.buffer.read(MAX_INPUT_BYTES))
            if text := call and answer(call):
                print(text, flush=True)
    except Exception:
        if environment.DEBUG.read(os.environ):
            sys.excepthook(*sys.exc_info())
    if (deadline := sys.modules.get("podmate.laptop.nearby.deadline")) and deadline.has_given_up():
        # Python would wait at exit for the threads that are reading worktrees.
        os._exit(0)


def answer(call: Call) -> str | None:
    here = worktree_around(os.path.realpath(call.cwd))
    if call.kind == "podmate":
        is_needed = call.is_before and not call.given.get("checkout")
        return calls.with_checkout(call, here.root) if is_needed and here and siblings(here) else None
    text = ""
    denied = False
    if call.git:
        from podmate.laptop.hooks.before_commit import commit_warning

        text = commit_warning(call, here)
    # A command may patch a file and then commit it, and the check above has not seen that patch.
    if call.can_deny or call.kind == "subagent" or (call.takes_context and not text):
        news, denied = _news(call, here)
        text = f"{news}\n{text}".strip() if len(news + text) < messages.MAX_CHARACTERS else news or text
    return (calls.denial if denied else calls.context)(call, text) if text else None


def _news(call: Call, here: Worktree | None) -> tuple[str, bool]:
    """What the session has yet to hear, and whether the call is denied for it."""
    found = dict[str, list[Neighbour]]()
    denied = False
    doubts = list[str]()
    notices = list[Notice]()
    clashes = list[FileConflict]()
    updates = list[CardUpdate]()
    for tree, files in _by_worktree(call, here).items():
        folder = folder_for(tree)
        others = siblings(tree) if files else []
        has_company = others or (files and (tree.git_dir != tree.common_dir or may_have_pushed(tree)))
        if not (has_company or any(files.values()) or os.path.exists(os.path.join(folder, FILE_NAME))):
            continue
        with closing(Nearby(folder)) as nearby:
            try:
                if call.kind == "subagent":
                    # Whoever goes on from here has heard nothing of what the other was told.
                    told.start_afresh(nearby, call.session)
                news = file_news(call, nearby, tree, others, files)
                for name, neighbours in news.files.items():
                    found[name if tree == here else os.path.join(tree.root, name)] = neighbours
                denied = denied or news.denied
                doubts += news.doubts
                if tree == here and call.takes_context and nearby.is_connected:
                    notices = _notices(call, nearby)
                    clashes = _clashes(call, nearby, tree, news.files)
                if tree == here and call.takes_context:
                    updates = _updates(call, nearby, tree)
            except Exception as error:
                nearby.discard_if_damaged(error)
                raise
    if not (found or notices or doubts or clashes or updates):
        return "", False
    return messages.warning(found, notices, denied, doubts, clashes, updates), denied


def _by_worktree(call: Call, here: Worktree | None) -> "dict[Worktree, dict[str, Rewrite | None]]":
    files: dict[Worktree, dict[str, Rewrite | None]] = {here: {}} if here else {}
    for path, rewrite in call.files.items():
        for tree, name in files_at(path):
            files.setdefault(tree, {})[name] = rewrite
    return files


def _notices(call: Call, nearby: Nearby) -> list[Notice]:
    if call.research and (inlet := nearby.inlet):
        from connectors.hooks.research import hand_over

        hand_over(inlet.port, inlet.secret, call.research)
    notices = list[Notice]()
    for card in nearby.cards:
        if len(notices) < messages.CARDS_SHOWN and told.is_first(nearby, call.session, f"card {card.id}"):
            notices.append(card)
    return notices


def _updates(call: Call, nearby: Nearby, tree: Worktree) -> list[CardUpdate]:
    known = [*nearby.own_updates, *(nearby.updates if nearby.is_connected else ())]
    viewer = nearby.viewer(tree.root) if known else None
    fresh = list[CardUpdate]()
    for one in known:
        is_ours = viewer and viewer.workspace in one.workspaces and time.time() < (one.until or float("inf"))
        if is_ours and len(fresh) < messages.CARDS_SHOWN and told.is_first(nearby, call.session, f"update {one.key}"):
            fresh.append(one)
    return fresh


def _clashes(call: Call, nearby: Nearby, tree: Worktree, news: dict[str, list[Neighbour]]) -> list[FileConflict]:
    """The conflicts that came about with no edit of this session's to tell them at."""
    if (viewer := nearby.viewer(tree.root)) is None:
        return []
    in_full = {path for path, neighbours in news.items() if any(one.conflict for one in neighbours)}
    fresh = told.new_clashes(nearby, call.session, tree.root, nearby.clashes(viewer.workspace))
    return [clash for clash in fresh if not (clash.member and clash.path in in_full and not clash.breaks)]
