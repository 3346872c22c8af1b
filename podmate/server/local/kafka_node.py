"""One Kafka node on a data folder. It listens on loopback only, and every listener asks for a password."""

import base64
import subprocess
import uuid
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from podmate.server.local.apart import apart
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
    # Each of these threads wakes three times a second, and there are only six groups.
    "group.coordinator.threads": 1,
    "num.io.threads": 4,
    "num.network.threads": 2,
}
_JVM = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData")
# Left to itself, Java sizes the heap by the machine's memory, and soon touches all of it.
_SMALL = ("-Xms48m", "-Xmn16m", "-XX:MinHeapFreeRatio=20", "-XX:MaxHeapFreeRatio=40")
_LOGGING = ("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true")


def prepare(data: Path) -> tuple[Child, str]:
    """The process to start, and its address."""
    folder = data / "kafka"
    known = passwords(data)
    folder.mkdir(exist_ok=True)
    java = [str(find(JAVA)), *_JVM, *_SMALL, *_LOGGING, "-Djava.net.preferIPv4Stack=true", "-cp", kafka_classpath()]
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
    admit = partial(apart, partial(_admit, address, known))
    return Child("kafka", command, folder, {}, lambda: accepts(port), set_up=admit), address


def _lines(properties: Mapping[str, object]) -> str:
    return "".join(f"{name}={value}\n" for name, value in properties.items())


def _format(java: list[str], folder: Path) -> None:
    cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    formatting = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "--config=server.properties"]
    done = subprocess.run([*java, *formatting], cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise PodmateError(f"Kafka could not set up {folder}: {(done.stderr + done.stdout).strip()[:300]}")


def _admit(address: str, known: Passwords) -> bool:
    from podmate.server.local.kafka_reader import admit

    return admit(address, known)
