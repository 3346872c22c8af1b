"""The faults that strike one machine of several. Each returns once it has been healed.

A store's fault lasts until the deployment serves again without that machine, since that is what replicas are for.
"""

import asyncio
import signal
from contextlib import asynccontextmanager, suppress

from tests.faults import strikes
from tests.faults.cluster import Stuck, until
from tests.faults.replicated.brokers import REPLICAS

GATEWAY_SECONDS = 12
"""Longer than a gateway waits for either store."""
ALONE_WITHIN_SECONDS = 30


async def strike(cluster, fault, random, served):
    is_store = fault.target in cluster.stores
    if not is_store and fault.action in strikes.ACTIONS:
        await strikes.ACTIONS[fault.action](cluster, fault, random)
        return
    child = await cluster.victim(fault.target, random)
    await cluster.ready([child])
    is_worker = not is_store and fault.target != "gateway" and fault.action != "fill"
    moved = await strikes.handover(cluster, fault.target) if is_worker else None
    async with _OUTAGES[fault.action](cluster, child):
        if moved:
            await moved()
        elif is_store:
            await served(f"{fault.kind} of {child.name}")
        else:
            await asyncio.sleep(GATEWAY_SECONDS)
        await asyncio.sleep(fault.seconds)


@asynccontextmanager
async def _kill(cluster, child):
    cluster.hold_down(child)
    child.process.kill()
    await strikes.gone(child)
    yield
    cluster.bring_back(child)


@asynccontextmanager
async def _pause(cluster, child):
    process = child.process
    process.send_signal(signal.SIGSTOP)
    yield
    process.send_signal(signal.SIGCONT)


def _cutting(flows):
    @asynccontextmanager
    async def cut(cluster, child):
        peers = [cluster.machine_of(one) for one in cluster.named(child.name.partition("-")[0]) if one is not child]
        with cluster.machines.dropping(*flows(cluster.machine_of(child), peers)):
            yield

    return cut


@asynccontextmanager
async def _strand(cluster, child):
    """A leader loses its followers, is sent more records while it has the only copy, and then dies."""
    brokers, machine = cluster.stores["kafka"], cluster.machine_of(child)
    (number,) = (number for number, one in brokers.machines.items() if one == machine)

    async def is_alone():
        led = [one["isr"] for one in await brokers.partitions(machine) if one["leader"] == number]
        return led and 2 * led.count([number]) > len(led)

    with cluster.machines.dropping((None, machine, REPLICAS)):
        # On a busy machine it may lose the lead first.
        with suppress(Stuck):
            await until(is_alone, "a leader to be the only replica in step", ALONE_WITHIN_SECONDS)
        await asyncio.sleep(3)
        async with _kill(cluster, child):
            yield


@asynccontextmanager
async def _fill(cluster, child):
    """A store ends at its first write that finds no room, and is started again and again. A worker starts on it."""
    process = child.process

    async def has_ended():
        return process.poll() is not None

    with cluster.machine_of(child).disk_full():
        if child.name.partition("-")[0] not in cluster.stores:
            process.kill()
        await until(has_ended, f"{child.name} to find its disk full")
        yield


_OUTAGES = {
    "kill": _kill,
    "pause": _pause,
    "isolate": _cutting(lambda one, _: [(one, None), (None, one)]),
    "mute": _cutting(lambda one, _: [(one, None)]),
    "deafen": _cutting(lambda one, _: [(None, one)]),
    # Its clients still reach it, and it goes on for a while as if it led.
    "split": _cutting(lambda one, peers: [flow for peer in peers for flow in ((one, peer), (peer, one))]),
    "strand": _strand,
    "fill": _fill,
}
