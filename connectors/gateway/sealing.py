"""Seals a change to one device, with libsodium's sealed boxes. The device's key is made when it first asks for one."""

import zlib
from pathlib import Path

import msgspec
from filelock import FileLock
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox

from connectors.files.home import write_private
from connectors.git.work.shown import MAX_SHOWN_BYTES, Shown
from schemas.errors import PodmateError


class DeviceKey:
    def __init__(self, home: Path) -> None:
        path = home / "device.key"
        with FileLock(home / "device.lock"):
            # Nothing that is stored was sealed to it, so a damaged one is simply replaced.
            if not path.exists() or path.stat().st_size != PrivateKey.SIZE:
                write_private(path, bytes(PrivateKey.generate()))
            self._key = PrivateKey(path.read_bytes())
        self.public = bytes(self._key.public_key).hex()

    def opened(self, sealed: bytes) -> Shown:
        try:
            packed = SealedBox(self._key).decrypt(sealed)
            return msgspec.msgpack.decode(zlib.decompressobj().decompress(packed, 2 * MAX_SHOWN_BYTES), type=Shown)
        except (CryptoError, zlib.error, msgspec.DecodeError):
            raise PodmateError("The answer was not sealed to this device, or is damaged: ask again.") from None


def sealed(shown: Shown, public_key: str) -> bytes:
    try:
        return SealedBox(PublicKey(bytes.fromhex(public_key))).encrypt(zlib.compress(msgspec.msgpack.encode(shown)))
    except CryptoError:
        raise PodmateError("That is no device's key.") from None
