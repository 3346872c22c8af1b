"""A worktree's open cards: those that marks belong to, and those that wait for an answer."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from connectors.files.home import fingerprint
from connectors.gateway.unanswered import waiting_for_me, waiting_in
from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.repository import worktrees
from connectors.nearby.findings import Neighbour
from podmate.laptop.card_display import CLAIMS, claim, prune
from podmate.laptop.editor.alike import alike_in
from podmate.laptop.editor.marks import Break
from podmate.laptop.here import client_of, here
from podmate.laptop.joined import Joined
from podmate.laptop.serverless.beside_pod import is_with_pushed
from podmate.laptop.told_twice import told_the_other_way
from podmate.settings import home_folder
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.errors import PodmateError
from schemas.http.status import PodStatus


class FileCard(NamedTuple):
    """It is about our `path` and that `party`. `plan` is in words, and empty until a member has recorded one."""

    id: str
    path: str
    party: str
    breaks: bool
    plan: str
    is_answered: bool


class WaitingCard(NamedTuple):
    """`id` is the whole card's, as `member` sees it, and `part` is what it says about this worktree."""

    id: str
    member: str
    part: Intervention
    has_more: bool
    can_share: bool
    by_server: bool


class Cards(NamedTuple):
    open: tuple[FileCard, ...] = ()
    waiting: tuple[WaitingCard, ...] = ()
    alike: tuple[tuple[str, Break], ...] = ()


def party_of(one: Neighbour) -> str:
    """What the marks and the cards both know the other side by. It is empty for the main branch."""
    return f"pushed {one.checkout}" if one.pushed else as_text(one.workspace)


def cards_in(root: str) -> Cards:
    """With the server away there are none, since none could be answered."""
    repository = here(Path(root))
    try:
        status = client_of(repository).status()
    except PodmateError:
        return Cards()
    member = status.member
    own = {f"{member}/{repository.workspace(one)}": str(one) for one in worktrees(repository.common_dir)}
    waiting = []
    for part in waiting_in(status, repository.workspace(Path(root))):
        id_ = part.card_of(member)
        has_more = sum(one.card_of(member) == id_ for one in status.interventions) > 1
        by_server = isinstance(repository, Joined) and not is_with_pushed(part)
        is_elsewhere = any(side.workspace not in own for side in part.sides)
        can_share = by_server and is_elsewhere and KINDS[part.kind].pairs_checkouts
        waiting.append(WaitingCard(id_, member, part, has_more, can_share, by_server))
    return Cards(_open(status, own, root), tuple(waiting), alike_in(status, own, root))


def is_first_to_tell(folder: str, card: WaitingCard) -> bool:
    """Of all this machine's editors and windows, now and after a restart, only one gets True."""
    prune(claims := home_folder() / CLAIMS)
    if not claim(claims / fingerprint(f"editor/{card.member}/{card.id}")):
        return False
    return told_the_other_way(Path(folder, "editor"), card.part, card.by_server) is None


def _open(status: PodStatus, own: dict[str, str], root: str) -> tuple[FileCard, ...]:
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
                FileCard(card.id, ours.path, as_text(party), KINDS[card.kind].breaks, plan, card.id in answered)
            )
    return tuple(found)
