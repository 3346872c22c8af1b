"""The author's side: `podmate watch` answers a teammate's request, if the author has agreed."""

from collections.abc import Callable
from contextlib import suppress

from connectors.gateway.sealing import DeviceKey, sealed
from connectors.git.work.shown import own_entries, shown, under
from podmate.laptop.diffs.consent import consent_of
from podmate.laptop.diffs.local_sides import LocalSides
from podmate.laptop.joined import Joined
from schemas.domain.collisions import Intervention, Side
from schemas.domain.kinds import KINDS
from schemas.errors import PodmateError
from schemas.http.diffs import DiffAnswer, DiffRequested
from schemas.http.status import PodStatus
from schemas.text import listed


def open_between_checkouts(status: PodStatus) -> list[Intervention]:
    cards = (*status.interventions, *status.answered)
    return [one for one in cards if status.member in one.engineers and KINDS[one.kind].pairs_checkouts]


def answer(joined: Joined, asked: DiffRequested, on_notice: Callable[[str], None]) -> None:
    """Each of the author's sidecars hears the request, and only the one that has the checkout answers."""
    client = joined.client()
    checkouts = LocalSides(joined)
    with suppress(PodmateError):
        if asked.reader == joined.member and asked.key == DeviceKey(joined.links.home).public:
            return
        if parts := _parts(client.status(), asked, checkouts):
            try:
                given = _answer(joined, asked, parts, checkouts, on_notice)
            except (PodmateError, OSError) as error:
                on_notice(f"Cannot show {asked.reader} your change: {error}")
                given = DiffAnswer(refusal="unreadable")
            client.answer_diff(asked.request, given)


def _parts(status: PodStatus, asked: DiffRequested, checkouts: LocalSides) -> list[tuple[Intervention, Side]]:
    cards = [one for one in open_between_checkouts(status) if asked.reader in one.engineers]
    own = [(card, side) for card in cards for side in card.sides if side.workspace in checkouts.own]
    for named, ours in own:
        if named.id == asked.intervention:
            card = named.card_of(asked.reader)
            alike = [(one, side) for one, side in own if (side.workspace, side.branch) == (ours.workspace, ours.branch)]
            return [
                (one, side)
                for one, side in alike
                if one is named or (asked.whole and one.card_of(asked.reader) == card)
            ]
    return []


def _answer(
    joined: Joined,
    asked: DiffRequested,
    parts: list[tuple[Intervention, Side]],
    checkouts: LocalSides,
    on_notice: Callable[[str], None],
) -> DiffAnswer:
    if joined.pause.holds_back():
        return DiffAnswer(refusal="paused")
    with consent_of(joined) as consent:
        refusals = {side.path: consent.refusal(card.id, asked.reader, side.path, asked.key) for card, side in parts}
        paths = [path for path, refusal in refusals.items() if refusal is None]
        if paths and asked.key not in consent.keys.setdefault(asked.reader, []):
            consent.keys[asked.reader].append(asked.key)
    card, side = parts[0]
    if not paths:
        if refusals[side.path] == "new_device":
            share = f"podmate share {card.card_of(joined.member)}"
            on_notice(f"{asked.reader} asks with a key that is new here. If they have a new device: {share}")
        return DiffAnswer(refusal=refusals[side.path])
    reader = checkouts.of(side, checkouts.own[side.workspace])
    change = shown(reader, under(own_entries(reader), paths))
    if change.files:
        on_notice(f"Showed {asked.reader} your change to {listed([file.path for file in change.files])}.")
    return DiffAnswer(sealed(change, asked.key))
