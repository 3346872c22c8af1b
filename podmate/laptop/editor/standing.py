"""What takes a whole worktree or the server to know: its open cards, and its merges that will not build."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from connectors.gateway.unanswered import waiting_for_me
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.repository import worktrees
from connectors.nearby.findings import FileConflict, Neighbour
from podmate.laptop.editor.marks import Break
from podmate.laptop.here import client_of, here
from podmate.laptop.nearby.conflicts import standing
from podmate.laptop.nearby.their_lines import Incomparable, text_of
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.errors import PodmateError

PATIENCE_SECONDS = 20


class OpenCard(NamedTuple):
    """It is about our `path` and that `party`. `plan` is in words, and empty until a member has recorded one."""

    id: str
    path: str
    party: str
    breaks: bool
    plan: str
    is_answered: bool


def party_of(one: Neighbour) -> str:
    """What the marks and the cards both know the other side by. It is empty for the main branch."""
    return f"pushed {one.checkout}" if one.pushed else as_text(one.workspace)


def breaks_in(root: str) -> dict[str, list[Break]]:
    """By path. Where `watch` is not running, this also brings teammates' work into the store."""
    found: dict[str, list[Break]] = {}
    for clash in standing(Path(root), PATIENCE_SECONDS).clashes:
        if clash.breaks and not clash.quiet:
            with suppress(Incomparable, OSError):
                saved = text_of(Path(root, clash.path))
                found.setdefault(clash.path, []).append(Break(_who(clash), clash.line or 1, clash.breaks, saved))
    return found


def cards_in(root: str) -> list[OpenCard]:
    """With the server away there are none, since none could be answered."""
    repository = here(Path(root))
    try:
        status = client_of(repository).status()
    except PodmateError:
        return []
    own = {f"{status.member}/{repository.workspace(one)}": str(one) for one in worktrees(repository.common_dir)}
    answered = {card.id for card in status.answered}
    found = []
    for card in waiting_for_me(replace(status, interventions=(*status.interventions, *status.answered))):
        ours = next((side for side in card.sides if own.get(side.workspace) == root), None)
        if ours and card.kind in SEEN_IN_GIT:
            party = ""
            if not KINDS[card.kind].is_private:
                for side in (side for side in card.sides if side is not ours):
                    party = f"pushed {side.checkout}" if side.pushed_at else own.get(side.workspace, side.workspace)
            plan = card.plan.in_words if card.plan and card.plan.by else ""
            found.append(
                OpenCard(card.id, ours.path, as_text(party), KINDS[card.kind].breaks, plan, card.id in answered)
            )
    return found


def _who(clash: FileConflict) -> Neighbour:
    checkout = clash.checkout or "main"
    one = Neighbour(clash.workspace, clash.member, checkout, clash.branch, clash.path, "modified", None, [], [])
    return one._replace(reported_at=clash.reported_at, pushed=checkout if clash.pushed else None)
