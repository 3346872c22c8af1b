"""The demo's repository and its two scripted members, driven through the same commands that anyone would type."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from connectors.gateway.client import Client
from connectors.gateway.links import Links
from connectors.git.plumbing.command import Git
from podmate.server.processes import die_with_parent
from podmate.settings import SELF
from schemas import environment
from schemas.codec import convert, parse
from schemas.domain.collisions import Intervention
from schemas.domain.updates import Update
from schemas.errors import PodmateError

T = TypeVar("T")

PATIENCE_SECONDS = 40
FILE = "checkout.py"
SOURCE = '''"""Prices an order."""

TAX = 0.20


def subtotal(items):
    total = 0
    for item in items:
        total += item.price * item.count
    return total


def shipping(order):
    if order.country != "GB":
        return 12
    weight = sum(item.weight for item in order.items)
    rate = 4
    return rate * weight


def receipt(order):
    return f"Thank you, {order.name}"
'''
OTHER_FILE = "emails.py"
OTHER_SOURCE = """def confirmation(order):
    subject = "Your order"
    greeting = f"Dear {order.name}"
    body = order.summary()
    closing = "Regards"
    return subject, greeting, body, closing
"""
VOICE_FILE = "livekit.py"
VOICE_SOURCE = """from livekit import rtc


async def connect_room(url, token):
    room = rtc.Room()
    await room.connect(url, token)
    return room
"""
SCREENSHOT = Path(__file__).with_name("research.jpg")


class BeatMissed(PodmateError):
    pass


def wait_for(what: str, look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        if time.monotonic() > deadline:
            raise BeatMissed(f"The demo waited {PATIENCE_SECONDS} s for {what}, and it did not happen.")
        time.sleep(0.02)
    return found


class Cast:
    def __init__(self, folder: Path, data: Path, pod: str) -> None:
        self.folder = folder
        self.pod = pod
        self.env = {environment.DATA.name: str(data), environment.HOME.name: str(folder / "home")}
        self.origin = folder / "shop.git"

    def podmate(self, *arguments: str, where: Path | None = None, ok: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            [*SELF, *arguments],
            cwd=where or self.folder,
            env=os.environ | self.env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode not in ok:
            raise BeatMissed(f"`podmate {arguments[0]}` failed: {done.stderr.strip()}")
        return done.stdout

    def git(self, where: Path, *arguments: str, ok: tuple[int, ...] = (0,)) -> None:
        """With none of the user's own settings, such as commit signing or hooks."""
        env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "file"}
        env["GIT_EDITOR"] = "true"
        Git(where, env=env).run("-c", "user.name=Podmate demo", "-c", "user.email=demo@example.com", *arguments, ok=ok)

    def found_repository(self) -> None:
        seed = self.folder / "seed"
        self.git(self.folder, "init", "--initial-branch=main", seed.name)
        (seed / FILE).write_text(SOURCE)
        (seed / OTHER_FILE).write_text(OTHER_SOURCE)
        self.git(seed, "add", ".")
        self.git(seed, "commit", "-m", "Price an order")
        self.git(self.folder, "clone", "--bare", seed.name, self.origin.name)

    @contextmanager
    def member(self, name: str, branch: str) -> Iterator["Member"]:
        root = self.folder / name / "shop"
        cards = self.folder / f"{name}.cards"
        self.git(self.folder, "clone", self.origin.name, str(root))
        self.git(root, "switch", "-c", branch)
        self.podmate("join", self.podmate("invite", self.pod, name).split()[-1], where=root)
        with self.running(root, cards, "watch", "--json", "--updates", "--no-notify"):
            yield Member(self, root, cards)

    @contextmanager
    def running(self, where: Path, output: Path, *arguments: str) -> Iterator[None]:
        with ExitStack() as cleanup:
            process = subprocess.Popen(
                [*SELF, *arguments],
                cwd=where,
                env=os.environ | self.env,
                stdout=cleanup.enter_context(output.open("wb")),
                stderr=cleanup.enter_context(output.with_suffix(".log").open("wb")),
                start_new_session=True,
                preexec_fn=die_with_parent,
            )
            cleanup.callback(process.wait)
            cleanup.callback(process.terminate)
            yield


class Member:
    def __init__(self, cast: Cast, root: Path, cards: Path) -> None:
        self.cast = cast
        self.root = root
        self._cards = cards
        link = Links(cast.folder / "home").find(root / ".git")
        assert link
        self.client = Client(link.server, link.membership.token, link.certificate)

    def edit(self, old: str, new: str, file: str = FILE) -> None:
        path = self.root / file
        path.write_text(path.read_text().replace(old, new))

    def cards(self) -> list[Intervention]:
        """What this member's own `podmate watch` has shown."""
        return [convert(line, Intervention) for line in self._shown() if "update" not in line]

    def updates(self) -> list[Update]:
        return [convert(line, Update) for line in self._shown() if "update" in line]

    def _shown(self) -> list[dict[str, object]]:
        return [*map(parse, self._cards.read_bytes().split(b"\n")[:-1])]
