"""Gets the originals off the broker's disk: the copies start new segment files, and old files are deleted at once."""

import asyncio
from typing import Any

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import for_code

from podmate.terminal import warn
from schemas.topics import INTERVENTIONS, UPDATES, Message
from streams.kafka.client import Kafka
from streams.kafka.topics import AGAINST_POLICY, cause

AT_ONCE = {"file.delete.delay.ms": "0"}

_SET_FOR_THE_TOPIC = 1


async def own_configs(admin: Any, topic: str) -> list[list[str]]:
    """Those set for the topic itself. Kafka's older way to alter one replaces them all."""
    (response,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    code, reason, *_, entries = response.resources[0]
    if code:
        raise for_code(code)(reason)
    return [[name, value] for name, value, _, source, *_ in entries if source == _SET_FOR_THE_TOPIC]


async def alter(admin: Any, configs: dict[str, Any], extra: dict[str, str]) -> str | None:
    """Returns the reason if the broker's policy forbids these values, which no user's rights can change."""
    changed = [ConfigResource(ConfigResourceType.TOPIC, topic, dict(own) | extra) for topic, own in configs.items()]
    forbidden = None
    for response in await admin.alter_configs(changed):
        for code, reason, *_ in response.resources:
            if code in AGAINST_POLICY:
                forbidden = cause(code, reason)
            elif code:
                raise for_code(code)(reason)
    return forbidden


async def start_new(kafka: Kafka, admin: Any, partition: int, configs: dict[str, Any]) -> None:
    """A message with a later time starts one. Subscribers must get no empty one, so there the first copy does."""
    if forbidden := await alter(admin, configs, AT_ONCE | {"segment.ms": "1"}):
        outcome = "What is erased can no longer be read, but stays on the broker's disk until it replaces those files."
        warn(f"Kafka will not start new files ({forbidden}). {outcome}")
        return
    # A broker hears of it a moment after the controller has answered.
    await asyncio.sleep(1)
    ours = {topic: own for topic, own in configs.items() if topic not in (INTERVENTIONS, UPDATES)}
    for topic in ours:
        await kafka.send_all(topic, partition, [Message(None, b"")])
    await alter(admin, ours, AT_ONCE)
