"""One collision can reach this machine two ways: from its local pod, and from the server. It interrupts once.

That happens when a repository joins a pod, and when the author of a pushed branch starts or stops reporting it.
"""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from connectors.files.home import fingerprint, write_private
from schemas.codec import decode, encode
from schemas.domain.collisions import Answer, Intervention
from schemas.domain.kinds import KINDS
from schemas.errors import Undecodable

KEPT_SECONDS = 7 * 86_400


class Told(Struct, frozen=True):
    by_server: bool
    at: float
    answer: Answer | None = None


def note(folder: Path, cards: list[tuple[Intervention, Answer | None]], by_server: bool) -> None:
    known = _read(folder) | {_key(card): Told(by_server, time.time(), answer) for card, answer in cards}
    with suppress(OSError):
        write_private(folder / "told.json", encode(known))


def told_the_other_way(folder: Path, card: Intervention, by_server: bool) -> Told | None:
    """Notes the card too. Once the server has told of a collision, its later cards for that are news as usual."""
    earlier = _read(folder).get(_key(card))
    if by_server or not (earlier and earlier.by_server):
        note(folder, [(card, None)], by_server)
    return earlier if earlier and earlier.by_server != by_server else None


def _key(card: Intervention) -> str:
    """Members and workspaces have other names in each pod, but branches, files and titles do not."""
    sides = [side.branch or side.checkout if KINDS[card.kind].has_path else side.path for side in card.sides]
    return fingerprint(ascii((card.kind, card.path if KINDS[card.kind].has_path else "", card.conflict, sorted(sides))))


def _read(folder: Path) -> dict[str, Told]:
    with suppress(OSError, Undecodable):
        found = decode((folder / "told.json").read_bytes(), dict[str, Told])
        return {key: told for key, told in found.items() if abs(time.time() - told.at) < KEPT_SECONDS}
    return {}
