"""The compose file: as Compose reads it, and its commands as processes against guarded servers."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from podmate.server.local.ports import free_port
from podmate.settings import SELF
from schemas.topics import EVENTS, STAGES
from tests.support.commands import Background, json_lines, podmate, refusal, wait_for
from tests.support.deployment import COMPOSE, PASSWORD, certificate, compose_services, guarded_stores, tls_proxy

DOTENV = {
    "PUBLIC_URL": "https://podmate.example.com",
    "MONGO_PASSWORD": "one",
    "KAFKA_PASSWORD": "four",
    "PODMATE_METRICS_TOKEN": "two",
    "LIVEKIT_API_SECRET": "three" * 8,
    "LIVEKIT_PUBLIC_URL": "wss://livekit.example.com",
    "LIVEKIT_NODE_IP": "192.0.2.1",
}


def test_it_has_every_part_each_with_a_health_check_and_publishes_only_two():
    services = compose_services(DOTENV)
    assert set(services) == {"kafka", "mongo", "livekit", "gateway", "room", *STAGES}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert {name for name, service in services.items() if "ports" in service} == {"gateway", "livekit"}


def test_one_service_builds_the_image_and_none_pulls_it():
    ours = {name: service for name, service in compose_services(DOTENV).items() if service["image"] == "podmate"}
    assert [name for name, service in ours.items() if "build" in service] == ["gateway"]
    assert {service["pull_policy"] for service in ours.values()} == {"never"}


def test_every_kafka_listener_asks_for_the_password_that_the_services_have():
    services = compose_services(DOTENV)
    broker, client = services["kafka"]["environment"], services["gateway"]["environment"]
    protocols = dict(one.split(":") for one in broker["KAFKA_LISTENER_SECURITY_PROTOCOL_MAP"].split(","))
    for name in (one.partition(":")[0] for one in broker["KAFKA_LISTENERS"].split(",")):
        assert protocols[name].startswith("SASL_")
        account = f'user_{client["PODMATE_KAFKA_USERNAME"]}="{client["PODMATE_KAFKA_PASSWORD"]}"'
        assert account in broker[f"KAFKA_LISTENER_NAME_{name}_PLAIN_SASL_JAAS_CONFIG"]


def test_compose_accepts_it_with_its_secrets_and_not_without_any_one(tmp_path):
    programs = [["docker", "compose"], ["docker-compose"]]
    works = (
        one
        for one in programs
        if shutil.which(one[0]) and not subprocess.run([*one, "version"], capture_output=True).returncode
    )
    compose = next(works, None) or pytest.skip("Docker Compose is not installed")
    (tmp_path / "empty").touch()

    def config(env):
        command = [*compose, "--file", COMPOSE, "--env-file", tmp_path / "empty", "config", "--format", "json"]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)

    commands = {name: one["command"] for name, one in json.loads(config(DOTENV).stdout)["services"].items()}
    assert commands == {name: one.get("command") for name, one in compose_services(DOTENV).items()}
    for name in DOTENV:
        assert name in config(DOTENV | {name: ""}).stderr


@pytest.mark.timeout(900)
@pytest.mark.long
def test_its_commands_run_with_tls_sasl_a_password_and_a_proxy(origin, tmp_path):
    (cert, key), port = certificate(tmp_path), free_port(tmp_path / "port")
    with ExitStack() as stack:
        stores, url = (
            stack.enter_context(guarded_stores(tmp_path, cert, key)),
            stack.enter_context(tls_proxy(cert, key, port)),
        )
        services = {
            name: one for name, one in compose_services(DOTENV | {"PUBLIC_URL": url}).items() if "command" in one
        }
        # Nothing listens at that LiveKit, which a bridge has to outlast.
        here = {"PODMATE_MODEL": "none", "LIVEKIT_URL": f"ws://127.0.0.1:{free_port(tmp_path / 'unused')}"}
        here |= {"PODMATE_DATA": str(tmp_path / "data"), "PODMATE_PARTITIONS": "2", "SSL_CERT_FILE": str(cert)}
        env, running = services["gateway"]["environment"] | stores | here, {}
        env = {name: value or "" for name, value in env.items()}

        (tmp_path / "kafka/strict").touch()
        refused = refusal("export", "shop", env=env)
        assert f"{EVENTS} (PolicyViolationError: Your plan does not allow retention.ms=-1)" in refused
        (tmp_path / "kafka/strict").unlink()

        def is_healthy(name):
            command = services["decide"]["healthcheck"]["test"][1].replace("$$", "$")
            assert running[name].process.poll() is None, running[name].err
            ready = {"PODMATE_READY_FILE": str(tmp_path / f"{name}.ready")}
            return not subprocess.run(command, shell=True, env=os.environ | ready, capture_output=True).returncode

        for name, service in services.items():
            # The last of an option counts. These two keep it on loopback and off a port that may be taken.
            command = service["command"] + ["--host=127.0.0.1", f"--port={port}"] * (name == "gateway")
            running[name] = Background(
                tmp_path, *SELF, *command, env=env | {"PODMATE_READY_FILE": str(tmp_path / f"{name}.ready")}
            )
            stack.callback(running[name].stop)
            # One by one: with two cores, all at once can outlast their patience, and nothing restarts them here.
            wait_for(lambda name=name: is_healthy(name), 300)

        for repo in origin.pair():
            name = repo.root.name
            laptop = {
                "cwd": repo.line(10, name).root,
                "env": {"PODMATE_HOME": str(tmp_path / f"home-{name}"), "SSL_CERT_FILE": str(cert)},
            }
            podmate("join", podmate("invite", "shop", name, env=env).stdout.strip(), **laptop)
            podmate("watch", "--once", **laptop)
        tail = Background(tmp_path, *SELF, "tail", "--json", **laptop)
        stack.callback(tail.stop)
        assert wait_for(tail.lines)[0]["conflict"]
        assert "certificate" in refusal("status", **laptop | {"env": laptop["env"] | {"SSL_CERT_FILE": ""}})

        metrics = f"http://127.0.0.1:{port}/metrics"
        statuses = [
            httpx.get(metrics, headers={"Authorization": f"Bearer {token}"}, trust_env=False).status_code
            for token in ("one", "two")
        ]
        assert statuses == [401, 200]
        findings = {one["check"]: one for one in json_lines(podmate("doctor", "--json", env=env, cwd=tmp_path).stdout)}
        assert (findings["gateway"]["detail"], findings["decide"]["status"]) == (url, "ok")
        running["publish"].stop()
        assert "start `podmate worker publish`" in podmate("doctor", env=env, code=1, cwd=tmp_path).stdout

        assert "password" in refusal("export", "shop", env=env | {"PODMATE_KAFKA_PASSWORD": "wrong"})
        assert "password" in refusal(
            "export", "shop", env=env | {"PODMATE_MONGO": stores["PODMATE_MONGO"].replace("rd@", "@")}
        )
        assert "Stop the workers first" in refusal("erase", "shop", env=env)
        for name in STAGES:
            running[name].stop()
        assert "Your plan does not allow" in podmate("erase", "shop", env=env).stderr
        assert "no pod called shop" in refusal("export", "shop", env=env)
        assert running["gateway"].process.wait(30) == 2
    assert not [name for name, one in running.items() if PASSWORD in one.err or "p%40ss" in one.err]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"SASL": "PLAIN"}, "set PODMATE_KAFKA_USERNAME and PODMATE_KAFKA_PASSWORD too"),
        ({"SASL": "GSSAPI", "USERNAME": "a", "PASSWORD": "b"}, "must be one of"),
        ({"TLS": "maybe"}, "true or false"),
        ({"CA_FILE": __file__}, "Cannot read PODMATE_KAFKA_CA_FILE"),
    ],
)
def test_kafka_settings_that_cannot_work_are_named(given, said):
    env = {f"PODMATE_KAFKA_{name}": value for name, value in given.items()}
    assert said in refusal(
        "export", "pod", env=env | {"PODMATE_KAFKA": "127.0.0.1:1", "PODMATE_MONGO": "mongodb://127.0.0.1:1"}
    )
