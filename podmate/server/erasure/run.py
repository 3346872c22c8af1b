"""The steps of an erasure. Each can be repeated, and a mark in Mongo keeps everything else stopped until the last.

1. Mark it, and wait for the gateways to step aside.
2. Start new segments, so that no file on the broker's disk holds both an original and a copy. Append the copies.
3. Note where the copies start. From here on, the originals are not needed.
4. Delete the originals, the frames and the snapshots, and the private documents. Rebuild Mongo.
"""

import asyncio
import re
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import KafkaError

from connectors.files.home import write_private
from podmate.server import health
from podmate.server.backend import Backend, erase_command, eventually, refuse_while_erasing
from podmate.server.erasure import segments
from podmate.server.erasure.copying import COPIED, Copier, Target
from podmate.server.erasure.lease import lease
from podmate.server.shared_snapshots import MongoSnapshots
from podmate.terminal import warn
from projections.folds.records import Document
from projections.mongo.store import Database
from projections.rebuild.run import rebuild
from schemas.codec import encode
from schemas.errors import PodmateError
from schemas.events import MemberAdded
from schemas.log import Cursor, advance
from schemas.names import name_key
from schemas.text import listed
from schemas.topics import CURSORS, DELIVER_GROUP, EVENTS, FRAMES, INTERVENTIONS, UPDATES
from streams.stages.publish import published_up_to

STEP_ASIDE = ("gateway", "room")
UNFINISHED = "erasing"
"""A file with the command to run again, for `podmate doctor` to find while Mongo is stopped."""


async def erase(backend: Backend, pod: str, member: str | None, data: Path) -> int:
    """Returns how many messages were removed. `data` is the folder that has the snapshots."""
    async with lease(backend.access.db):
        return await _erase(backend, pod, member, data)


async def finish_any(backend: Backend, data: Path) -> None:
    """One that was cut short cannot be taken back, since some originals may be gone."""
    private = backend.access.db
    if await private.erasure.find_one():
        async with lease(private):
            if mark := await private.erasure.find_one():
                warn(f"Finishing `{erase_command(mark)}`, which was cut short.")
                await _erase(backend, mark["pod"], mark["member"], data)
    (data / UNFINISHED).unlink(missing_ok=True)


async def _erase(backend: Backend, pod: str, member: str | None, data: Path) -> int:
    kafka = backend.kafka
    private = backend.access.db
    partition = kafka.partition_of(pod)
    try:
        async with kafka.admin() as admin:
            mark = await private.erasure.find_one({"pod": pod, "member": member})
            mark = mark or await _begin(backend, admin, pod, member)
            write_private(data / UNFINISHED, erase_command(mark).encode())
            if not await eventually(lambda: _is_still(private), 3 * health.GONE_AFTER.total_seconds()):
                left = listed([*await health.running(private)])
                raise PodmateError(f"Still running: {left}. Stop that, and run this again.")
            if "starts" not in mark:
                mark |= await _copy(backend, admin, mark)
                await private.erasure.replace_one({"_id": mark["_id"]}, mark)
            await kafka.send(CURSORS, partition, "publish", mark["cursor"])
            await kafka.commit(DELIVER_GROUP, INTERVENTIONS, partition, mark["delivered"])
            await kafka.commit(DELIVER_GROUP, UPDATES, partition, dict(mark["starts"]).get(UPDATES, 0))
            for topic, start in (*mark["starts"], (FRAMES, await kafka.end(FRAMES, partition))):
                await admin.delete_records({TopicPartition(topic, partition): RecordsToDelete(start)})
    except KafkaError as error:
        fix = "see that this user may alter the topics' settings and delete records, and run it again"
        raise PodmateError(f"Kafka refused a step of the erasure ({error}): {fix}.") from error
    for pattern in (f"snapshots/{partition}-*", f"snapshots/*/{partition}-*"):
        for path in data.glob(pattern):
            path.unlink(missing_ok=True)
    await MongoSnapshots(private).clear(partition)
    await _forget(private, pod, member)
    await rebuild(backend.db, kafka)
    await private.erasure.delete_one({"_id": mark["_id"]})
    (data / UNFINISHED).unlink(missing_ok=True)
    return int(mark["removed"])


async def _copy(backend: Backend, admin: Any, mark: Document) -> Document:
    """Returns where the copies start, and where in them the publish and deliver stages go on."""
    kafka = backend.kafka
    pod = mark["pod"]
    member = mark["member"]
    partition = kafka.partition_of(pod)
    if "ends" not in mark:
        # A second attempt must not take the first one's copies for originals.
        mark["ends"] = [[topic, await kafka.end(topic, partition)] for topic in COPIED]
        await backend.access.db.erasure.replace_one({"_id": mark["_id"]}, mark)
    await segments.start_new(kafka, admin, partition, dict(mark["configs"]))
    devices = tuple(one["id"] for one in await backend.access.devices(pod) if one["member"] == member)
    copier = Copier(kafka, Target(pod, member, devices), dict(mark["ends"]))
    await copier.copy()
    await segments.alter(admin, dict(mark["configs"]), segments.AT_ONCE)
    delivered = await kafka.committed(DELIVER_GROUP, INTERVENTIONS)
    return {
        "starts": [[topic, moved.start] for topic, moved in copier.moved.items()],
        "cursor": encode(copier.cursor_for(await published_up_to(kafka, partition))),
        "delivered": copier.moved[INTERVENTIONS].place_of(delivered.get(partition, 0)),
        "removed": sum(moved.dropped for moved in copier.moved.values()),
    }


async def _begin(backend: Backend, admin: Any, pod: str, member: str | None) -> Document:
    private = backend.access.db
    await refuse_while_erasing(private)
    if not await _is_known(backend, pod, member):
        raise PodmateError(
            f"There is no {f'member called {member} in ' if member else ''}pod {pod}, so nothing was erased."
        )
    if (await health.running(private)).keys() - STEP_ASIDE:
        # One that was killed has left its last beat behind.
        since = datetime.now(UTC)
        await asyncio.sleep(2 * health.BEAT_SECONDS)
        if workers := sorted((await health.running(private, since)).keys() - STEP_ASIDE):
            raise PodmateError(f"Stop the workers first: {listed(workers, 10)} still running. Nothing was erased.")
    # Requests that change nothing show whether Kafka will allow the rest, before anything is stopped for it.
    configs = {topic: await segments.own_configs(admin, topic) for topic in COPIED}
    await segments.alter(admin, configs, {})
    partition = backend.kafka.partition_of(pod)
    await admin.delete_records({TopicPartition(topic, partition): RecordsToDelete(0) for topic in (*COPIED, FRAMES)})
    mark: Document = {"_id": "erasure", "pod": pod, "member": member, "configs": [*map(list, configs.items())]}
    await private.erasure.insert_one(mark)
    return mark


async def _is_still(private: Database) -> bool:
    return not await health.running(private)


async def _is_known(backend: Backend, pod: str, member: str | None) -> bool:
    """By the log, which Mongo may be behind, or by an invite that was never decided."""
    if await backend.access.db.invites.find_one({"pod": pod} | ({"member": member} if member else {})):
        return True
    cursor = Cursor()
    async with aclosing(backend.kafka.read(EVENTS, backend.kafka.partition_of(pod), 0)) as log:
        async for offset, value in log:
            cursor, record = advance(cursor, offset, value)
            if record and record.pod == pod and (not member or MemberAdded(member) in record.events):
                return True
    return False


async def _forget(private: Database, pod: str, member: str | None) -> None:
    """A private document has the pod in a field, or at the start of its id."""
    if member:
        names = "|".join(map(re.escape, (member, member.casefold(), name_key(member))))
        where: list[Document] = [{"pod": pod, field: member} for field in ("member", "by", "engineers")]
        where += [
            {"_id": {"$regex": f"^{re.escape(pod)}/({names})(/|$)"}},
            {"_id": {"$regex": f"^{re.escape(pod)}/"}, "by": member},
        ]
    else:
        where = [{"pod": pod}, {"_id": {"$regex": f"^{re.escape(pod)}/"}}]
        for name in ("keys", "bridges"):
            await private[name].delete_one({"_id": pod})
    for name in sorted({*await private.list_collection_names()} - {"erasure", "processes"}):
        await private[name].delete_many({"$or": where})
