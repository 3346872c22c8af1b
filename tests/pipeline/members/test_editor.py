"""`podmate lsp` on a teammate's unpushed work, through a real server."""

import socket

from msgspec.structs import replace

from connectors.gateway.links import Links
from tests.support.editor import editing
from tests.support.servers import run_apart


def test_a_teammates_lines_are_marked_across_bases_shared_and_withdrawn_by_a_pause(team, origin, pair):
    alice, bob = pair
    origin.seed.line(2, "one\ntwo\nthree")
    origin.land()
    alice.repo.git("pull", "-q", "origin", "main")
    alice.repo.line(20, "hers")
    alice.watch()
    alice.wait_until_seen("app.txt", [[22, 22]])

    async def edit():
        async with editing(bob.options["env"]) as editor:
            document = editor.open(bob.repo, "app.txt")
            await document.shows((20, 20, "nearby"))
            assert (await document.hover(20)).startswith("Changed by `alice` on branch `alice`. Reported ")
            assert [*await document.actions(20)] == ["Mute alice", "Mute this file"]
            bob.watch()
            document.type("line 20\n", "his\n")
            await document.shows((20, 20, "conflict"))
            alice.repo.line(30, "hers too").replace("app.txt", "two\n", "2\n")
            await document.shows((3, 3, "nearby"), (20, 20, "conflict"), (30, 30, "nearby"))
            assert document.diagnostics[0].message.startswith("Code near here")
            assert team.found("observations", member="bob") == team.found("interventions") == []
            bob.repo.write("app.txt", document.text)
            await document.has_card()
            assert "alice can now see your change to app.txt" in (await document.choose(20, "Share"))["output"]
            assert (await document.choose(20, "Dismiss"))["ok"]
            await document.has_card(answered=True)
            alice.run("pause")
            await document.shows()

    run_apart(edit())


def test_with_a_silent_server_the_last_known_lines_are_marked_and_follow_the_keys(pair):
    alice, bob = pair
    alice.repo.line(20, "hers")
    alice.run("watch", "--once")
    alice.wait_until_seen("app.txt", [[20, 20]])

    async def edit():
        async with editing(bob.options["env"]) as editor:
            await editor.open(bob.repo, "app.txt").shows((20, 20, "nearby"))
        links = Links(bob.home)
        with socket.create_server(("127.0.0.1", 0)) as silent:
            links.save(replace(next(links.all()), server=f"http://127.0.0.1:{silent.getsockname()[1]}"))
            async with editing(bob.options["env"]) as editor:
                document = editor.open(bob.repo, "app.txt")
                document.type("line 20\n", "his\n")
                await document.shows((20, 20, "conflict"))
                assert editor.client.messages == []

    run_apart(edit())
