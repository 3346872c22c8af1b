"""What a member has agreed to show, in one repository. It is kept on the laptop, where no server can change it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock
from msgspec import Struct, field

from connectors.files.home import write_private
from podmate.laptop.joined import Joined
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable

LONGEST_SECONDS = 30 * 86_400
"""Even if the server says that the card is still open."""


class Grant(Struct, frozen=True):
    """One file of the `card`, for one reader."""

    card: str
    intervention: str
    reader: str
    path: str
    at: float


class Consent(Struct):
    """`keys` are those that each teammate has been shown something with."""

    always: bool = False
    grants: list[Grant] = field(default_factory=list)
    keys: dict[str, list[str]] = field(default_factory=dict)

    def refusal(
        self, intervention: str, reader: str, path: str, key: str
    ) -> Literal["not_shared", "new_device"] | None:
        """A standing choice does not cover a teammate's later key, which is what a server would have to make up."""
        if any((one.intervention, one.reader, one.path) == (intervention, reader, path) for one in self.grants):
            return None
        if not self.always:
            return "not_shared"
        return None if key in self.keys.get(reader, [key]) else "new_device"


@contextmanager
def consent_of(joined: Joined) -> Iterator[Consent]:
    """Changes to it are saved. It belongs to this membership, and so does not follow the repository to another pod."""
    path = joined.folder / f"shared-{joined.link.membership.device}.json"
    with FileLock(path.with_suffix(".lock")):
        try:
            consent = decode(path.read_bytes(), Consent) if path.exists() else Consent()
        except Undecodable as error:
            raise PodmateError(
                f"{path} is damaged ({error}), so nothing is shown: delete it, and share again."
            ) from None
        before = encode(consent)
        consent.grants = [one for one in consent.grants if time.time() - one.at < LONGEST_SECONDS]
        yield consent
        if (after := encode(consent)) != before:
            write_private(path, after)
