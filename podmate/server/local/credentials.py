"""The two accounts of a data folder's Kafka and MongoDB. Their passwords are only ever in private files."""

import secrets
from pathlib import Path

from msgspec import Struct

from connectors.files.home import write_private
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable

FOLDER = "credentials"
SERVER = "podmate"
READER = "reader"
KAFKA_READER = "kafka-reader.conf"
KAFKA_ADMIN = "kafka-admin.properties"
MONGO_READER = "mongo-reader.js"


class Passwords(Struct, frozen=True):
    server: str
    reader: str


def passwords(data: Path) -> Passwords:
    """Made when they are first needed, so deleting the file changes them at the next start."""
    path = data / FOLDER / "passwords.json"
    if not path.exists():
        write_private(path, encode(Passwords(secrets.token_hex(24), secrets.token_hex(24))))
    try:
        found = decode(path.read_bytes(), Passwords)
    except Undecodable:
        found = Passwords("", "")
    # They go unquoted into addresses and settings.
    if not all(one.isascii() and one.isalnum() for one in (found.server, found.reader)):
        raise PodmateError(f"{path} is damaged: delete it, and new passwords will be made. No data is lost.")
    return found


def write_login(data: Path, name: str, text: str) -> None:
    """For a client that would otherwise need the password in its arguments, which every account can list."""
    write_private(data / FOLDER / name, text.encode())
