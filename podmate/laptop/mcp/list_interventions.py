"""The answer to `list_interventions`: one worktree's conflicts as they stand, and the cards that wait for it."""

from collections.abc import Callable
from pathlib import Path

from connectors.gateway.interface import PodClient
from connectors.gateway.unanswered import waiting_in
from connectors.git.keyed_hashes import as_text
from connectors.mcp.results import MAX_LISTED, Card, Cards, Conflict, Planned, Uncompared, Updated
from connectors.nearby.quoting import inert, quoted
from podmate.laptop.mcp.checkout import Viewpoint
from podmate.laptop.nearby.conflicts import standing
from schemas.domain.collisions import Intervention, as_cards
from schemas.errors import PodmateError
from schemas.text import counted, listed

PATIENCE_SECONDS = 30


def interventions(view: Viewpoint, client: Callable[[], PodClient], workspace: Callable[[Path], str]) -> Cards:
    root = view.location.root
    cards = list[Intervention]()
    plans = list[Planned]()
    updates = list[Updated]()
    clashes, gaps, in_conflict, _ = standing(root, PATIENCE_SECONDS)
    try:
        status = client().status()
        cards = waiting_in(status, workspace(root))
        ours = f"{status.member}/{workspace(root)}"
        answered = (card for card in status.answered if any(side.workspace == ours for side in card.sides))
        for card, *_ in as_cards(answered, status.member):
            if card.plan and card.plan.by:
                plans.append(
                    Planned(intervention=card.id, path=inert(card.path, 200), plan=inert(card.plan.in_words, 900))
                )
        updates = [Updated.of(one) for one in status.updates if ours in one.workspaces and one.update != "asked"]
        about_cards = f"{counted(len(cards), 'card')} to answer."
        if unseen := [*dict.fromkeys(quoted(one.member) for one in status.unseen if one.member != status.member)]:
            about_cards += f" Paused or not reporting, so their present work is unknown: {listed(unseen)}."
    except PodmateError as error:
        about_cards = f"The cards are unknown. {error}"
    if not view.joined:
        about_cards += " This repository has not joined a pod, so no one's unpushed work was seen."
    conflicts = sum(not clash.unknown for clash in clashes)
    doubts = len(clashes) - conflicts + len(gaps)
    verdict = f"{quoted(root.name)} has {counted(conflicts, 'conflict') if conflicts else 'no known conflict'}"
    if doubts:
        verdict += ", and some work could not be compared, so this is no all-clear"
    rivals = [quoted(rival.name) for rival in view.rivals if as_text(str(rival)) in in_conflict]
    elsewhere = f"There are conflicts in {listed(rivals)}." if rivals else ""
    return Cards(
        message=" ".join(filter(None, (f"{verdict}.", view.caveat, elsewhere, about_cards))),
        checkout=as_text(str(root)),
        clear=not (clashes or gaps or view.rivals),
        conflicts=[*map(Conflict.of, clashes[:MAX_LISTED])],
        conflicts_omitted=len(clashes[MAX_LISTED:]),
        not_compared=[*map(Uncompared.of, gaps[:MAX_LISTED])],
        interventions=[*map(Card.of, cards[:MAX_LISTED])],
        omitted=len(cards[MAX_LISTED:]),
        plans=plans[:MAX_LISTED],
        updates=updates[-MAX_LISTED:],
    )
