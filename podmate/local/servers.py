"""How to start one Kafka node and one mongod on a data folder, listening on loopback only."""

import base64
import os
import socket
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

from podmate.local.jars import kafka_classpath
from podmate.local.programs import JAVA, MONGOD, find, version_of
from podmate.local.supervisor import Child
from schemas.errors import PodmateError

LOOPBACK = "127.0.0.1"

_KAFKA = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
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


def free_port(remembered: Path) -> int:
    """The same port as last time if it is free, so that pasted commands keep working."""
    with suppress(OSError, ValueError):
        last = int(remembered.read_text())
        socket.create_server((LOOPBACK, last)).close()
        return last
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
    remembered.write_text(str(port))
    return port


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def kafka(data: Path) -> tuple[Child, str]:
    folder = data / "kafka"
    folder.mkdir(exist_ok=True)
    java = [str(find(JAVA)), *_JVM, *_LOGGING, "-Djava.net.preferIPv4Stack=true", "-cp", kafka_classpath()]
    port, controller = free_port(folder / "port"), free_port(folder / "controller-port")
    properties = _KAFKA | {
        "listeners": f"PLAINTEXT://{LOOPBACK}:{port},CONTROLLER://{LOOPBACK}:{controller}",
        "advertised.listeners": f"PLAINTEXT://{LOOPBACK}:{port}",
        "controller.quorum.voters": f"1@{LOOPBACK}:{controller}",
    }
    (folder / "server.properties").write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    if not (folder / "log" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        formatting = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "--config=server.properties"]
        done = subprocess.run([*java, *formatting], cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise PodmateError(f"Kafka could not set up {folder}: {(done.stderr + done.stdout).strip()[:300]}")
    child = Child("kafka", [*java, "kafka.Kafka", "server.properties"], folder, {}, lambda: accepts(port))
    return child, f"{LOOPBACK}:{port}"


def mongo(data: Path) -> tuple[Child, str]:
    folder = data / "mongo"
    (folder / "db").mkdir(parents=True, exist_ok=True)
    # MongoDB's files open only in the release series that wrote them, or the next.
    written_by = folder / "series"
    series = tuple(map(int, written_by.read_text().split("."))) if written_by.exists() else None
    mongod = find(MONGOD, lambda version: series in (None, version))
    if series is None:
        if not (version := version_of(MONGOD, mongod)):
            raise PodmateError(f"{mongod} does not run here: put a mongod 6.0 or newer on PATH, or set PODMATE_MONGO.")
        written_by.write_text(".".join(map(str, version)))
    port = free_port(folder / "port")
    command = [str(mongod), "--dbpath=db", f"--port={port}", f"--bind_ip={LOOPBACK}", "--quiet", "--nounixsocket"]
    command += ["--wiredTigerCacheSizeGB=0.25", "--setParameter=diagnosticDataCollectionEnabled=false"]
    # Podmate's writes ask for the journal, which is then flushed at once.
    command += ["--journalCommitInterval=500"]
    # MongoDB 8's allocator crashes on Linux 6.19 to 7.0 unless glibc keeps restartable sequences to itself.
    env = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.pthread.rseq=1")}
    return Child("mongo", command, folder, env, lambda: accepts(port)), f"mongodb://{LOOPBACK}:{port}"
