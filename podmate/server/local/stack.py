"""The whole product on one machine: Kafka, Mongo, the workers and the gateway."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from connectors.files import free_space
from connectors.files.home import write_private
from podmate import settings
from podmate.server.gateway.address import listen, public_url
from podmate.server.local import stores
from podmate.server.local.apart import apart
from podmate.server.local.data_folder import exclusive
from podmate.server.local.supervisor import Child, Supervisor
from podmate.server.processes import identity
from podmate.settings import SELF, Process, Running, Servers
from podmate.terminal import warn
from schemas import environment
from schemas.codec import encode
from schemas.errors import PodmateError

WORKERS = (("decide", "publish"), ("project", "deliver"), ("match", "vision"))
"""Each stage that can be busy has a process, and shares it with one that mostly waits."""


@contextmanager
def local_stack(data: Path, host: str, port: int, given_url: str | None) -> Iterator[tuple[Supervisor, Running]]:
    """Enters once everything is ready, and stops it all on the way out."""
    apart(lambda: _check_settings(public_url(host, port, given_url)))
    with exclusive(data, "stop it, or set PODMATE_DATA for another"):
        with listen(host, port) as probe:
            port = probe.getsockname()[1]
            servers, addresses = stores.prepare(data, *settings.external())
        url = public_url(host, port, given_url)

        def note(children: dict[str, Process]) -> None:
            _note(data, Running(addresses, url, children | {"up": identity(os.getpid())}))

        supervisor = Supervisor(data / "logs", note)
        try:
            warn(f"Starting on {data}")
            supervisor.start(servers)
            apart(lambda: _prepare_for_workers(addresses, data))
            gateway = ["serve", f"--host={host}", f"--port={port}", f"--public-url={url}"]
            commands = {stages[0]: ["worker", *stages] for stages in WORKERS} | {"gateway": gateway}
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
        # Noted as an `up` that has died: no command takes it for a server, and the next run clears it away.
        dead = {"up": Process(0, 0)}
        supervisor = Supervisor(data / "logs", lambda children: _note(data, Running(addresses, "", children | dead)))
        try:
            supervisor.start(servers)
            yield addresses
        finally:
            supervisor.stop()
            (data / "running.json").unlink(missing_ok=True)


def keep_running(supervisor: Supervisor | None) -> NoReturn:
    while True:
        if supervisor:
            _outlast_a_full_disk(supervisor)
            supervisor.tend()
        time.sleep(0.2)


def _outlast_a_full_disk(supervisor: Supervisor) -> None:
    """Left to run, Kafka and MongoDB would crash in a loop. The gateway stays, to answer 503."""
    data = supervisor.logs.parent
    (own_stores, *_) = supervisor.groups
    if own_stores and free_space.has_less_than(free_space.FULL_BYTES, data):
        until = f"until {free_space.ROOM_BYTES >> 20} MB are free"
        warn(f"The disk of {data} is full. Nothing is lost: the server waits, and answers 503, {until}.")
        supervisor.suspend(but="gateway")
        while free_space.has_less_than(free_space.ROOM_BYTES, data):
            time.sleep(0.5)
        warn(f"The disk of {data} has room again, so the server is starting.")


def _check_settings(url: str) -> None:
    from podmate.server.gateway import tls
    from streams.kafka import security

    tls.operators(url)
    settings.partitions()
    security.from_environment()


def _prepare_for_workers(addresses: Servers, data: Path) -> None:
    """Connecting creates the topics, so a refusal is shown here and not in a worker's log."""
    import asyncio

    from podmate.server.backend import connect
    from podmate.server.erasure.run import finish_any

    async def prepare() -> None:
        async with connect(addresses) as backend:
            await finish_any(backend, data)

    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    asyncio.run(prepare())


def _note(data: Path, running: Running) -> None:
    write_private(data / "running.json", encode(running))


def _own(name: str, command: list[str], data: Path, addresses: Servers) -> Child:
    ready = data / "logs" / f"{name}.ready"
    ready.unlink(missing_ok=True)
    env = addresses.environment() | {environment.DATA.name: str(data), environment.READY_FILE.name: str(ready)}
    files = environment.TLS_CERT_FILE, environment.TLS_KEY_FILE
    env |= {setting.name: os.path.abspath(path) for setting in files if (path := setting.read(os.environ))}
    return Child(name, [*SELF, *command], data, env, ready.exists)
