"""A service's log: one JSON object a line, or plain lines at a terminal."""

import json
import logging
import os
import sys
from datetime import UTC, datetime

from connectors.gateway.addresses import is_loopback
from schemas import environment
from schemas.errors import PodmateError
from schemas.text import printable

LEVELS = ("debug", "info", "warning", "error")


class _Sparingly(logging.Filter):
    """While Kafka is away, its client logs the same few lines ten times a second."""

    def __init__(self) -> None:
        super().__init__()
        self.last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        origin = record.pathname, record.lineno
        if record.name.startswith("aiokafka") and record.created - self.last.get(origin, 0) < 30:
            return False
        self.last[origin] = record.created
        return True


class _Json(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self.service = service

    def format(self, record: logging.LogRecord) -> str:
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = {"at": at, "level": record.levelname.lower(), "service": self.service, "logger": record.name}
        fields["message"] = record.getMessage()
        if record.exc_info:
            fields["error"] = self.formatException(record.exc_info)
        return json.dumps(fields)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().format(record).split("\n")))


def chosen() -> tuple[str, str]:
    """The format and the level, from the environment."""
    shape = environment.LOG_FORMAT.read(os.environ) or ("text" if sys.stderr.isatty() else "json")
    level = environment.LOG_LEVEL.read(os.environ).lower()
    if shape not in ("json", "text") or level not in LEVELS:
        raise PodmateError(
            f"PODMATE_LOG_FORMAT must be json or text, and PODMATE_LOG_LEVEL one of {', '.join(LEVELS)}."
        )
    return shape, level


def start(service: str) -> None:
    """The level is for our own lines. A library's below `warning` can hold what members sent."""
    shape, level = chosen()
    handler = logging.StreamHandler()
    handler.addFilter(_Sparingly())
    handler.setFormatter(
        _Json(service) if shape == "json" else _Plain("%(asctime)s %(levelname)s %(name)s: %(message)s")
    )
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    brokers = environment.KAFKA.read(os.environ) or "localhost"
    if all(is_loopback(one.strip().rsplit(":", 1)[0].strip("[]")) for one in brokers.split(",")):
        # It warns of this at every connection, though the password never leaves the machine.
        logging.getLogger("aiokafka.conn").addFilter(lambda record: "in the clear" not in record.getMessage())
    logging.getLogger("podmate").setLevel(level.upper())
