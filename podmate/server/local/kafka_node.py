"""One Kafka node on a data folder. It listens on loopback only, and every listener asks for a password."""

import asyncio
import base64
import logging
import subprocess
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError, for_code
from aiokafka.protocol.admin import CreateAclsRequest

from podmate.server.local.credentials import (
    KAFKA_ADMIN,
    KAFKA_READER,
    READER,
    SERVER,
    Passwords,
    passwords,
    write_login,
)
from podmate.server.local.ports import LOOPBACK, accepts, free_port
from podmate.server.local.supervisor import Child
from podmate.server.programs.find import JAVA, find
from podmate.server.programs.jars import kafka_classpath
from schemas.errors import PodmateError
from streams.kafka.security import Security

_SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "CLIENT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
    "inter.broker.listener.name": "CLIENT",
    # SCRAM keeps its accounts in the log, where the controller cannot use them and an older folder has none.
    "sasl.enabled.mechanisms": "PLAIN",
    "sasl.mechanism.inter.broker.protocol": "PLAIN",
    "sasl.mechanism.controller.protocol": "PLAIN",
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": f"User:{SERVER}",
    "log.dirs": "log",
    "auto.create.topics.enable": "false",
    # With no replica to recover from, an acknowledged record is safe only once it is on disk.
    "log.flush.interval.messages": 1,
    # Frames must be gone within a minute.
    "log.retention.check.interval.ms": 5000,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "broker.session.timeout.ms": 6000,
    # Otherwise an idle node writes an empty record twice a second, for followers that it does not have.
    "metadata.max.idle.interval.ms": 0,
    "log.cleaner.dedupe.buffer.size": 8 * 2**20,
    "num.io.threads": 4,
    "num.network.threads": 2,
}
_JVM = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData")
_LOGGING = ("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true")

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


def prepare(data: Path) -> tuple[Child, str]:
    """The process to start, and its address."""
    folder = data / "kafka"
    known = passwords(data)
    folder.mkdir(exist_ok=True)
    java = [str(find(JAVA)), *_JVM, *_LOGGING, "-Djava.net.preferIPv4Stack=true", "-cp", kafka_classpath()]
    port = free_port(folder / "port")
    controller = free_port(folder / "controller-port")
    address = f"{LOOPBACK}:{port}"
    login = f'org.apache.kafka.common.security.plain.PlainLoginModule required username="{SERVER}"'
    login += f' password="{known.server}"'
    accepting = f'{login} user_{SERVER}="{known.server}"'
    properties = _SETTINGS | {
        "listeners": f"CLIENT://{address},CONTROLLER://{LOOPBACK}:{controller}",
        "advertised.listeners": f"CLIENT://{address}",
        "controller.quorum.voters": f"1@{LOOPBACK}:{controller}",
        "listener.name.client.plain.sasl.jaas.config": f'{accepting} user_{READER}="{known.reader}";',
        "listener.name.controller.plain.sasl.jaas.config": f"{accepting};",
    }
    (folder / "server.properties").touch(0o600)
    (folder / "server.properties").write_text(_lines(properties))
    client = {"bootstrap.servers": address, "security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}
    write_login(data, KAFKA_READER, _lines(client | {"sasl.username": READER, "sasl.password": known.reader}))
    write_login(data, KAFKA_ADMIN, _lines(client | {"sasl.jaas.config": f"{login};"}))
    if not (folder / "log" / "meta.properties").exists():
        _format(java, folder)
    command = [*java, "kafka.Kafka", "server.properties"]
    return Child("kafka", command, folder, {}, lambda: accepts(port), set_up=lambda: _admit(address, known)), address


def _lines(properties: Mapping[str, object]) -> str:
    return "".join(f"{name}={value}\n" for name, value in properties.items())


def _format(java: list[str], folder: Path) -> None:
    cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    formatting = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "--config=server.properties"]
    done = subprocess.run([*java, *formatting], cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise PodmateError(f"Kafka could not set up {folder}: {(done.stderr + done.stdout).strip()[:300]}")


def _admit(address: str, known: Passwords) -> bool:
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
