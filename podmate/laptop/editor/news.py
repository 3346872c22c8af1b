"""Cheap signs that a worktree's cards, conflicts or shared files may have changed, and are worth reading again."""

import os
import time
from contextlib import suppress

from connectors.files.places import Worktree
from connectors.nearby.store import Nearby
from podmate.laptop.card_display import SHOWN
from podmate.laptop.nearby.pushed import refs_stamp
from podmate.laptop.nearby.unwatched import head_files, stamp_of
from podmate.laptop.serverless.solo import LOG

SETTLING_SECONDS = 3


def last_card(folder: str) -> tuple[float, bool] | None:
    """When `watch` last showed one. It changes once more a moment later, since a card is sent before it is listed."""
    with suppress(OSError):
        at = os.path.getmtime(os.path.join(folder, SHOWN))
        return at, abs(time.time() - at) < SETTLING_SECONDS
    return None


def of_cards(nearby: Nearby, tree: Worktree) -> object:
    """Without `watch`, it is this process that writes the local log."""
    viewer = nearby.viewer(tree.root)
    log = stamp_of(os.path.join(nearby.folder, f"{LOG}-wal")) if nearby.is_watched else None
    clashes = nearby.clashes(viewer.workspace) if viewer else []
    kept = nearby.cards, nearby.updates, nearby.own_updates, nearby.mutes, nearby.own_mutes
    return kept, clashes, log, last_card(nearby.folder)


def of_files(nearby: Nearby, tree: Worktree) -> object:
    """A further save in a file that is shared already is no news."""
    return nearby.files_digest(), refs_stamp(tree.common_dir), stamp_of(*head_files(tree))
