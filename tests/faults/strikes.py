"""The faults that strike processes. Each returns once it has been healed."""

import asyncio
import os
import signal
import sys
from pathlib import Path

from tests.faults.cluster import Stuck, until


async def kill(cluster, fault, random):
    child = await cluster.victim(fault.target, random)
    await cluster.ready([child])
    cluster.hold_down(child)
    child.process.kill()
    await asyncio.sleep(fault.seconds)
    await gone(child)
    cluster.bring_back(child)


async def pause(cluster, fault, random):
    """It wakes only when the others have all the partitions, and have had time to go on."""
    moved = await handover(cluster, fault.target)
    process = random.choice(cluster.named(fault.target)).process
    process.send_signal(signal.SIGSTOP)
    await moved()
    await asyncio.sleep(1 + fault.seconds)
    process.send_signal(signal.SIGCONT)


async def handover(cluster, stage):
    """Waits until the stage's workers share the partitions. What it returns waits until Kafka says that one is out."""
    workers = cluster.named(stage)

    async def sharing():
        owners = await cluster.owners(stage)
        return len(owners) == len(workers) and all(one.process.poll() is None for one in workers) and owners

    async def moved():
        # A silent member cannot take part in a rebalance, so it is in no group that has formed since.
        owners = await cluster.owners(stage)
        return owners and owners != before and len(owners) < len(workers)

    before = await until(sharing, f"the {stage} workers to share the partitions")
    return lambda: until(moved, f"a silent {stage} worker's partitions to move")


async def add(cluster, fault, random):
    cluster.add_worker(fault.target)


async def remove(cluster, fault, random):
    await retire(cluster, random.choice(cluster.named(fault.target)))


async def retire(cluster, child):
    cluster.hold_down(child)
    child.process.terminate()
    await gone(child)
    cluster.children.remove(child)


async def interrupt(cluster, fault, random):
    script = Path(__file__).with_name("doomed_rebuild.py")
    writes = random.choice((1, 3, 6, 12, 50, 150))
    # One that finishes first is no fault, so the next gets a shorter fuse.
    while (code := await run_command(cluster, sys.executable, "-P", script, str(writes))) == 0:
        writes = max(writes // 4, 1)
    # With 2 it has given up by itself, since another fault took Kafka or Mongo away.
    if code not in (-signal.SIGKILL, 2):
        raise Stuck(f"a rebuild that was to be interrupted ended with code {code}")


async def run_command(cluster, *command):
    with (cluster.data / "logs" / "commands.log").open("ab") as log:
        options = {"cwd": cluster.data, "env": os.environ | cluster.env, "stdout": log, "stderr": log}
        process = await asyncio.create_subprocess_exec(*command, **options)
    try:
        return await process.wait()
    finally:
        if process.returncode is None:
            process.kill()


async def gone(child):
    async def look():
        return child.process.poll() is not None

    await until(look, f"{child.name} to exit")


ACTIONS = {"kill": kill, "pause": pause, "add": add, "remove": remove, "interrupt": interrupt}
