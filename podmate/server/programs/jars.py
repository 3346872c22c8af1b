"""Apache Kafka's own jars, resolved once by Maven."""

import hashlib
import os
import shutil
import ssl
import struct
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen

from podmate.server.programs.find import MAVEN, cached, find
from podmate.settings import cache_folder
from podmate.terminal import warn
from schemas.errors import PodmateError

KAFKA_VERSION = "4.2.1"

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>podmate</groupId><artifactId>kafka</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
"""


def kafka_classpath() -> str:
    return str(cached(f"kafka-{KAFKA_VERSION}", _resolve) / "libs" / "*")


def _resolve(folder: Path) -> None:
    maven = find(MAVEN)
    repository = folder / "repository"
    log = folder / "maven.log"
    warn(f"Resolving Apache Kafka {KAFKA_VERSION} with Maven into {folder.parent} (first run only)")
    (folder / "pom.xml").write_text(_POM)
    env = dict(os.environ)
    command = [str(maven), "--batch-mode", "--strict-checksums", "-Dmaven.repo.local=repository"]
    if maven.is_relative_to(cache_folder()):
        env["JAVA_HOME"] = str(maven.parent.parent / "lib" / "jvm")
        if _write_trust_store(folder / "trusted.jks"):
            env["MAVEN_OPTS"] = f"-Djavax.net.ssl.trustStore=trusted.jks {env.get('MAVEN_OPTS', '')}"
    command += [_COPY, "-DoutputDirectory=libs"]
    process = Popen(command, cwd=folder, env=env, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT)
    with process, log.open("wb") as kept:
        downloaded = 0
        try:
            for line in process.stdout or ():
                kept.write(line)
                if b"Downloaded from" in line and (downloaded := downloaded + 1) % 100 == 0:
                    warn(f"  {downloaded} files")
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise PodmateError(f"Maven could not resolve Kafka: check the network, and see {log}.")
    shutil.rmtree(repository, ignore_errors=True)


def _write_trust_store(path: Path) -> bool:
    """Give our own Java the certificates that this machine trusts, as a JKS file: it ships only public ones, and
    would refuse a company's proxy that pip has just been through."""

    def text(value: str) -> bytes:
        return struct.pack(">H", len(value)) + value.encode()

    certificates = ssl.create_default_context().get_ca_certs(binary_form=True)
    store = struct.pack(">III", 0xFEEDFEED, 2, len(certificates))
    for number, certificate in enumerate(certificates):
        store += struct.pack(">I", 2) + text(str(number)) + bytes(8) + text("X.509")
        store += struct.pack(">I", len(certificate)) + certificate
    # The format's checksum, for an empty password.
    path.write_bytes(store + hashlib.sha1(b"Mighty Aphrodite" + store).digest())
    return bool(certificates)
