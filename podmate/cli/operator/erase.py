"""`podmate erase`."""

import asyncio
import logging
import sys
import time
from contextlib import ExitStack

import click

from podmate import settings
from podmate.cli.arguments.names import member_name, pod_argument
from podmate.server.backend import connect
from podmate.server.erasure import run
from podmate.server.erasure.copying import COPIED
from podmate.server.local.stack import stores_alone
from podmate.server.membership import known_as
from podmate.terminal import say, warn
from schemas.errors import PodmateError
from schemas.text import counted

SWEEP_SECONDS = 45


@click.command()
@pod_argument
@click.argument("member", required=False, callback=member_name)
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(pod: str, member: str | None, yes: bool) -> None:
    """Remove POD, or only its MEMBER, from every topic, snapshot and collection, for good. Stop the workers first."""
    what = f"{member} from {pod}" if member else f"the pod {pod}"
    data = settings.data_folder()
    if not yes and sys.stdin.isatty():
        click.confirm(f"Erase {what}? This cannot be undone", abort=True, err=True)
    if sys.stderr.isatty():
        warn("Erasing. This takes half a minute or more.")
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    kafka, mongo = settings.external()

    async def job(servers: settings.Servers) -> tuple[int, int]:
        async with connect(servers) as backend:
            name = member and await known_as(backend, pod, member)
            return await run.erase(backend, pod, name, data), backend.kafka.partition_of(pod)

    with ExitStack() as stack:
        servers = settings.Servers(kafka, mongo) if kafka and mongo else stack.enter_context(stores_alone(data))
        originals = [] if kafka else [path for path in data.glob("kafka/log/podmate.*/*.log") if path.stat().st_size]
        removed, partition = asyncio.run(job(servers))
        # Our own broker must run until it has swept the old segments off the disk.
        folders = {f"{topic}-{partition}" for topic in COPIED}
        left = [path for path in originals if path.parent.name in folders]
        deadline = time.monotonic() + SWEEP_SECONDS
        while left := [path for path in left if any(path.parent.glob(f"{path.name}*"))]:
            if time.monotonic() > deadline:
                raise PodmateError(f"Erased {what}, but Kafka has yet to delete {left[0]}: it will when it next runs.")
            time.sleep(0.2)
    say(f"Erased {what}, with {counted(removed, 'message')}. Backups, recordings and replays of it are not touched.")
