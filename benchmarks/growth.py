"""How much the topics grow in an engineer's day, through the real git reader, gateway and broker.

The day is four branches of 500 saves. Each branch changes six long modules in 25 places, and is committed five times.
"""

import random

from benchmarks.material import longest_modules, medium
from connectors.git.follower import Follower
from schemas.codec import encode
from schemas.topics import EVENTS, SIGNALS
from schemas.work import Report
from tests.support.given import hashed
from tests.support.repos import KEYED
from tests.support.servers import Server, Team

BRANCHES, SAVES_EACH = 4, 500


def day(checkout):
    """What the sidecar reads after each save or commit."""
    chance, modules, start = random.Random(0), longest_modules(checkout, 10), checkout.git("rev-parse", "HEAD").strip()
    for branch in range(BRANCHES):
        checkout.git("checkout", "-q", "-b", f"topic-{branch}", start)
        follower, paths = Follower(checkout.root, KEYED), chance.sample(modules, 6)
        for save in range(SAVES_EACH):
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
            if save % 100 == 99:
                checkout.commit()
                yield (follower := Follower(checkout.root, KEYED)).read()


def growth(folder, repo):
    server = Server(folder, {"PODMATE_RATE_LIMIT": "1000"})
    team = Team(server.start(), folder)
    try:
        api = team.api("alice")

        async def end(kafka):
            return await kafka.end(EVENTS, kafka.partition_of(team.pod))

        async def save_all(kafka):
            """Each waits for the last to be logged, as saves that are seconds apart would: batches compress better."""
            for seq, work in enumerate(day(medium(folder, repo).clone("alice")), 1_798_000_000_000_000):
                before = await end(kafka)
                api.post("/v1/reports", content=encode(Report(hashed("laptop"), seq, work))).raise_for_status()
                while await end(kafka) == before:
                    pass

        server.with_kafka(save_all)
        for topic in (EVENTS, SIGNALS):
            values = server.messages(topic, team.pod)
            stored = sum(path.stat().st_size for path in server.data.glob(f"kafka/log/{topic}-*/*.log"))
            plain = f"{sum(map(len, values)) / 1e6:.2f} MB as JSON, {len(values):,} records"
            print(f"{topic} after {BRANCHES * SAVES_EACH:,} saves: {stored / 1e6:.2f} MB on disk, {plain}")
    finally:
        server.stop()
