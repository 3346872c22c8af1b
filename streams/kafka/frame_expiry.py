"""Deletes old frames where the broker would not: it drops whole segments, and a managed one has long segments."""

import asyncio
import logging
from collections import deque

from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import KafkaError

from schemas.topics import FRAME_SECONDS, FRAME_SEGMENT_SECONDS, FRAMES
from streams.kafka.client import Kafka, KafkaUnavailable
from streams.kafka.topics import setting

log = logging.getLogger("podmate")


async def expire_frames(kafka: Kafka) -> None:
    """Runs until cancelled."""
    async with kafka.admin() as admin:
        segment_ms = await setting(admin, FRAMES, "segment.ms")
    if segment_ms and segment_ms <= 1000 * FRAME_SEGMENT_SECONDS:
        await asyncio.Event().wait()
    ends = deque[list[int]](maxlen=FRAME_SECONDS // FRAME_SEGMENT_SECONDS + 1)
    deleted = [0] * kafka.partitions
    while True:
        try:
            ends.append(await kafka.ends(FRAMES))
            if len(ends) == ends.maxlen and ends[0] != deleted:
                old = {TopicPartition(FRAMES, number): RecordsToDelete(end) for number, end in enumerate(ends[0])}
                async with kafka.admin() as admin:
                    await admin.delete_records(old)
                deleted = ends[0]
        except (KafkaError, KafkaUnavailable) as error:
            log.warning("Old frames were not deleted (%s): see that this user may delete records in %s", error, FRAMES)
        await asyncio.sleep(FRAME_SEGMENT_SECONDS)
