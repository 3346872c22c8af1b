"""Inviting a member, joining a pod and signing out."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from schemas.fields import Label, Moment

Secret = Annotated[str, Meta(min_length=32, max_length=128, description="Random, and known only to the caller.")]


class JoinRequest(Struct, frozen=True):
    """An invite works once. A request with a `secret` can be repeated, and gets the same answer.

    The tokens that were asked for with one `browser` are one device, and are signed out together.
    """

    invite: Label
    device_name: Label
    client: Literal["checkout", "browser"] = "checkout"
    secret: Secret | None = None
    browser: Secret | None = None


class InvitationRequest(Struct, frozen=True):
    """With the `secret` that spent an invite, it can still be looked at."""

    invite: Label
    secret: Secret | None = None


class Invitation(Struct, frozen=True):
    """Whom an invite would make its holder. If it is `shared`, it is a replay's link, which serves many viewers.

    It is their `own` if the member made it, and so has joined already.
    """

    pod: str
    member: str
    shared: bool = False
    own: bool = False


class SignOutRequest(Struct, frozen=True):
    browser: Secret


class InviteRequest(Struct, frozen=True):
    """A name has up to 64 letters, digits, spaces and . _ @ + ' -"""

    member: str


class PendingInvite(Struct, frozen=True):
    """`expires_at` is null when a newcomer has not joined, and their invite no longer works."""

    member: str
    expires_at: Moment | None


class InviteCancelled(Struct, frozen=True):
    """`removed`: the member had never joined, and is no longer in the pod."""

    member: str
    removed: bool


class Invite(Struct, frozen=True):
    url: str


class Membership(Struct, frozen=True):
    """`token` stands for one member on one device. `key` keys the hashes in the pod's reports; a browser gets none."""

    pod: str
    member: str
    device: str
    token: str
    key: str
