"""How much the topics grow in an engineer's day, through the real git reader, gateway and broker.

The day is four branches of 500 saves. Each branch changes six long modules in 25 places, and is committed five times.
"""

import random
import time
from contextlib import contextmanager
from itertools import count, repeat

from benchmarks.support.material import longest_modules, medium
from benchmarks.support.stores import Stores
from connectors.git.keyed_hashes import Keyed
from connectors.sidecar.worktree import Follower
from podmate.server.health import read_health
from schemas.codec import encode
from schemas.domain.work import Report
from schemas.topics import EVENTS, SIGNALS
from tests.support.commands import wait_for
from tests.support.given import hashed
from tests.support.repos import KEYED
from tests.support.servers import Server, Team

BRANCHES, SAVES_EACH, COMMIT_EVERY = 4, 500, 100
SAVES_A_SECOND = 20
FIRST_SEQ = 1_798_000_000_000_000


def day(checkout, keys):
    """What the sidecar reads after each save or commit. It takes the next key after each commit."""
    chance, modules, start = random.Random(0), longest_modules(checkout, 10), checkout.git("rev-parse", "HEAD").strip()
    for branch in range(BRANCHES):
        checkout.git("checkout", "-q", "-b", f"topic-{branch}", start)
        paths = chance.sample(modules, 6)
        for save in range(SAVES_EACH):
            if save % COMMIT_EVERY == 0:
                follower = Follower(checkout.root, keyed := next(keys))
            if save % 20 == 0:
                path, place = chance.choice(paths), chance.random()
                lines = (checkout.root / path).read_text().split("\n")
                at = int(place * (len(lines) - 1))
            if save % 4 == 0:
                lines.insert(at, f"{lines[at][: len(lines[at]) - len(lines[at].lstrip())]}value_{save} = 1")
            else:
                lines[at] += f" + step_{save}"
            checkout.write(path, "\n".join(lines))
            follower.saved(path)
            yield follower.read()
            if (save + 1) % COMMIT_EVERY == 0:
                checkout.commit()
                yield Follower(checkout.root, keyed).read()


def growth(folder, repo):
    origin = medium(folder, repo)
    with one_partition(folder / "quiet") as server:
        api = Team(server, folder).api("alice")

        async def save_all(kafka):
            """Each waits for the last to be logged, as saves that are seconds apart would."""
            for seq, work in enumerate(day(origin.clone("alice"), repeat(KEYED)), FIRST_SEQ):
                before = await kafka.end(EVENTS, 0)
                post(api, seq, work)
                while await kafka.end(EVENTS, 0) == before:
                    pass

        server.with_kafka(save_all)
        print(f"{BRANCHES * SAVES_EACH:,} saves by one engineer on a quiet server:")
        sizes(server)

    with one_partition(folder / "busy") as server:
        # Each stretch between two commits goes to a pod of its own, with its own key, so no two share a hash.
        works = [*day(origin.clone("many"), (Keyed(bytes([number]) * 32) for number in count()))]
        stretches = [works[start : start + COMMIT_EVERY + 1] for start in range(0, len(works), COMMIT_EVERY + 1)]
        apis = [Team(server, folder).api("alice") for _ in stretches]
        for seq, turn in enumerate(zip(*stretches, strict=True), FIRST_SEQ):
            for api, work in zip(apis, turn, strict=True):
                post(api, seq, work)
                time.sleep(1 / SAVES_A_SECOND)
        wait_for(lambda: not Stores(folder, server.addresses).run(read_health).lag["decide"])
        print(f"The same saves by {len(apis)} engineers in one partition, at up to {SAVES_A_SECOND} a second:")
        sizes(server)


@contextmanager
def one_partition(folder):
    folder.mkdir()
    server = Server(folder, {"PODMATE_RATE_LIMIT": "1000", "PODMATE_PARTITIONS": "1", "PODMATE_MODEL": "none"})
    try:
        yield server.start()
    finally:
        server.stop()


def post(api, seq, work):
    api.post("/v1/reports", content=encode(Report(hashed("laptop"), seq, work))).raise_for_status()


def sizes(server):
    for topic in (EVENTS, SIGNALS):
        values = server.messages(topic, "any")
        stored = sum(path.stat().st_size for path in server.data.glob(f"kafka/log/{topic}-*/*.log"))
        print(f"  {topic}: {stored / 1e6:.2f} MB on disk, {sum(map(len, values)) / 1e6:.2f} MB as JSON")
