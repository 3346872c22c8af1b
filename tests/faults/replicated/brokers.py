"""Three Kafka brokers, each of which is a controller too."""

import subprocess
from contextlib import suppress

from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from podmate.server.local.supervisor import Child
from podmate.server.programs.find import JAVA, find
from podmate.server.programs.jars import kafka_classpath
from schemas.topics import SIGNALS

CLIENTS, CONTROLLERS, REPLICAS = 9092, 9093, 9094

_SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "REPLICA",
    "listener.security.protocol.map": "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT,REPLICA:PLAINTEXT",
    "log.dirs": "log",
    "auto.create.topics.enable": "false",
    # As lax as an operator can leave them, so that only the settings of Podmate's own topics keep its records safe.
    "min.insync.replicas": 1,
    "unclean.leader.election.enable": "true",
    # Sooner than by default, so that more faults fit into a run.
    "broker.session.timeout.ms": 6000,
    "broker.heartbeat.interval.ms": 1000,
    "replica.lag.time.max.ms": 6000,
    "replica.socket.timeout.ms": 6000,
    "leader.imbalance.check.interval.seconds": 20,
    "group.initial.rebalance.delay.ms": 0,
    # Small, since the disks are in memory and all share a few cores.
    "offsets.topic.num.partitions": 3,
    "log.index.size.max.bytes": 2**20,
    "log.cleaner.dedupe.buffer.size": 8 * 2**20,
    "num.io.threads": 2,
    "num.network.threads": 1,
}
_JVM = (
    *("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData"),
    *("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true"),
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss",
    "-Djava.net.preferIPv4Stack=true",
)


def java():
    return [str(find(JAVA)), *_JVM, "-cp", kafka_classpath()]


async def _ask(machine, question):
    admin = AIOKafkaAdminClient(bootstrap_servers=f"{machine.address}:{CLIENTS}", request_timeout_ms=2000)
    try:
        with suppress(KafkaError, OSError, TimeoutError):
            await admin.start()
            return await question(admin)
    finally:
        await admin.close()


class Brokers:
    def __init__(self, machines):
        self.machines = {number: machines.add(f"kafka-{number}") for number in (1, 2, 3)}
        self.address = ",".join(f"{one.address}:{CLIENTS}" for one in self.machines.values())

    def prepare(self):
        """The processes to start."""
        voters = ",".join(f"{number}@{one.address}:{CONTROLLERS}" for number, one in self.machines.items())
        formatting = []
        for number, one in self.machines.items():
            ports = {"CLIENT": CLIENTS, "CONTROLLER": CONTROLLERS, "REPLICA": REPLICAS}
            listeners = ",".join(f"{name}://{one.address}:{port}" for name, port in ports.items())
            own = {"node.id": number, "listeners": listeners, "controller.quorum.voters": voters}
            lines = (f"{name}={value}\n" for name, value in (_SETTINGS | own).items())
            (one.disk / "server.properties").write_text("".join(lines))
            tool = "kafka.tools.StorageTool", "format", f"--cluster-id={'podmate':A<22}", "--config=server.properties"
            formatting.append(subprocess.Popen([*java(), *tool], cwd=one.disk, stdout=subprocess.DEVNULL))
        assert [process.wait() for process in formatting] == [0, 0, 0]
        command = *java(), "kafka.Kafka", "server.properties"
        return [
            Child(one.name, [*one.inside, *command], one.disk, {}, lambda one=one: one.accepts(CLIENTS))
            for one in self.machines.values()
        ]

    async def partitions(self, asked, topic=None):
        """What the broker on that machine says of each partition's leader and replicas. Empty if it does not say."""
        topics = await _ask(asked, lambda admin: admin.describe_topics(topic and [topic]))
        return [one for found in topics or () for one in found["partitions"]]

    async def listed(self):
        found = await _ask(self.machines[1], lambda admin: admin.describe_cluster())
        return found and len(found["brokers"])

    async def leader(self, random):
        """The name of one that leads a partition of the signals."""
        found = await self.partitions(random.choice([*self.machines.values()]), SIGNALS)
        leaders = [self.machines[one["leader"]].name for one in found if one["leader"] in self.machines]
        return leaders and random.choice(leaders)

    async def is_whole(self):
        found = await self.partitions(self.machines[1])
        return found and all(len(one["isr"]) == len(self.machines) for one in found)
