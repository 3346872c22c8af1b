"""The whole product on one machine: Kafka, Mongo, the workers and the gateway."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import NoReturn

from connectors.home import write_private
from podmate import kafka_security, settings
from podmate.gateway import tls
from podmate.gateway.server import listen, public_url
from podmate.local import stores
from podmate.local.data_folder import exclusive
from podmate.local.supervisor import Child, Supervisor, identity
from podmate.service import STAGES
from podmate.settings import SELF, Process, Running, Servers
from podmate.terminal import warn
from schemas.codec import encode
from schemas.errors import PodmateError

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Stopped(BaseException):
    """Asked to stop. Not an error, and not to be caught as one."""


@contextmanager
def until_stopped() -> Iterator[None]:
    """Raises `Stopped` in the block at the first signal and ignores the rest, so that clean-up is never cut short."""

    def stop(number: int, frame: FrameType | None) -> NoReturn:
        for ending in _ENDINGS:
            signal.signal(ending, signal.SIG_IGN)
        raise Stopped

    for ending in _ENDINGS:
        # `nohup` has asked for SIGHUP to be ignored.
        if ending != signal.SIGHUP or signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, stop)
    with suppress(Stopped):
        yield


@contextmanager
def local_stack(data: Path, host: str, port: int, given_url: str | None) -> Iterator[tuple[Supervisor, Running]]:
    """Enters once everything is ready, and stops it all on the way out."""
    tls.operators(public_url(host, port, given_url))
    settings.partitions()
    kafka_security.from_environment()
    with exclusive(data, "stop it, or set PODMATE_DATA for another"):
        with listen(host, port) as probe:
            port = probe.getsockname()[1]
            servers, addresses = stores.prepare(data, *settings.external())
        url = public_url(host, port, given_url)

        def note(children: dict[str, Process]) -> None:
            write_private(
                data / "running.json", encode(Running(addresses, url, children | {"up": identity(os.getpid())}))
            )

        supervisor = Supervisor(data / "logs", note)
        try:
            warn(f"Starting on {data}")
            supervisor.start(servers)
            gateway = ["serve", f"--host={host}", f"--port={port}", f"--public-url={url}"]
            commands = {stage: ["worker", stage] for stage in STAGES} | {"gateway": gateway}
            supervisor.start([_own(name, command, data, addresses) for name, command in commands.items()])
            yield supervisor, Running(addresses, url, {})
        finally:
            supervisor.stop()
            (data / "running.json").unlink(missing_ok=True)


@contextmanager
def stores_alone(data: Path) -> Iterator[Servers]:
    """Kafka and Mongo on the data folder, with no worker or gateway. `podmate up` cannot start meanwhile."""
    if not (data / "kafka").exists() and not (data / "mongo").exists():
        raise PodmateError(f"{data} holds no Podmate data: set PODMATE_DATA, or PODMATE_KAFKA and PODMATE_MONGO.")
    with exclusive(data, "stop it first"):
        servers, addresses = stores.prepare(data, *settings.external())
        supervisor = Supervisor(data / "logs", lambda _: None)
        try:
            supervisor.start(servers)
            yield addresses
        finally:
            supervisor.stop()


def keep_running(supervisor: Supervisor | None) -> NoReturn:
    while True:
        if supervisor:
            supervisor.tend()
        time.sleep(0.2)


def _own(name: str, command: list[str], data: Path, addresses: Servers) -> Child:
    ready = data / "logs" / f"{name}.ready"
    ready.unlink(missing_ok=True)
    env = addresses.environment() | {"PODMATE_DATA": str(data), "PODMATE_READY_FILE": str(ready)}
    env |= {name: os.path.abspath(path) for name in tls.FILES if (path := os.environ.get(name))}
    return Child(name, [*SELF, *command], data, env, ready.exists)
