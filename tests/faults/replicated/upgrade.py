"""A rolling upgrade under load, from the released commit to this checkout."""

import asyncio
import io
import subprocess
import tarfile

from podmate.server.erasure import segments
from podmate.settings import SELF
from schemas.topics import CONFIGS
from tests.faults import strikes
from tests.faults.cluster import ROOT, Stuck

RELEASED = "7166e7072bb1d720e03a156312cbdddcab45e5c7"
NO_HISTORY = "needs the whole history: run `git fetch --unshallow`"
TOGETHER_SECONDS = 3
REPLICA_SETTINGS = {"min.insync.replicas": "2", "unclean.leader.election.enable": "false"}

_READERS = ("roll", "publish", "project", "match", "vision", "deliver")
ORDERS = {
    "documented": [_READERS, ("stop", "decide"), ("roll", "gateway"), ("roll", "decide")],
    "decide-last": [_READERS, ("roll", "gateway"), ("roll", "decide")],
    "decide-first": [("roll", "decide"), ("roll", "gateway"), _READERS],
}
"""The other two are there to show what goes wrong."""


def has_release():
    return subprocess.run(["git", "cat-file", "-e", RELEASED], cwd=ROOT, capture_output=True).returncode == 0


def released(folder):
    archived = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archived)) as archive:
        archive.extractall(folder, filter="data")
    return folder


async def upgrade(cluster, load, order, source, say):
    async def replace(step, target):
        """A process goes when the one before it is ready again, and the two releases have run side by side a little."""
        for child in cluster.named(target):
            cluster.hold_down(child)
            child.process.terminate()
            await strikes.gone(child)
            if step == "roll":
                child.env["PYTHONPATH"] = str(source)
                cluster.bring_back(child)
                await cluster.ready([child])
                await asyncio.sleep(TOGETHER_SECONDS)

    await asyncio.sleep(3 * TOGETHER_SECONDS)
    cluster.env["PYTHONPATH"] = str(source)
    # The released gateway gives that to the requests that it has under way when it stops.
    load.gateways.try_again_at.add(500)
    for step, *targets in ORDERS[order]:
        before = cluster.exits.copy()
        await asyncio.gather(*(replace(step, target) for target in targets))
        if "gateway" in targets:
            load.gateways.try_again_at.remove(500)
            load.has_plans = True
            await asyncio.sleep(3 * TOGETHER_SECONDS)
        exits = ", ".join(f"{count} of {name}" for name, count in (cluster.exits - before).items())
        say(f"upgrade: {step} {', '.join(targets)}" + f", with exits: {exits}" * bool(exits))
    # What the guide does with kafka-configs.sh, but without a JVM for each topic.
    async with load.kafka.admin() as admin:
        own = {topic: await segments.own_configs(admin, topic) for topic in CONFIGS}
        await segments.alter(admin, own, REPLICA_SETTINGS)
    if await strikes.run_command(cluster, *SELF, "rebuild"):
        raise Stuck("the rebuild after the upgrade failed: see commands.log")
    if lacking := await load.kafka.weaknesses():
        raise Stuck(f"doctor would still name topics after the upgrade: {lacking}")
    say("upgrade: topics altered, and rebuilt")
