"""How stale the page's graphs get: the time from each record in the log until MongoDB has a graph that includes it.

Every record counts, whether or not it changes the graph. MongoDB is asked five times a second, so a figure can be
that much too high, and never too low.
"""

import time
from bisect import bisect_left
from collections import defaultdict
from contextlib import contextmanager
from threading import Event, Thread

from pymongo import MongoClient

from benchmarks.support.material import show
from schemas.topics import EVENTS
from tests.support.commands import wait_for

POLL_SECONDS = 0.2


@contextmanager
def stale_graphs(stores):
    """Prints the figures for the records that are logged inside this block. Any load has to go on beyond it."""

    def poll():
        while not stop.wait(POLL_SECONDS):
            found = list(mongo.podmate.graphs.find({}, {"log_offset": 1}))
            now = time.time()
            for graph in found:
                shown[graph["_id"]].append((graph["log_offset"], now))

    def ends():
        return stores.run(lambda backend: backend.kafka.ends(EVENTS))

    shown, stop, thread = defaultdict(list), Event(), Thread(target=poll)
    with MongoClient(stores.addresses.mongo) as mongo:
        thread.start()
        try:
            starts = ends()
            yield
            stops = ends()
            logged = stores.run(lambda backend: _logged(backend.kafka, starts, stops))
            last = {pod: offset for pod, offset, _ in logged}
            wait_for(lambda: all(shown[pod] and shown[pod][-1][0] >= last[pod] for pod in last), 300)
        finally:
            stop.set()
            thread.join()
    waits = [shown[pod][bisect_left(shown[pod], (offset,))][1] - at for pod, offset, at in logged]
    show("From a record until the graph in MongoDB includes it", waits)
    print(f"  the stalest of {len(last)} graphs was {max(waits):.1f} s behind")


async def _logged(kafka, starts, stops):
    """Each record's pod, its offset, and when it was sent."""
    return [
        (message.key.decode(), message.offset, message.timestamp / 1000)
        for partition, (start, stop) in enumerate(zip(starts, stops, strict=True))
        async for batch in kafka.batches(EVENTS, partition, start, stop)
        for message in batch
    ]
