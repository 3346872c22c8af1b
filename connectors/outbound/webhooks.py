"""Signed webhooks, as Standard Webhooks 1.0 specifies them, so that a receiver can use one of its libraries."""

import hmac
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import datetime

from connectors.outbound.http import GiveUp, StopSending, TryLater, call
from schemas.codec import encode
from schemas.errors import PodmateError

# These blame the message. A 401, a 404 or a redirect is the endpoint's own state, which its owner can mend.
_BAD_MESSAGE = (400, 413, 415, 422)


def key_bytes(key: str) -> bytes:
    with suppress(ValueError):
        if 24 <= len(decoded := b64decode(key.removeprefix("whsec_"), validate=True)) <= 64:
            return decoded
    raise PodmateError("The signing key must be 24 to 64 bytes in base64: make one with `openssl rand -base64 32`.")


async def post(url: str, key: str, message_id: str, kind: str, at: datetime, data: object) -> None:
    """Every attempt has the same id and body, and is signed anew. Raises `TryLater`, `GiveUp` or `StopSending`."""
    body = encode({"type": kind, "timestamp": at, "data": data})
    now = str(int(time.time()))
    signature = b64encode(hmac.digest(key_bytes(key), f"{message_id}.{now}.".encode() + body, "sha256")).decode()
    headers = {"webhook-id": message_id, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
    reply = await call("POST", url, headers, body)
    if reply.ok:
        return
    said = f"The endpoint answered {reply.in_words}."
    if reply.status == 410:
        raise StopSending(said)
    raise GiveUp(said) if reply.status in _BAD_MESSAGE else TryLater(said, reply.retry_after)
