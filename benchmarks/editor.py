"""What `podmate lsp` costs someone who types, as the editor sees it: from its message to the diagnostics."""

import asyncio
import time

from lsprotocol import types

from benchmarks.support.material import longest_modules, mark_line, medium, module, show
from tests.support.editor import editing
from tests.support.repos import Origin
from tests.support.servers import Server, Team

KEYSTROKES = 300
SAVES = 30
SETTLING_SECONDS = 3


def keystroke(folder, repo):
    ours = Origin(folder).found({"long.py": module("f", 500)}).seed.branch("ours")
    for number in range(3):
        theirs = ours.worktree(f"tree{number}")
        for line in range(502 + 10 * number, 5_000, 500):
            mark_line(theirs, "long.py", line, "theirs")
    asyncio.run(_type(ours, folder / "home"))


async def _type(ours, home):
    async with editing({"PODMATE_HOME": str(home)}, [ours.root]) as editor:
        document = editor.open(ours, "long.py")
        await document.until(lambda: len(document.marks) == 27)
        await asyncio.sleep(SETTLING_SECONDS)
        document.type("return 499", "return -499")
        document.type("def f_50(value):\n    value += 1\n    value += 1", "def f_50(value):\n    value += 1\n    |")
        await document.until(lambda: "conflict" in [mark[2] for mark in document.marks])
        delays = []
        for _ in range(KEYSTROKES):
            await asyncio.sleep(0.05)
            started = time.perf_counter()
            document.type("|", "x|")
            while (await editor.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)).version != (
                document.version
            ):
                pass
            delays.append(time.perf_counter() - started)
        show("From a keystroke to its diagnostics, in 5,000 lines with 27 marks from three worktrees", delays)


def news(folder, repo):
    origin = medium(folder, repo)
    ours = origin.clone("ours").branch("ours")
    (path,) = longest_modules(ours, 1)
    beside = ours.worktree("beside")
    asyncio.run(_save("From a save in another worktree to its mark, with no `watch`", ours, beside, path, folder / "h"))
    beside.git("checkout", "-q", path)
    server = Server(folder)
    team = Team(server.start(), folder)
    try:
        bob, alice = team.join("bob", ours), team.join("alice", origin.clone("alice").branch("alice"))
        bob.watch()
        alice.watch()
        asyncio.run(_save("From a teammate's save to its mark, through the server", ours, alice.repo, path, bob.home))
    finally:
        team.close()
        server.stop()


async def _save(label, ours, theirs, path, home):
    async with editing({"PODMATE_HOME": str(home)}, [ours.root]) as editor:
        document = editor.open(ours, path)
        delays = []
        for run in range(SAVES + 1):
            started = time.perf_counter()
            mark_line(theirs, path, 12 + 10 * run, "theirs")
            await document.until(lambda run=run: len(document.marks) == run + 1)
            delays.append(time.perf_counter() - started)
            # Or each save would come at the same point of a poll.
            await asyncio.sleep(0.5 + run % 7 / 50)
        show(label, delays[1:])
