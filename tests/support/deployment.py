"""What an operator would run beside the compose file's commands: Kafka with TLS and SASL, Mongo with a password, and a
TLS proxy. All on loopback."""

import asyncio
import base64
import re
import shutil
import ssl
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from urllib.parse import quote

import yaml
from pymongo import MongoClient

from podmate.server.local import stores
from podmate.server.local.supervisor import Supervisor

COMPOSE = Path(__file__).parents[2] / "docker-compose.yml"
POLICY = Path(__file__).with_name("ManagedPolicy.java")
PASSWORD = "p@ss:w/rd"


def compose_services(env):
    """With its variables filled in, as Compose does."""

    def filled(match):
        assert match[1] in env or match[2] == "-", f"{match[1]} is required"
        return env.get(match[1], match[3])

    return yaml.safe_load(re.sub(r"\$\{(\w+):([?-])([^}]*)\}", filled, COMPOSE.read_text()))["services"]


def certificate(folder):
    cert, key = folder / "cert.pem", folder / "key.pem"
    made = [
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-days",
        "2",
        "-subj",
        "/CN=127.0.0.1",
        "-keyout",
        key,
        "-out",
        cert,
    ]
    subprocess.run(["openssl", "req", *made, "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    return cert, key


@contextmanager
def guarded_stores(folder, cert, key):
    """Yields the environment that reaches them. Kafka limits the topics' settings, as a managed one does."""
    (kafka, mongo), own = stores.prepare(folder)
    (folder / "both.pem").write_text(key.read_text() + cert.read_text())
    properties = kafka.folder / "server.properties"
    guard = {
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-512",
        "listener.name.controller.sasl.enabled.mechanisms": "PLAIN",
        "listener.security.protocol.map": "CLIENT:SASL_SSL,CONTROLLER:SASL_PLAINTEXT",
        "listener.name.client.scram-sha-512.sasl.jaas.config": (
            "org.apache.kafka.common.security.scram.ScramLoginModule required "
            f'username="podmate" password="{PASSWORD}";'
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "both.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": cert,
        "create.topic.policy.class.name": POLICY.stem,
        "alter.config.policy.class.name": POLICY.stem,
    }
    properties.write_text(properties.read_text() + "".join(f"{name}={value}\n" for name, value in guard.items()))
    shutil.rmtree(kafka.folder / "log")
    java, *options, jars, main, settings = kafka.command
    javac = [java, "--module", "jdk.compiler/com.sun.tools.javac.Main"]
    subprocess.run(
        [
            *javac,
            "-proc:none",
            "-cp",
            next(Path(jars).parent.glob("kafka-clients-*.jar")),
            "-d",
            folder / "policy",
            POLICY,
        ],
        check=True,
    )
    kafka.command = [java, *options, f"{jars}:{folder / 'policy'}", main, settings]
    cluster, user = (
        base64.urlsafe_b64encode(uuid.uuid4().bytes).decode()[:22],
        f"SCRAM-SHA-512=[name=podmate,password={PASSWORD}]",
    )
    formatting = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "-c", properties, "--add-scram", user]
    subprocess.run([*kafka.command[:-2], *formatting], cwd=kafka.folder, check=True, capture_output=True)
    kafka.set_up = lambda: True
    supervisor = Supervisor(folder / "logs", lambda _: None)
    try:
        supervisor.start([kafka, mongo])
        with MongoClient(own.mongo) as first:
            first.admin.command("createUser", "theirs", pwd=PASSWORD, roles=["readWriteAnyDatabase"])
        address = own.mongo.partition("@")[2]
        yield {
            "PODMATE_KAFKA": own.kafka,
            "PODMATE_KAFKA_CA_FILE": str(cert),
            "PODMATE_KAFKA_SASL": "scram-sha-512",
            "PODMATE_KAFKA_USERNAME": "podmate",
            "PODMATE_KAFKA_PASSWORD": PASSWORD,
            "PODMATE_MONGO": f"mongodb://theirs:{quote(PASSWORD, safe='')}@{address}/?authSource=admin",
        }
    finally:
        supervisor.stop()


@contextmanager
def tls_proxy(cert, key, port):
    """Yields its own address."""
    context, loop = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), asyncio.new_event_loop()
    context.load_cert_chain(cert, key)

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        try:
            back, forth = await asyncio.open_connection("127.0.0.1", port)
        except OSError:
            writer.close()
        else:
            await asyncio.gather(pipe(reader, forth), pipe(back, writer))

    listening = loop.run_until_complete(asyncio.start_server(serve, "127.0.0.1", 0, ssl=context))
    Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"https://127.0.0.1:{listening.sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(listening.close)
