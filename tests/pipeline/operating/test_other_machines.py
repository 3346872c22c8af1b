"""The server guide's way to admit teammates, with the server and a laptop in two network namespaces."""

import json
import os
import re
import signal
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from connectors.gateway.connection import pin_of
from connectors.gateway.links import Links
from podmate.server.programs.find import JAVA, MONGOD, find
from podmate.server.programs.jars import kafka_classpath
from tests.support.browser import chromium, launch, shoot, sign_in
from tests.support.commands import wait_for
from tests.support.namespaces import two_machines

expect.set_options(timeout=30_000)


def end_relays(home):
    for file in home.glob("relays/*/running.json"):
        os.kill(json.loads(file.read_text())["pid"], signal.SIGTERM)


@pytest.mark.timeout(900)
@pytest.mark.long
def test_a_teammate_joins_over_tls_and_one_who_joined_in_the_clear_keeps_their_token(origin, tmp_path):
    own = {"env": {"PODMATE_DATA": str(tmp_path / "data"), "PODMATE_PARTITIONS": "1", "PODMATE_MODEL": "none"}}
    alice, bob = (
        {"cwd": repo.line(10, name).root, "env": {"PODMATE_HOME": str(tmp_path / f"home-{name}"), "BROWSER": "true"}}
        for name, repo in zip(("alice", "bob"), origin.pair(), strict=True)
    )
    with two_machines(tmp_path) as (server, laptop), ExitStack() as stack:
        # Neither machine can download anything.
        find(JAVA)
        find(MONGOD)
        kafka_classpath()

        def start(stack, command, url):
            options = ("--host=0.0.0.0", f"--port={url.rpartition(':')[2]}", f"--public-url={url}")
            process = stack.enter_context(server.running(command, *options, **own))
            ready = '"message": "ready"|^ready '
            wait_for(lambda: re.search(ready, process.out + process.err, re.M) or process.process.poll(), 180)
            assert process.process.poll() is None, process.err
            return process

        def invite(name):
            return server.run("invite", "shop", name, **own).split()[0]

        up = start(stack, "up", f"https://{server.address}:8740")
        url = invite("alice")
        pin = url.rpartition(".")[2]
        assert f"podmate trust https://{server.address}:8740/#{pin}" in up.out
        assert "does not have the certificate" in laptop.run("join", url.replace(pin, "0" * 64), code=2, **alice)
        assert "plain HTTP" not in laptop.run("join", url, **alice)
        laptop.run("watch", "--once", **alice)

        with ExitStack() as before:
            start(before, "serve", f"http://{server.address}:9000")
            assert "is plain HTTP" in laptop.run("join", invite("bob"), **bob)
        (earlier,) = Links(tmp_path / "home-bob").all()
        start(stack, "serve", f"https://{server.address}:9000")
        assert "podmate trust" in laptop.run("watch", "--once", code=2, **bob)
        laptop.run("trust", f"https://{server.address}:9000/#{pin}", **bob)
        (link,) = Links(tmp_path / "home-bob").all()
        assert (link.membership, link.server) == (earlier.membership, f"https://{server.address}:9000")

        stack.callback(end_relays, tmp_path / "home-alice")
        playwright = stack.enter_context(sync_playwright())
        page = stack.enter_context(launch(playwright, laptop.wrapped(chromium(playwright)))).new_page()
        sign_in(page, laptop.run("page", **alice).split()[0])
        expect(page.get_by_role("status", name="Connection")).to_contain_text("Live")
        laptop.run("watch", "--once", **bob)
        expect(page.get_by_role("article")).to_contain_text("Git will conflict")
        shoot(page, "relayed")
        assert page.evaluate("isSecureContext")
        address = page.url
        page.goto(laptop.run("page", **alice).split()[0])
        page.wait_for_url(address)

        # The page offers its own address for joining, which must not tie a checkout to the relay.
        relayed = laptop.run("page", invite("carol"), **alice).split()[0]
        assert relayed.startswith("http://127.0.0.1:")
        laptop.run("join", relayed, **alice)
        (link,) = Links(tmp_path / "home-alice").all()
        assert (link.membership.member, link.server) == ("carol", f"https://{server.address}:9000")
        assert pin_of(link.certificate) == pin
