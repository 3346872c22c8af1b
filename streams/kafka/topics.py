"""Creates the topics, with as many of their preferred settings as the broker allows."""

import asyncio
import logging
from collections import defaultdict
from typing import Any

from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    InvalidConfigurationError,
    InvalidReplicationFactorError,
    PolicyViolationError,
    TopicAlreadyExistsError,
    for_code,
)

from schemas.errors import PodmateError
from schemas.topics import CONFIGS, PREFERRED, REPLICAS, REPLICATED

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
    value = (await _settings(admin, ConfigResourceType.TOPIC, topic)).get(name)
    return int(value) if value else None


async def weaknesses(admin: Any) -> dict[str, list[str]]:
    """The topics that could lose records with one broker, by what they lack. Podmate changes no existing topic."""
    copies = await _copies(admin)
    lacking = defaultdict(list)
    for topic in await admin.describe_topics([*CONFIGS]) if copies > 1 else ():
        name = topic["topic"]
        has = min((len(partition["replicas"]) for partition in topic["partitions"]), default=copies)
        if has < copies:
            lacking[f"{copies} replicas"].append(name)
        settings = await _settings(admin, ConfigResourceType.TOPIC, name)
        for key, (wanted,) in _for_copies(has).items():
            value = settings.get(key, wanted)
            if value != wanted and not (wanted.isdecimal() and int(value) > int(wanted)):
                lacking[f"{key}={wanted}"].append(name)
    return dict(lacking)


def cause(code: int, reason: str | None) -> str:
    return f"{for_code(code).__name__}: {reason.rstrip('.')}" if reason else str(for_code(code).__name__)


async def _settings(admin: Any, kind: ConfigResourceType, name: str) -> dict[str, str]:
    """Empty if the broker will not say."""
    (response,) = await admin.describe_configs([ConfigResource(kind, name)])
    return {key: value for key, value, *_ in response.resources[0][-1] if value}


async def _copies(admin: Any) -> int:
    """A broker that is away just now is not listed, so the number that Kafka wants for its own topic counts too."""
    brokers = (await admin.describe_cluster())["brokers"]
    if len(brokers) >= REPLICAS:
        return REPLICAS
    settings = await _settings(admin, ConfigResourceType.BROKER, str(brokers[0]["node_id"]))
    return min(REPLICAS, max(len(brokers), int(settings.get("offsets.topic.replication.factor", 1))))


def _for_copies(copies: int) -> dict[str, tuple[str, ...]]:
    """Two copies that must both be in step would stop whenever either broker does."""
    needs = {"min.insync.replicas": REPLICAS, "unclean.leader.election.enable": 2}
    return {name: values for name, values in REPLICATED.items() if copies >= needs[name]}


async def _create(admin: Any, topics: list[str], partitions: int) -> None:
    copies = await _copies(admin)
    preferred = {topic: PREFERRED[topic] | _for_copies(copies) for topic in topics}

    async def refusals(wanted: dict[str, dict[str, str]], only_ask: bool = False) -> dict[str, tuple[int, str]]:
        new = [NewTopic(name, partitions, copies, None, configs) for name, configs in wanted.items()]
        answers = (await admin.create_topics(new, validate_only=only_ask)).topic_errors
        fine = (0, TopicAlreadyExistsError.errno)
        return {name: (code, cause(code, next(iter(rest), None))) for name, code, *rest in answers if code not in fine}

    async def allowed(topic: str) -> dict[str, str]:
        """A refusal names its setting only in prose, so each is asked for on its own."""
        configs = CONFIGS[topic]
        for name, values in preferred[topic].items():
            for value in values:
                if not (refused := await refusals({topic: configs | {name: value}}, only_ask=True)):
                    configs = configs | {name: value}
                    break
                log.warning("Kafka does not allow %s=%s for %s (%s).", name, value, topic, refused[topic][1])
        return configs

    best = {topic: CONFIGS[topic] | {name: first for name, (first, *_) in preferred[topic].items()} for topic in topics}
    refused = await refusals(best)
    if refused and all(code in AGAINST_POLICY for code, _ in refused.values()):
        needed = {topic: CONFIGS[topic] for topic in refused}
        refused = await refusals(needed, only_ask=True)
        if not refused:
            refused = await refusals(dict(zip(needed, await asyncio.gather(*map(allowed, needed)), strict=True)))
    for topic, (code, why) in refused.items():
        if code == InvalidReplicationFactorError.errno:
            raise PodmateError(f"Kafka cannot keep {copies} replicas of {topic} ({why}): start all its brokers first.")
        settings = ", ".join(f"{name}={value}" for name, value in CONFIGS[topic].items())
        fix = f"allow it, or create it yourself with {partitions} partitions and {settings}"
        raise PodmateError(f"Kafka refused to create the topic {topic} ({why}): {fix}.")
