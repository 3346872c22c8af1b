"""Whose changes `podmate diff` is about, given a card, a path or neither."""

import os
from pathlib import Path
from typing import NamedTuple

from connectors.git.keyed_hashes import as_text
from connectors.git.work.shown import main_entries
from podmate.laptop.comparing.check import check_beside
from podmate.laptop.diffs.local_sides import LocalSides
from schemas.domain.collisions import Intervention, Side
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.errors import PodmateError
from schemas.http.status import PodStatus
from schemas.text import listed


class Wanted(NamedTuple):
    """The change of `theirs`, or else of the main branch, beside that of the worktree at `root` to `path`.

    `ours` is there if that work is on a `card`. `folder` is the other side's worktree, if it is known to be one.
    """

    root: Path
    path: str
    theirs: Side | None
    ours: Side | None = None
    card: Intervention | None = None
    folder: Path | None = None


def cards_of(status: PodStatus | None) -> list[Intervention]:
    cards = (*status.interventions, *status.answered) if status else ()
    return [card for card in cards if status and status.member in card.engineers]


def card_named(status: PodStatus | None, word: str) -> list[Intervention]:
    """All the parts of the card that has an id which starts so. Empty if none has."""
    member = status.member if status else ""
    cards = cards_of(status)
    found = {
        one.card_of(member)
        for one in cards
        if word and any(id_.startswith(word.lower()) for id_ in (one.id, one.card_of(member)))
    }
    if len(found) > 1:
        raise PodmateError(f"{word} could be {listed(sorted(found), 5)}: give more of it.")
    return sorted((one for one in cards if one.card_of(member) in found), key=lambda one: one.id not in found)


def on_cards(cards: list[Intervention], root: Path, checkouts: LocalSides) -> list[Wanted]:
    wanted = []
    for card in (one for one in cards if one.kind in SEEN_IN_GIT):
        own = [side for side in card.sides if side.workspace in checkouts.own]
        ours = max(own, key=lambda side: checkouts.own[side.workspace] == root, default=None)
        if ours is None:
            raise PodmateError("That card is about another of your checkouts: run `podmate diff` there.")
        is_with_main = KINDS[card.kind].is_private or (card.action == "rebase_on_main" and ours == card.sides[-1])
        theirs = None if is_with_main else next(side for side in card.sides if side != ours)
        wanted.append(Wanted(checkouts.own[ours.workspace], ours.path, theirs, ours, card))
    return wanted


def in_worktree(cards: list[Intervention], root: Path, checkouts: LocalSides) -> list[Intervention]:
    return [card for card in cards if any(checkouts.own.get(side.workspace) == root for side in card.sides)]


def path_in(root: Path, folder: Path, word: str) -> str:
    """From the worktree's top. A link is itself a file, so only the folders above it are followed."""
    full = Path(os.path.normpath(folder / word))
    if "\0" in word or not (real := full if full == root else full.parent.resolve() / full.name).is_relative_to(root):
        raise PodmateError(f"{word} is outside this checkout: give a card's id, or a path in it.")
    return as_text(real.relative_to(root).as_posix())


def is_under(path: str, given: str) -> bool:
    return given in (".", path) or path.startswith(f"{given}/")


def at_path(given: str, root: Path, checkouts: LocalSides, on_cards: list[Wanted]) -> list[Wanted]:
    """The cards' sides there, and every other change to it that is on this machine."""
    wanted = [one for one in on_cards if is_under(one.path, given) or (one.theirs and is_under(one.theirs.path, given))]
    known = {(one.theirs and one.theirs.branch, one.theirs.path if one.theirs else one.path) for one in wanted}
    others = [other for other in checkouts.own.values() if other != root]
    checked = check_beside(root, others, lambda path: is_under(path, given), pushed=True)
    folders = {as_text(str(other)): other for other in others}
    ours = next((one for one in checked.workspaces if one.id == as_text(str(root))), None)
    for workspace in (*checked.workspaces, *checked.pushed):
        if workspace is not ours and (ours is None or workspace.concerns(ours)):
            for file in workspace.work.changes.files:
                is_there = is_under(file.path, given) or is_under(file.origin, given)
                is_ours = ours and file.commit in ours.work.checkout.commits
                side = workspace.side(file, ())
                if is_there and not is_ours and file.status != "undone" and (side.branch, file.path) not in known:
                    wanted.append(Wanted(root, file.origin, side, folder=folders.get(workspace.id)))
    for entry in main_entries(checkouts.at(root)):
        path = as_text(entry.old.path if entry.old else entry.path)
        if is_under(path, given) and (None, path) not in known:
            wanted.append(Wanted(root, path, None))
    return wanted
