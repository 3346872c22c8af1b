"""What a member's machine does when something other than the gateway answers at its address."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from connectors.files.home import fingerprint
from connectors.gateway.client import Client
from connectors.gateway.connection import Unreachable
from connectors.gateway.links import Link, Links
from schemas.http.joining import Membership
from tests.support.commands import podmate, refusal
from tests.support.given import report


@pytest.fixture
def proxy():
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            server.heard.append(self.headers.get("Authorization"))
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(b"<html>Back soon</html>")

        do_GET = do_POST = do_DELETE = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.heard, server.url = 404, [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def linked(repo, home, server):
    membership = Membership("pod", "alice", "ab", "pm_secret", "00")
    Links(home).save(
        Link(git_dir=str(repo.root / ".git"), server=server, invite=fingerprint("code"), membership=membership)
    )
    return {"cwd": repo.root, "env": {"PODMATE_HOME": str(home)}}


@pytest.mark.parametrize("status", [200, 302, 401, 404, 502])
def test_only_the_gateway_can_acknowledge_or_refuse_a_report(proxy, status):
    proxy.status = status
    with pytest.raises(Unreachable):
        Client(proxy.url, "token").report(report(1))


def test_a_token_goes_to_no_other_address(proxy, origin, tmp_path):
    options = linked(origin.found().seed, tmp_path / "home", proxy.url + "/elsewhere")
    refusal("join", f"{proxy.url}/join#code", **options)
    assert proxy.heard == [None]


def test_leaving_a_server_that_is_gone_takes_force(proxy, origin, tmp_path):
    options = linked(origin.found().seed, tmp_path / "home", proxy.url)
    assert "--force" in refusal("leave", **options)
    podmate("leave", "--force", **options)
    assert list(Links(tmp_path / "home").all()) == []
