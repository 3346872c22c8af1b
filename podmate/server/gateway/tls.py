"""Whether the gateway speaks TLS, and with which certificate.

| The public URL | And                                              | The gateway speaks                            |
|----------------|--------------------------------------------------|-----------------------------------------------|
| http           |                                                  | plain HTTP                                    |
| https          | the operator gives a certificate                 | TLS with that                                 |
| https          | it is reached only on loopback, or names a proxy | plain HTTP, to the proxy                      |
| https          | otherwise                                        | TLS with its own certificate, which is pinned |
"""

import os
import ssl
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pymongo import ReturnDocument

from connectors.gateway.addresses import is_in_the_clear, is_loopback
from projections.folds.records import Document
from projections.mongo.store import Database
from schemas import environment
from schemas.errors import PodmateError

FILES = CERT_FILE, KEY_FILE = environment.TLS_CERT_FILE, environment.TLS_KEY_FILE

# A pin is all the trust there is, so no laptop's clock should matter. The second is X.509's "does not expire".
_ALWAYS = datetime(2000, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)


class Tls(NamedTuple):
    """`pinned` is the certificate as PEM, if invites must pin it."""

    context: ssl.SSLContext
    pinned: str = ""


async def choose(private: Database, host: str, url: str) -> Tls | None:
    if context := operators(url):
        return Tls(context)
    # In a container, what counts is where its port is published.
    reached_at = (environment.PUBLISHED_ON.read(os.environ) or host).strip("[]")
    if not url.startswith("https:") or is_loopback(reached_at) or environment.PROXIES.read(os.environ):
        return None
    return await _own(private)


def operators(url: str) -> ssl.SSLContext | None:
    """The key may be in the certificate's file."""
    cert, key = (setting.read(os.environ) or None for setting in FILES)
    if (cert or key) and is_in_the_clear(url):
        raise PodmateError(f"A certificate is set, but --public-url is plain HTTP: use https, or unset {CERT_FILE}.")
    if not (cert or key) or not url.startswith("https:"):
        return None
    if not cert:
        raise PodmateError(f"{KEY_FILE} needs {CERT_FILE} too.")
    for name, path in zip(FILES, (cert, key or cert), strict=True):
        try:
            Path(path).read_bytes()
        except OSError as error:
            raise PodmateError(f"Cannot read {name}, {path}: {error.strerror}.") from None
    try:
        return _context(cert, key)
    except ssl.SSLError as error:
        raise PodmateError(
            f"Cannot use {CERT_FILE} and {KEY_FILE} ({error.reason or 'unreadable'}): they must be PEM files, of a "
            "certificate and of its own key, with no passphrase."
        ) from None


async def _own(private: Database) -> Tls:
    """Kept beside the tokens, so every gateway has the same one, and a backup keeps the pins good."""
    kept = await private.certificates.find_one_and_update(
        {"_id": "gateway"}, {"$setOnInsert": generate()}, upsert=True, return_document=ReturnDocument.AFTER
    )
    assert kept
    # OpenSSL reads a key only from a file.
    with tempfile.NamedTemporaryFile("w", prefix="podmate-") as file:
        file.write(kept["certificate"] + kept["key"])
        file.flush()
        return Tls(_context(file.name, None), kept["certificate"])


def generate() -> Document:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Podmate")
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *_ALWAYS)
    builder = builder.add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
    return {
        "certificate": builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM).decode(),
        "key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
    }


def _context(cert: str, key: str | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # With no password at all, OpenSSL would stop to ask for one at the terminal.
    context.load_cert_chain(cert, key, password="")
    return context
