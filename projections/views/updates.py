"""Which of a pod's updates still hold, for whoever was away when they came."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from projections.folds.records import Document
from schemas.codec import convert
from schemas.domain.kinds import PRIVATE
from schemas.domain.updates import PUBLISHED, Update

FINAL_FOR = timedelta(days=3)
"""Long enough for a weekend. The others hold for as long as their card is open."""


def is_for(update: Update, member: str) -> bool:
    """As for its card. Asking to see a change is between the two."""
    return member in update.to or (update.update in PUBLISHED and update.kind not in PRIVATE)


def current(updates: Iterable[Document], still_open: Iterable[Document], now: datetime) -> list[Update]:
    """Oldest first. `still_open` are the interventions that are open or shelved."""
    standing = [one for one in still_open if not one.get("ending")]
    ids = {card for one in standing for card in (one["id"], *one.get("part_of", {}).values())}
    # A landing on the local main branch can be undone, and the card then asks for no rebase.
    shown = (one for one in standing if one["status"] == "open" and not one.get("ends_with"))
    unlanded = {one["id"] for one in shown if one["action"] != "rebase_on_main"}
    found = sorted((convert(one, Update) for one in updates if not one.get("met")), key=lambda one: (one.at, one.key))
    last = {(one.id, one.to, one.by): one for one in found if one.update in ("landed", "cleared")}

    def holds(update: Update) -> bool:
        if last.get((update.id, update.to, update.by), update).at > update.at:
            return False
        if not update.final:
            return update.id in ids and not (update.update == "landed" and update.intervention in unlanded)
        again = (one for one in standing if one["path"] == update.path and update.to[0] in one["engineers"])
        return now - update.at < FINAL_FOR and all(one["at"] <= update.at for one in again)

    return [*filter(holds, found)]
