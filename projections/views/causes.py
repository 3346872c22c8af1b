"""Groups the risk paths that one change caused, which members were told of on one card. Pure."""

from collections import defaultdict

from projections.views.risk_paths import RiskPath, card_id
from schemas.http.graph import Cause
from schemas.text import counted, listed


def by_cause(paths: list[RiskPath]) -> list[list[RiskPath]]:
    """Every path is in one group, and both keep the order of `paths`."""
    on_card = defaultdict(list)
    for index, path in enumerate(paths):
        for card in _cards_of(path):
            on_card[card].append(index)
    groups = []
    seen = set[int]()
    for index in range(len(paths)):
        found = []
        # A third party's own card is tied to the first one only through its parts.
        ahead = [index]
        while ahead:
            if (other := ahead.pop()) not in seen:
                seen.add(other)
                found.append(other)
                ahead += [kin for card in _cards_of(paths[other]) for kin in on_card.pop(card, ())]
        if found:
            groups.append([paths[other] for other in sorted(found)])
    return groups


def in_order_told(kin: list[RiskPath]) -> list[RiskPath]:
    return sorted(kin, key=_order_told) if len(kin) > 1 else kin


def worst_of(kin: list[RiskPath]) -> RiskPath:
    """Of those that are equally bad, the one that was told first."""
    return max(in_order_told(kin), key=lambda path: path.weight)


def cause_of(kin: list[RiskPath], is_partial: bool) -> Cause:
    """`is_partial` says that the pod has open risks which are not drawn, so that the cause may be larger."""
    lead = in_order_told(kin)[0]
    paths = [*dict.fromkeys(path.subject.path for path in in_order_told(kin))]
    who = listed(sorted({name for path in kin for name in path.subject.engineers}))
    size = counted(len(paths), "file") if len(paths) > 1 else counted(len(kin), "collision")
    if is_partial and lead.at_risk:
        size = size.replace(" ", "+ ")
    state = "risk" if lead.at_risk else "unknown" if lead.is_uncompared else "past"
    name = f"{who} in {size if len(paths) > 1 else paths[0]}"
    summary = f"One card tells of {size}. {worst_of(kin).happened()}"
    return Cause(f"cause:{state}:{card_id(lead.cards[-1])}", size, name, summary)


def _cards_of(path: RiskPath) -> set[tuple[str, bool, bool]]:
    """What is over, or could not be compared, does not go with what is at risk."""
    ids = (card for last in path.cards[-1:] for card in (last["id"], *last.get("part_of", {}).values()))
    return {(card, path.at_risk, path.is_uncompared) for card in ids}


def _order_told(path: RiskPath) -> tuple[object, ...]:
    card = path.cards[-1]
    return card["at"], len(card.get("part_of", {})), path.subject.path, path.subject.signature
