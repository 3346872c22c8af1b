"""The framing of server-sent events."""

from schemas.codec import encode
from schemas.text import printable_json

KEEP_ALIVE = b": keep-alive\n\n"


def server_sent(name: str, value: object, event_id: object = None) -> bytes:
    id_line = "" if event_id is None else f"id: {event_id}\n"
    return f"event: {name}\n{id_line}data: ".encode() + printable_json(encode(value)) + b"\n\n"
