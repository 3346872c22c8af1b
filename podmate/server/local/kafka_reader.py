"""The rights of the local Kafka's read-only account."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError, for_code
from aiokafka.protocol.admin import CreateAclsRequest

from podmate.server.local.credentials import READER, SERVER, Passwords
from schemas.errors import PodmateError
from streams.kafka.security import Security

# The protocol's numbers.
_TOPIC = 2
_GROUP = 3
_LITERAL = 3
_PREFIXED = 4
_ALL = 2
_READ = 3
_DESCRIBE_CONFIGS = 10
_DENY = 2
_ALLOW = 3
_READERS_RIGHTS = (
    (_TOPIC, "podmate.", _PREFIXED, _READ, _ALLOW),
    (_TOPIC, "podmate.", _PREFIXED, _DESCRIBE_CONFIGS, _ALLOW),
    # Whoever joins a stage's group takes partitions from it.
    (_GROUP, "podmate-", _PREFIXED, _ALL, _DENY),
    (_GROUP, "*", _LITERAL, _READ, _ALLOW),
)


def admit(address: str, known: Passwords) -> bool:
    """Gives the reader its rights, which does no harm if it has them. False if Kafka is not yet able to."""

    async def grant() -> bool:
        login = Security(None, "PLAIN", SERVER, known.server).options()
        admin = AIOKafkaAdminClient(bootstrap_servers=address, request_timeout_ms=10_000, **login)
        try:
            await admin.start()
            for kind, name, pattern, operation, verdict in _READERS_RIGHTS:
                # aiokafka has this request, but no method that sends it.
                request = CreateAclsRequest(kind, name, pattern, f"User:{READER}", "*", operation, verdict)
                ((code, reason),) = (await admin._send_request(request)).creation_responses
                if code and not for_code(code).retriable:
                    raise PodmateError(f"Kafka refused to set up the read-only account: {reason}")
                if code:
                    return False
        except (KafkaError, OSError):
            return False
        finally:
            await admin.close()
        return True

    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    # In a thread of its own, since the caller's may have an event loop running.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, grant()).result()
