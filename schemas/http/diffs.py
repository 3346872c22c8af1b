"""Showing a change to a teammate. The gateway passes it on sealed, and cannot open it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.fields import Digest

HELD_SECONDS = 120
"""How long a gateway keeps a request, and an answer that was not fetched."""

MAX_SEALED_BYTES = 2 * 2**20

PublicKey = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}$(?!\n)", description="Curve25519, in hex.")]


class DiffRequest(Struct, frozen=True):
    """`key` is the asking device's. `whole` asks for all that the same author has on the card."""

    key: PublicKey
    whole: bool = False


class DiffRequested(Struct, frozen=True):
    """As the reader is answered, and as the author's sidecars hear of it."""

    request: Digest
    intervention: Digest
    whole: bool
    reader: str
    author: str
    key: PublicKey


class DiffAnswer(Struct, frozen=True):
    """`sealed` is a libsodium sealed box, in base64. A `refusal` says why there is none."""

    sealed: bytes | None = None
    refusal: Literal["not_shared", "new_device", "paused", "unreadable"] | None = None

    def __post_init__(self) -> None:
        if (self.sealed is None) == (self.refusal is None):
            raise ValueError("an answer has either `sealed` or a `refusal`")
