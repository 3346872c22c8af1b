"""Where things are, from the environment."""

import os
import re
import sys
from pathlib import Path

import platformdirs
from msgspec import Struct

from schemas import environment
from schemas.codec import decode
from schemas.errors import PodmateError, Undecodable

DEFAULT_PORT = 8740

# -P: a checkout in the current folder may have its own package called `schemas` or `streams`.
SELF = (sys.executable, "-P", "-m", "podmate")

VSIX = Path(__file__).with_name("podmate.vsix")
"""The VS Code extension, which is built with the wheel."""


class Servers(Struct, frozen=True):
    """`kafka_login` is the user and password for the Kafka of `podmate up`. Another's are in the environment."""

    kafka: str
    mongo: str
    kafka_login: tuple[str, str] | None = None

    def __repr__(self) -> str:
        return f"Servers({self.kafka}, passwords hidden)"

    def environment(self) -> dict[str, str]:
        """For a child process. Unlike its arguments, no other account can read this."""
        found = {environment.KAFKA.name: self.kafka, environment.MONGO.name: self.mongo}
        if self.kafka_login:
            found[environment.KAFKA_SASL.name] = "PLAIN"
            found[environment.KAFKA_USERNAME.name], found[environment.KAFKA_PASSWORD.name] = self.kafka_login
        return found


class Process(Struct, frozen=True):
    """The start time tells a process from a later one with the same id."""

    pid: int
    started: float


class Running(Struct, frozen=True):
    """What `podmate up` leaves in the data folder while it runs."""

    servers: Servers
    url: str
    processes: dict[str, Process]


def _folder(setting: environment.Setting, default: Path) -> Path:
    return Path(setting.read(os.environ) or default).expanduser().resolve()


def data_folder() -> Path:
    return _folder(environment.DATA, platformdirs.user_data_path("podmate", appauthor=False) / "server")


def cache_folder() -> Path:
    return _folder(environment.CACHE, platformdirs.user_cache_path("podmate", appauthor=False))


def home_folder() -> Path:
    return _folder(environment.HOME, platformdirs.user_config_path("podmate", appauthor=False))


def partitions() -> int:
    value = environment.PARTITIONS.read(os.environ)
    if not value.isdecimal() or not 1 <= int(value) <= 1000:
        raise PodmateError(f"PODMATE_PARTITIONS must be a number from 1 to 1000, not {value!r}.")
    return int(value)


def external() -> tuple[str | None, str | None]:
    """The addresses of a Kafka and a MongoDB that someone else runs."""
    kafka = environment.KAFKA.read(os.environ) or None
    if kafka and not all(re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", one) for one in kafka.split(",")):
        raise PodmateError("PODMATE_KAFKA is not a Kafka address: write it as host:port, or several with commas.")
    return kafka, environment.MONGO.read(os.environ) or None


def running(data: Path) -> Running | None:
    try:
        return decode((data / "running.json").read_bytes(), Running)
    except (FileNotFoundError, NotADirectoryError, Undecodable):
        return None
