"""What the server needs, and how a running one is doing."""

import asyncio
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from connectors.gateway.addresses import is_in_the_clear
from connectors.gateway.client import Client
from connectors.livekit.settings import configured
from podmate import logs, settings
from podmate.server.accounts.access import Gateway
from podmate.server.backend import connect, find_servers, refuse_while_erasing
from podmate.server.erasure.run import UNFINISHED
from podmate.server.gateway.limits import Limits
from podmate.server.gateway.routes.page import BUILT
from podmate.server.health import Health, read_health
from podmate.server.programs.find import JAVA, MAVEN, MONGOD, Program, version_of
from podmate.tools.doctor.finding import Finding
from schemas.errors import PodmateError
from schemas.text import counted, listed
from schemas.topics import STAGES
from streams.kafka import security
from streams.vision.readers import reader_from

LOW_DISK_BYTES = 2**30
HIGH_LAG = 1_000


def examine(is_expected: bool) -> Iterator[Finding]:
    """`is_expected`: there is no sign that this machine only joins someone else's server."""
    checks: list[Callable[[], object]] = [
        settings.external,
        settings.partitions,
        security.from_environment,
        logs.chosen,
        Limits,
        configured,
        lambda: reader_from(os.environ),
    ]
    if problems := [problem for check in checks if (problem := _problem(check))]:
        yield from (Finding("settings", "problem", problem) for problem in problems)
        return
    if not all(settings.external()) and (is_expected or settings.data_folder().exists()):
        yield from _this_machine()
    if absent := _problem(find_servers):
        yield from [Finding("server", "note", absent)] if is_expected else []
        return
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    try:
        yield from asyncio.run(_running())
    except PodmateError as error:
        yield Finding("server", "problem", str(error))


def _problem(check: Callable[[], object]) -> str | None:
    try:
        check()
    except PodmateError as error:
        return str(error)
    return None


def _this_machine() -> Iterator[Finding]:
    yield from map(_program, (JAVA, MAVEN, MONGOD))
    data = settings.data_folder()
    yield _disk(data)
    if (data / UNFINISHED).exists():
        command = (data / UNFINISHED).read_text("utf-8")
        yield Finding("data", "problem", f"An erasure has not finished: if it was cut short, run `{command}` again.")
    if not (BUILT / "index.html").exists():
        yield Finding("page", "problem", "The page has not been built: run `make setup`.")


def _program(program: Program) -> Finding:
    path = shutil.which(program.name)
    if path and version_of(program, Path(path)) >= program.oldest:
        return Finding(program.name, "ok", path)
    cached = settings.cache_folder() / "+".join(program.packages).replace("==", "-")
    if (cached / ".complete").exists():
        return Finding(program.name, "ok", str(cached))
    return Finding(program.name, "note", "None is on PATH that is new enough, so `podmate up` will download one.")


def _disk(data: Path) -> Finding:
    nearest = next(folder for folder in (data, *data.parents) if folder.exists())
    free = shutil.disk_usage(nearest).free
    if nearest.is_dir() and os.access(nearest, os.W_OK) and free >= LOW_DISK_BYTES:
        return Finding("data", "ok", f"{data}, with {free / 2**30:,.0f} GB free")
    return Finding(
        "data", "problem", f"{nearest} cannot be written or has under 1 GB free: set PODMATE_DATA elsewhere."
    )


async def _running() -> list[Finding]:
    async with connect(find_servers()) as backend:
        await refuse_while_erasing(backend.access.db)
        health = await read_health(backend)
        gateway = await backend.access.gateway()
        stores = f"{backend.kafka.brokers}, {counted(backend.kafka.partitions, 'partition')}"
        lacking = await backend.kafka.weaknesses()
    found = [Finding("Kafka and MongoDB", "ok", stores), *(_stage(stage, health) for stage in STAGES)]
    for need, topics in lacking.items():
        found.append(
            Finding(
                "topics",
                "problem",
                f"One broker could take records with it: give {listed(topics, len(topics))} {need}.",
            )
        )
    if health.rejections:
        found.append(Finding("rejections", "note", f"{health.rejections:,} so far: `podmate.rejected` has the causes."))
    if configured() and not health.running["room"]:
        found.append(Finding("room", "note", "LiveKit is set up, but no bridge runs: start `podmate room --all`."))
    found.append(_gateway(gateway, health.running["gateway"]))
    if gateway and gateway.url.startswith("https:"):
        found.append(Finding("TLS", "ok", f"A device that joined before this certificate runs: {gateway.trust_line}"))
    return found


def _stage(stage: str, health: Health) -> Finding:
    lag = health.lag.get(stage, 0)
    state = f"{health.running[stage]} running, {counted(lag, 'message')} behind"
    if not health.running[stage]:
        return Finding(stage, "problem", f"{state}: see its log, or start `podmate worker {stage}`.")
    if lag > HIGH_LAG:
        return Finding(stage, "problem", f"{state}: if that does not fall, see its log, or add a worker.")
    return Finding(stage, "ok", state)


def _gateway(gateway: Gateway | None, running: int) -> Finding:
    if not (gateway and running):
        return Finding("gateway", "problem", "None is running: see its log, or start `podmate serve`.")
    if problem := _problem(Client(gateway.url, None, gateway.certificate).health):
        fix = "Invites name that address, so check --public-url, and that FORWARDED_ALLOW_IPS names any proxy."
        return Finding("gateway", "problem", f"{problem} {fix}")
    if is_in_the_clear(gateway.url):
        return Finding("gateway", "note", f"{gateway.url} is plain HTTP: give --public-url as https to get TLS.")
    return Finding("gateway", "ok", gateway.url)
