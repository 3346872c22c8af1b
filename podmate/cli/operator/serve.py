"""Commands that run servers. Each imports its own parts, since they stay in memory for as long as it runs."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import click

from connectors.gateway.addresses import is_in_the_clear
from podmate.server.gateway import address
from podmate.server.local import stack, stores
from podmate.server.local.apart import apart
from podmate.server.local.stopping import until_stopped
from podmate.settings import DEFAULT_PORT, data_folder
from podmate.terminal import say, warn
from schemas.environment import TLS_CERT_FILE
from schemas.topics import STAGES

F = TypeVar("F", bound=Callable[..., object])


def _listening(command: F) -> F:
    port_type = click.IntRange(0, 65_535)
    for option in (
        click.option(
            "--public-url", help="The address that teammates reach the gateway at. With https, it serves TLS."
        ),
        click.option("--host", default="127.0.0.1", help="Where to listen. Any but loopback needs --public-url."),
        click.option("--port", default=DEFAULT_PORT, type=port_type, help="The gateway's port; 0 takes a free one."),
    ):
        command = option(command)
    return command


@click.command()
@_listening
def up(port: int, host: str, public_url: str | None) -> None:
    """Run Kafka, MongoDB, the workers and the gateway until Ctrl-C. The data is kept in PODMATE_DATA."""
    with until_stopped(), stack.local_stack(data_folder(), host, port, public_url) as (supervisor, running):
        stores.print_addresses(data_folder(), running.servers)
        _print_transport(running.url)
        say("Next     podmate invite POD MEMBER")
        say(f"ready {running.url}", bold=True)
        stack.keep_running(supervisor)


def _print_transport(url: str) -> None:
    if is_in_the_clear(url):
        warn(f"{url} is plain HTTP, so tokens cross the network in the clear: give --public-url as https to get TLS.")
    elif url.startswith("http:") and TLS_CERT_FILE.read(os.environ):
        warn(f"{TLS_CERT_FILE} is not used, since {url} is plain HTTP: give --public-url as https to get TLS.")
    elif url.startswith("https:") and (line := apart(_trust_line)):
        say(f"TLS      {line}  # only for devices that joined before this certificate")


def _trust_line() -> str | None:
    from podmate.server.backend import run

    gateway = run(lambda backend: backend.access.gateway())
    return gateway.trust_line if gateway else None


@click.command()
@click.argument("stages", nargs=-1, required=True, type=click.Choice(STAGES))
def worker(stages: tuple[str, ...]) -> None:
    """Run these stages against PODMATE_KAFKA and PODMATE_MONGO. Several workers of one stage share its partitions."""
    from podmate.server import service

    stages = tuple(dict.fromkeys(stages))
    service.run_service(partial(service.work, stages), *stages)


@click.command()
@_listening
def serve(port: int, host: str, public_url: str | None) -> None:
    """Run the gateway against PODMATE_KAFKA and PODMATE_MONGO."""
    from podmate.server import service
    from podmate.server.gateway import server, tls

    tls.operators(address.public_url(host, port, public_url))
    with address.listen(host, port) as listener:
        url = address.public_url(host, listener.getsockname()[1], public_url)
        service.run_service(lambda backend, on_ready: server.serve(backend, listener, url, on_ready), "gateway")
