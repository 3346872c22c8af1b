"""TLS and SASL for Kafka: from the environment, for one that someone else runs."""

import os
import ssl
from dataclasses import dataclass, field
from typing import Any

from schemas.environment import (
    KAFKA,
    KAFKA_CA_FILE,
    KAFKA_CERT_FILE,
    KAFKA_KEY_FILE,
    KAFKA_PASSWORD,
    KAFKA_SASL,
    KAFKA_TLS,
    KAFKA_USERNAME,
    Setting,
)
from schemas.errors import PodmateError
from schemas.text import listed

FILES = (KAFKA_CA_FILE, KAFKA_CERT_FILE, KAFKA_KEY_FILE)
LOGIN = (KAFKA_SASL, KAFKA_USERNAME, KAFKA_PASSWORD)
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
    given = {setting: value for setting in (KAFKA_TLS, *FILES, *LOGIN) if (value := setting.read(os.environ))}
    if given and not KAFKA.read(os.environ):
        raise PodmateError(f"{min(given)} is for a Kafka that you run: set PODMATE_KAFKA too, or unset it.")
    if given.keys().isdisjoint(LOGIN):
        return Security(_tls(given))
    if missing := [setting.name for setting in LOGIN if setting not in given]:
        raise PodmateError(f"SASL for Kafka is only partly set up: set {listed(missing)} too.")
    if given[KAFKA_SASL].upper() not in MECHANISMS:
        raise PodmateError(f"{KAFKA_SASL} must be one of {', '.join(MECHANISMS)}.")
    return Security(_tls(given), given[KAFKA_SASL].upper(), given[KAFKA_USERNAME], given[KAFKA_PASSWORD])


def _tls(given: dict[Setting, str]) -> ssl.SSLContext | None:
    """Naming a certificate turns it on. The broker's certificate and host name are always checked."""
    files = [setting.name for setting in FILES if setting in given]
    wanted = _FLAGS.get(given[KAFKA_TLS].lower()) if KAFKA_TLS in given else bool(files)
    if wanted is None or (files and not wanted):
        raise PodmateError(f"{KAFKA_TLS} must be true or false, and cannot be false with a certificate.")
    if not wanted:
        return None
    if KAFKA_KEY_FILE in given and KAFKA_CERT_FILE not in given:
        raise PodmateError(f"{KAFKA_KEY_FILE} needs {KAFKA_CERT_FILE} too.")
    try:
        context = ssl.create_default_context(cafile=given.get(KAFKA_CA_FILE))
        if KAFKA_CERT_FILE in given:
            # With no password given, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(given[KAFKA_CERT_FILE], given.get(KAFKA_KEY_FILE), password="")
    except OSError as error:
        raise PodmateError(f"Cannot read {listed(files)} as unencrypted PEM: {error.strerror}.") from None
    return context
