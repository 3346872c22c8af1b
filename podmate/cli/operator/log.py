"""Commands that work from the log: export, replay and rebuild."""

import asyncio
import secrets
import shutil
import tempfile
from pathlib import Path
from typing import IO

import click

from connectors.desktop.notifications import open_page
from connectors.gateway.addresses import split_invite
from podmate.cli.arguments.names import a_number, pod_argument, pod_name
from podmate.laptop.page_link import browsable
from podmate.server import recording, shared_rebuild
from podmate.server import replay as replaying
from podmate.server.accounts.invites import INVITE_LASTS, REPLAY_SEATS
from podmate.server.backend import Backend, run
from podmate.terminal import json_option, print_card, print_json, say, warn
from projections.queries import pods
from schemas.domain.collisions import Intervention
from schemas.errors import PodmateError
from schemas.text import counted, listed, printable_json

BROWSER_SECONDS = 3
VIEWER = "viewer"


@click.command()
@pod_argument
def export(pod: str) -> None:
    """Print POD's recording, for `podmate replay`. It holds names, paths and line numbers, but no source or tokens."""

    async def job(backend: Backend) -> None:
        async for line in recording.export(backend.kafka, pod):
            click.echo(printable_json(line))

    run(job)


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--pod", callback=pod_name, help="The new pod's name. By default, one is made from the recording's.")
@click.option(
    "--speed", default=1.0, type=click.FloatRange(0), callback=a_number, help="Times faster; 0 is no waiting."
)
@click.option(
    "--max-gap", default=10.0, type=click.FloatRange(0), callback=a_number, help="The longest wait, in seconds."
)
@click.option("--open", "in_browser", is_flag=True, help="Open the pod's page first, to watch it play.")
@json_option
def replay(file: IO[bytes], pod: str | None, speed: float, max_gap: float, in_browser: bool, as_json: bool) -> None:
    """Play a recording into a new pod, and print its interventions as they come out of Kafka. FILE may be -."""

    def show(intervention: Intervention) -> None:
        if as_json:
            print_json(intervention)
        else:
            print_card(intervention, answerable=False)

    # It is read twice, first to check it, and may be a pipe.
    with tempfile.NamedTemporaryFile(prefix="podmate-") as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        recorded = recording.Recording(Path(copy.name), str(file.name))
        name = pod or f"{recorded.pod[:48]}-replay-{secrets.token_hex(2)}"

        async def job(backend: Backend) -> int:
            if await pods.pod(backend.db, name):
                raise replaying.taken(name)

            async def created() -> None:
                warn(f"Playing {counted(recorded.records, 'record')} into the pod {name}")
                if await backend.access.gateway():
                    url = await backend.access.invite(name, VIEWER, seats=REPLAY_SEATS)
                    warn(f"Watch it at {url}")
                    warn(f"Anyone with that link can watch, and change nothing. It works for {INVITE_LASTS.days} days.")
                    if split_invite(url).pin:
                        warn("`podmate page URL` opens that with no certificate warning.")
                    if in_browser and open_page(browsable(url)):
                        await asyncio.sleep(BROWSER_SECONDS)

            return await replaying.replay(backend, recorded, name, replaying.Timing(speed, max_gap), created, show)

        count = run(job)
    warn(f"Done: {counted(count, 'intervention')} in {name}.")


@click.command()
@click.option(
    "--processes", type=click.IntRange(1), help="How many to use. By default, a long log gets one a core, up to eight."
)
@click.option("--join", is_flag=True, help="Share the work of a rebuild that has begun, here or on another machine.")
def rebuild(processes: int | None, join: bool) -> None:
    """Rebuild MongoDB from the log. The server can keep running."""
    done = run(lambda backend: shared_rebuild.take_part(backend, processes, join))
    documents = counted(done.documents, "document")
    records = counted(done.records, "record")
    say(f"Rebuilt {documents} from {records}; {done.repaired:,} differed.")
    if done.failed:
        where = "above, or on another machine that took part"
        raise PodmateError(f"Records of {listed(done.failed)} could not be projected: see the error {where}.")
