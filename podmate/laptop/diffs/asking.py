"""The reader's side: asks a teammate's sidecar for their unpushed change, through the gateway."""

import time
from datetime import UTC, datetime

from connectors.gateway.sealing import DeviceKey
from connectors.git.work.shown import Shown
from podmate.laptop.joined import Joined
from schemas.domain.collisions import Intervention, Side
from schemas.errors import PodmateError
from schemas.http.diffs import DiffRequest
from schemas.http.status import PodStatus
from schemas.text import ago

PATIENCE_SECONDS = 8


def ask(joined: Joined, status: PodStatus, card: Intervention, side: Side, whole: bool, silent: set[str]) -> Shown:
    """Raises `PodmateError`, with why it cannot be had. No time is spent on the checkouts that have been `silent`."""
    client = joined.client()
    key = DeviceKey(joined.links.home)
    request = client.ask_for_diff(card.id, DiffRequest(key.public, whole)).request
    deadline = time.monotonic() + PATIENCE_SECONDS * (side.workspace not in silent)
    while (answer := client.diff_answer(request)) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    if answer and answer.sealed:
        return key.opened(answer.sealed)
    author = side.member if side.member != joined.member else "Your other machine"
    share = f"`podmate share {card.card_of(side.member)}`"
    match answer.refusal if answer else None:
        case "not_shared":
            why = f"has not shared this change, and has been asked to run {share}. You will be told when that is done."
        case "new_device":
            why = f"has not shown this device anything before, and has been asked to run {share}."
        case "paused":
            why = "has paused sharing."
        case "unreadable":
            why = "could not be read just now: their `podmate watch` says why."
            author = f"The checkout of {side.member}"
        case _:
            reports = (one.reported_at for one in status.workspaces if one.workspace == side.workspace)
            last = "".join(f" (last report {ago((datetime.now(UTC) - at).total_seconds())})" for at in reports)
            why = f"is offline, or not running `podmate watch`{last}, and will hear that you asked."
            silent.add(side.workspace)
    raise PodmateError(f"{author} {why}")
