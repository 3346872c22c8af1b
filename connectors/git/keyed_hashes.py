"""Keyed hashes. A plain hash of a short line can be guessed; one keyed with the pod's secret cannot."""

import os
from hashlib import blake2b


class Keyed:
    def __init__(self, key: bytes) -> None:
        self._start = blake2b(key=key, digest_size=8)

    def __call__(self, *parts: bytes | str) -> str:
        state = self._start.copy()
        for part in parts:
            data = os.fsencode(part)
            state.update(b"%d:" % len(data))
            state.update(data)
        return state.hexdigest()

    def blob(self, blob_id: str) -> str:
        return self("blob", blob_id)


def as_text(name: str) -> str:
    """A path or ref as valid Unicode. Bytes that are not UTF-8 are spelled out, the same way on every machine."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")
