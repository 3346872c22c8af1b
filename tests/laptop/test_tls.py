"""Which certificate the gateway serves, and that a laptop sends nothing to a server with another."""

import asyncio
import ssl
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from unittest.mock import AsyncMock

import httpx
import pytest

from connectors.gateway.addresses import split_address, split_invite
from connectors.gateway.client import Client
from connectors.gateway.connection import Unreachable, pin_of
from connectors.gateway.links import Link, Links
from connectors.gateway.page_relay import PageRelay
from podmate.server.gateway import tls
from podmate.settings import SELF
from schemas.errors import PodmateError
from schemas.http.joining import Membership
from tests.agents.calling import commit, mcp_agent
from tests.pipeline.operating.test_deployment import DOTENV
from tests.support.commands import Background, podmate, refusal, wait_for
from tests.support.deployment import certificate, compose_services
from tests.support.given import report

OURS, ANOTHERS = tls.generate(), tls.generate()
WRONG = "does not have the certificate that this device pinned"


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.server.heard.append((self.path, self.headers.get("Authorization")))
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(b'{"error": "as asked"}')

    do_GET = do_HEAD = do_POST = do_DELETE = answer


@contextmanager
def serving(server):
    with server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def other(tmp_path):
    """A server with `ANOTHERS` certificate."""
    (tmp_path / "pem").write_text("".join(ANOTHERS.values()))
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    context.load_cert_chain(tmp_path / "pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.heard, server.status, server.url = [], 200, f"https://127.0.0.1:{server.server_address[1]}"
    with serving(server):
        yield server


@pytest.fixture
def repo(origin, other, tmp_path, monkeypatch):
    """It has pinned `OURS` at the other's address. This machine even trusts the other's certificate."""
    seed, membership = origin.found().seed, Membership("pod", "alice", "ab", "pm_secret", "00")
    where = {"git_dir": str(seed.root / ".git"), "server": other.url, "certificate": OURS["certificate"]}
    Links(tmp_path / "home").save(Link(invite="", membership=membership, **where))
    monkeypatch.setenv("PODMATE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "pem"))
    monkeypatch.chdir(seed.root)
    return seed


def test_no_command_hook_or_tool_sends_anything_to_another_certificate(repo, other, tmp_path):
    picture = str(Path(__file__).parents[1] / "vision/editor.jpg")
    screen = Background(tmp_path, *SELF, "screen", "--image", picture, "--send-pictures")
    try:
        for command in ("watch --once", "tail", "page"):
            assert WRONG in refusal(*command.split()), command
        assert WRONG in podmate("doctor", code=1).stdout
        assert WRONG in commit(repo.line(10, "mine"))
        with mcp_agent(repo.root) as agent:
            assert WRONG in agent.refused("list_tasks")
        wait_for(lambda: WRONG in screen.err)
    finally:
        screen.stop()
    assert other.heard == []


def test_a_wrong_pin_or_host_gets_neither_the_invite_nor_the_token(repo, other):
    pin = pin_of(OURS["certificate"])
    assert "that this URL pins" in refusal("join", f"{other.url}/join#code.{pin}")
    assert "that this URL pins" in refusal("trust", f"{other.url}/#{pin}")
    assert "goes nowhere else" in refusal("trust", other.url.replace("127.0.0.1", "localhost"))
    assert "plain HTTP" in refusal("trust", other.url.replace("https", "http"))
    assert set(other.heard) == {("/", None)}


def test_the_relay_holds_the_pin_and_answers_only_to_its_own_address(other):
    def ask(pinned, **headers):
        with serving(PageRelay(other.url, pinned["certificate"], 0)) as relay:
            url = f"http://127.0.0.1:{relay.server_address[1]}/v1/graph?mode=risk"
            return httpx.get(url, headers={"Authorization": "Bearer mine"} | headers, trust_env=False)

    assert WRONG in ask(OURS).json()["error"]
    assert ask(ANOTHERS, Host="site.example").status_code == 421
    assert other.heard == []
    assert ask(ANOTHERS).json() == {"error": "as asked"}
    assert other.heard == [("/v1/graph?mode=risk", "Bearer mine")]


def test_told_to_use_tls_a_client_sends_its_token_no_more(other):
    client, other.status = Client(other.url, "token", ANOTHERS["certificate"]), 426
    for _ in range(3):
        with pytest.raises(Unreachable, match="as asked"):
            client.report(report(1))
    assert other.heard == [("/v1/reports", "Bearer token"), ("/healthz", None), ("/healthz", None)]


@pytest.mark.parametrize("url", [f"http://a/join#code.{'0' * 64}", "https://a/join#code.00", "https://a/#00", "a:1"])
def test_a_pin_that_is_cut_short_or_on_plain_http_is_refused(url):
    for split in (split_invite, split_address):
        with pytest.raises(PodmateError, match="That is not"):
            split(url)


def chosen(monkeypatch, host, url, env):
    for name, value in env.items():
        monkeypatch.setenv(name, str(value or ""))
    private = AsyncMock(**{"certificates.find_one_and_update.return_value": OURS})
    found = asyncio.run(tls.choose(private, host, url))
    return "plain" if found is None else "pinned" if found.pinned else "operator's"


@pytest.mark.parametrize(
    ("host", "url", "env", "expected"),
    [
        ("0.0.0.0", "https://a:8740", {}, "pinned"),
        ("192.0.2.1", "https://a", {}, "pinned"),
        ("0.0.0.0", "http://a:8740", {}, "plain"),
        ("127.0.0.1", "https://a", {}, "plain"),
        ("0.0.0.0", "https://a", {"FORWARDED_ALLOW_IPS": "192.0.2.9"}, "plain"),
    ],
)
def test_off_loopback_only_an_http_url_or_a_proxy_means_plain_http(monkeypatch, host, url, env, expected):
    assert chosen(monkeypatch, host, url, env) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, "plain"),
        ({"BIND_ADDRESS": "0.0.0.0"}, "pinned"),
        ({"BIND_ADDRESS": "0.0.0.0", "FORWARDED_ALLOW_IPS": "192.0.2.9"}, "plain"),
    ],
)
def test_compose_serves_tls_once_it_is_published_beyond_loopback(monkeypatch, given, expected):
    env = compose_services(DOTENV | given)["gateway"]["environment"]
    assert chosen(monkeypatch, "0.0.0.0", DOTENV["PUBLIC_URL"], env) == expected


def test_the_operators_certificate_comes_first_and_its_faults_are_named(monkeypatch, tmp_path):
    cert, key = certificate(tmp_path)
    (tmp_path / "another").write_text(ANOTHERS["key"])
    given = {"PODMATE_TLS_CERT_FILE": cert, "PODMATE_TLS_KEY_FILE": key}
    assert chosen(monkeypatch, "0.0.0.0", "https://a", given) == "operator's"
    for url, changed, said in [
        ("http://a", {}, "plain HTTP"),
        ("https://a", {"PODMATE_TLS_CERT_FILE": ""}, "needs PODMATE_TLS_CERT_FILE"),
        ("https://a", {"PODMATE_TLS_KEY_FILE": tmp_path / "missing"}, "Cannot read PODMATE_TLS_KEY_FILE"),
        ("https://a", {"PODMATE_TLS_KEY_FILE": tmp_path / "another"}, "its own key"),
    ]:
        with pytest.raises(PodmateError, match=said):
            chosen(monkeypatch, "0.0.0.0", url, given | changed)
