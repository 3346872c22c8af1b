"""How soon a save becomes a teammate's nudge: on an idle server, among 500 workspaces, and with vision busy too."""

import json
import sys
import time
from contextlib import ExitStack, contextmanager
from io import BytesIO
from threading import Event, Thread

from PIL import Image, ImageDraw

from benchmarks.support.floor import floor
from benchmarks.support.material import compare, longest_modules, mark_line, medium, module, show
from benchmarks.support.staleness import stale_graphs
from benchmarks.support.stores import Stores, spent, token_for
from benchmarks.support.teams import desks
from connectors.gateway.client import Client
from podmate.server.health import read_health
from schemas.domain.collisions import Intervention
from schemas.signals import Configured, Invited
from tests.support.commands import Background, wait_for
from tests.support.servers import Server, Team

FILES, ROUNDS, PODS, SCREENS = 40, 3, 50, 3


class Pair:
    """Alice has changed a line in each of the files. Bob changes the same lines in turn, and then takes it all back."""

    def __init__(self, team, origin):
        self.team = team
        self.alice, self.bob = (team.join(name, origin.clone(name)) for name in ("alice", "bob"))
        team.server.with_kafka(lambda kafka: kafka.signal(team.pod, Configured(settle_seconds=0, together_seconds=0)))
        self.paths = longest_modules(self.alice.repo, FILES)
        for path in self.paths:
            mark_line(self.alice.repo, path, 20, "hers")
        self.alice.watch(), self.bob.watch()
        news = Client(team.server.url, self.alice.token).news(Event(), print)
        self.stream = (one for one in news if isinstance(one, Intervention))
        self.save(self.paths[0])

    def save(self, path):
        started = time.perf_counter()
        mark_line(self.bob.repo, path, 20, "his")
        assert next(self.stream).path == path
        return time.perf_counter() - started

    def measure(self, beside=lambda path, text: None):
        ours, other = [], []
        for turn in range(ROUNDS):
            self.bob.repo.git("checkout", "--", ".")
            wait_for(lambda: not self.team.found("collisions", status={"$ne": "resolved"}))
            for path in self.paths:
                time.sleep(0.4)
                ours.append(self.save(path))
                time.sleep(0.2)
                other.append(beside(path, turn))
        return ours, other


def nudges(folder, repo):
    server, origin = Server(folder, {"PODMATE_PARTITIONS": ""}), medium(folder, repo)
    with ExitStack() as stack:
        stack.callback(server.start().stop)
        stack.callback((team := Team(server, folder)).close)
        pair = Pair(team, origin)
        with floor(server.addresses, origin.clone("floor")) as save:
            idle, least = pair.measure(save)
        show("File saved to nudge received by the teammate", idle)
        show("  a file event, one diff and three bare hops", least)
        compare(idle, least)
        with crowd(server, folder):
            stores = Stores(folder, server.addresses)
            with stale_graphs(stores), spent(server):
                loaded, _ = pair.measure()
            show(f"The same among {10 * PODS} workspaces in {PODS} pods", loaded)
            compare(loaded, idle)
            with screens(Team(server, folder)), stale_graphs(stores), spent(server):
                busy, _ = pair.measure()
            show("The same with vision busy too", busy)
            compare(busy, idle)


@contextmanager
def crowd(server, folder):
    async def invited(backend):
        tokens = {}
        for desk in (desk for n in range(PODS) for desk in desks(f"crowd{n}")):
            await backend.kafka.signal(desk.pod, Invited(desk.member))
            tokens.setdefault(desk.pod, {})[desk.member] = await token_for(backend, desk.pod, desk.member)
        return tokens

    stores = Stores(folder, server.addresses)
    (folder / "crowd.json").write_text(json.dumps([server.url, stores.run(invited)]))
    wait_for(lambda: server.db.pods.count_documents({"members": "member9"}) == PODS)
    load = Background(folder, sys.executable, "-m", "benchmarks.support.crowd", str(folder / "crowd.json"))
    try:
        wait_for(lambda: "ready" in load.out)
        yield
        lag = stores.run(read_health).lag
    finally:
        load.stop()
    counts = json.loads(load.out.splitlines()[-1])
    lost = f"{counts.get('refused', 0)} refused, {counts.get('streams lost', 0)} streams lost"
    print(f"  The load: {counts['reports'] / counts['seconds']:.0f} reports a second, {lost}; lag at the end {lag}")


@contextmanager
def screens(team):
    """Each shows another file every second, which is more than the reader can keep up with."""

    def share():
        while not stop.wait(1):
            for n, api in enumerate(apis):
                api.post("/v1/frames", content=pictures[(n + int(time.monotonic())) % 4]).raise_for_status()

    stop, apis = Event(), [team.api(f"viewer{n}") for n in range(SCREENS)]
    pictures, thread = [editor(n) for n in range(4)], Thread(target=share)
    thread.start()
    try:
        wait_for(lambda: team.found("screens"))
        yield
    finally:
        stop.set()
        thread.join()


def editor(number):
    picture, jpeg = Image.new("RGB", (1280, 720), (30 + 20 * number,) * 3), BytesIO()
    text = f"basket_{number}.py - shop - Visual Studio Code\n\n{module(f'basket_{number}', 3)}"
    ImageDraw.Draw(picture).multiline_text((40 + 60 * number, 6), text, "white", font_size=16)
    picture.save(jpeg, "JPEG")
    return jpeg.getvalue()
