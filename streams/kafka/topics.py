"""Creates the topics, with as many of their preferred settings as the broker allows."""

import asyncio
import logging
from typing import Any

from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import InvalidConfigurationError, PolicyViolationError, TopicAlreadyExistsError, for_code

from schemas.errors import PodmateError
from schemas.topics import CONFIGS, PREFERRED

AGAINST_POLICY = (PolicyViolationError.errno, InvalidConfigurationError.errno)

log = logging.getLogger("podmate")


async def ensure_topics(admin: Any, partitions: int) -> int:
    """Returns how many partitions they have."""
    while True:
        existing = [topic for topic in await admin.list_topics() if topic in CONFIGS]
        described = await admin.describe_topics(existing) if existing else []
        counts = {topic["topic"]: len(topic["partitions"]) for topic in described if topic["partitions"]}
        if len(set(counts.values())) > 1:
            raise PodmateError(f"Podmate's topics must all have the same number of partitions, but have {counts}.")
        partitions = next(iter(counts.values()), partitions)
        if len(counts) == len(CONFIGS):
            return partitions
        await _create(admin, [topic for topic in CONFIGS if topic not in counts], partitions)
        await asyncio.sleep(0.1)


async def setting(admin: Any, topic: str, name: str) -> int | None:
    """None if the broker will not say."""
    (response,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    return next((int(value) for key, value, *_ in response.resources[0][-1] if key == name and value), None)


def cause(code: int, reason: str | None) -> str:
    return f"{for_code(code).__name__}: {reason.rstrip('.')}" if reason else str(for_code(code).__name__)


async def _create(admin: Any, topics: list[str], partitions: int) -> None:
    copies = min(3, len((await admin.describe_cluster())["brokers"]))

    async def refusals(wanted: dict[str, dict[str, str]], only_ask: bool = False) -> dict[str, tuple[int, str]]:
        new = [NewTopic(name, partitions, copies, None, configs) for name, configs in wanted.items()]
        answers = (await admin.create_topics(new, validate_only=only_ask)).topic_errors
        fine = (0, TopicAlreadyExistsError.errno)
        return {name: (code, cause(code, next(iter(rest), None))) for name, code, *rest in answers if code not in fine}

    async def allowed(topic: str) -> dict[str, str]:
        """A refusal names its setting only in prose, so each is asked for on its own."""
        configs = CONFIGS[topic]
        for name, values in PREFERRED[topic].items():
            for value in values:
                if not (refused := await refusals({topic: configs | {name: value}}, only_ask=True)):
                    configs = configs | {name: value}
                    break
                log.warning("Kafka does not allow %s=%s for %s (%s).", name, value, topic, refused[topic][1])
        return configs

    best = {topic: CONFIGS[topic] | {name: first for name, (first, *_) in PREFERRED[topic].items()} for topic in topics}
    refused = await refusals(best)
    if refused and all(code in AGAINST_POLICY for code, _ in refused.values()):
        needed = {topic: CONFIGS[topic] for topic in refused}
        refused = await refusals(needed, only_ask=True)
        if not refused:
            refused = await refusals(dict(zip(needed, await asyncio.gather(*map(allowed, needed)), strict=True)))
    for topic, (_, why) in refused.items():
        settings = ", ".join(f"{name}={value}" for name, value in CONFIGS[topic].items())
        fix = f"allow it, or create it yourself with {partitions} partitions and {settings}"
        raise PodmateError(f"Kafka refused to create the topic {topic} ({why}): {fix}.")
