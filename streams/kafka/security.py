"""TLS and SASL for Kafka: from the environment, for one that someone else runs."""

import os
import ssl
from dataclasses import dataclass, field
from typing import Any

from schemas.errors import PodmateError
from schemas.text import listed

PREFIX = "PODMATE_KAFKA_"
FILES = ("CA_FILE", "CERT_FILE", "KEY_FILE")
NAMES = ("TLS", *FILES, "SASL", "USERNAME", "PASSWORD")
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class Security:
    tls: ssl.SSLContext | None = None
    mechanism: str | None = None
    username: str = ""
    password: str = field(default="", repr=False)

    def options(self) -> dict[str, Any]:
        """For any aiokafka client."""
        protocol = "SASL_" * bool(self.mechanism) + ("SSL" if self.tls else "PLAINTEXT")
        sasl = {
            "sasl_mechanism": self.mechanism,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }
        return {"security_protocol": protocol, "ssl_context": self.tls} | (sasl if self.mechanism else {})


def security_for(login: tuple[str, str] | None) -> Security:
    """`login` is the user and password for the Kafka of `podmate up`. Another's are in the environment."""
    given = from_environment()
    return Security(None, "PLAIN", *login) if login else given


def from_environment() -> Security:
    given = {name: value for name in NAMES if (value := os.environ.get(PREFIX + name))}
    if given and not os.environ.get("PODMATE_KAFKA"):
        raise PodmateError(f"{PREFIX}{min(given)} is for a Kafka that you run: set PODMATE_KAFKA too, or unset it.")
    if not given.keys() & {"SASL", "USERNAME", "PASSWORD"}:
        return Security(_tls(given))
    if missing := [PREFIX + name for name in ("SASL", "USERNAME", "PASSWORD") if name not in given]:
        raise PodmateError(f"SASL for Kafka is only partly set up: set {listed(missing)} too.")
    if given["SASL"].upper() not in MECHANISMS:
        raise PodmateError(f"{PREFIX}SASL must be one of {', '.join(MECHANISMS)}.")
    return Security(_tls(given), given["SASL"].upper(), given["USERNAME"], given["PASSWORD"])


def _tls(given: dict[str, str]) -> ssl.SSLContext | None:
    """Naming a certificate turns it on. The broker's certificate and host name are always checked."""
    files = [name for name in FILES if name in given]
    wanted = _FLAGS.get(given["TLS"].lower()) if "TLS" in given else bool(files)
    if wanted is None or (files and not wanted):
        raise PodmateError(f"{PREFIX}TLS must be true or false, and cannot be false with a certificate.")
    if not wanted:
        return None
    if "KEY_FILE" in given and "CERT_FILE" not in given:
        raise PodmateError(f"{PREFIX}KEY_FILE needs {PREFIX}CERT_FILE too.")
    try:
        context = ssl.create_default_context(cafile=given.get("CA_FILE"))
        if "CERT_FILE" in given:
            # With no password given, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(given["CERT_FILE"], given.get("KEY_FILE"), password="")
    except OSError as error:
        names = listed([PREFIX + name for name in files])
        raise PodmateError(f"Cannot read {names} as unencrypted PEM: {error.strerror}.") from None
    return context
