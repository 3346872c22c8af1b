"""Commands that run servers."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import click

from connectors.gateway.addresses import is_in_the_clear
from podmate.server import service
from podmate.server.backend import run
from podmate.server.gateway import server, tls
from podmate.server.local import stack, stores
from podmate.server.local.stopping import until_stopped
from podmate.settings import DEFAULT_PORT, data_folder
from podmate.terminal import say, warn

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
    elif url.startswith("http:") and tls.CERT_FILE.read(os.environ):
        warn(f"{tls.CERT_FILE} is not used, since {url} is plain HTTP: give --public-url as https to get TLS.")
    elif url.startswith("https:") and (gateway := run(lambda backend: backend.access.gateway())):
        say(f"TLS      {gateway.trust_line}  # only for devices that joined before this certificate")


@click.command()
@click.argument("stage", type=click.Choice(service.STAGES))
def worker(stage: str) -> None:
    """Run one stage against PODMATE_KAFKA and PODMATE_MONGO. Several of one stage share its partitions."""
    service.run_service(partial(service.work, stage), stage)


@click.command()
@_listening
def serve(port: int, host: str, public_url: str | None) -> None:
    """Run the gateway against PODMATE_KAFKA and PODMATE_MONGO."""
    tls.operators(server.public_url(host, port, public_url))
    with server.listen(host, port) as listener:
        url = server.public_url(host, listener.getsockname()[1], public_url)
        service.run_service(lambda backend, on_ready: server.serve(backend, listener, url, on_ready), "gateway")
