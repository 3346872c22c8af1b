"""Load on a gateway, as a process of its own: sidecars that each report every five seconds and hold their two streams.

`python -m benchmarks.support.crowd FILE` takes the address and the tokens from FILE. It prints `ready` once all are at
work, and its counts when it is interrupted. It speaks HTTP by hand, to leave the cores to the server.
"""

import asyncio
import json
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import uvloop

from benchmarks.support.teams import desks
from podmate.server.gateway.server import allow_many_connections
from schemas.codec import encode

EVERY_SECONDS = 5

counts = Counter()


class Listening(asyncio.Protocol):
    def data_received(self, data):
        counts["stream bytes"] += len(data)

    def connection_lost(self, error):
        counts["streams lost"] += 1


def request(method, path, token, body=b""):
    head = f"{method} {path} HTTP/1.1\r\nHost: podmate\r\nAuthorization: Bearer {token}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def sidecar(host, port, desk, token):
    await asyncio.sleep(random.Random(token).uniform(0, EVERY_SECONDS))
    for path in ("/v1/interventions", "/v1/neighbours"):
        stream, _ = await asyncio.get_running_loop().create_connection(Listening, host, port)
        stream.write(request("GET", path, token))
    due = time.monotonic()
    while True:
        # After five seconds the real client's connection has closed too.
        reader, writer = await asyncio.open_connection(host, port)
        writer.write(request("POST", "/v1/reports", token, encode(desk.work().report())))
        counts["reports" if b" 202 " in await reader.readline() else "refused"] += 1
        writer.close()
        await asyncio.sleep((due := due + EVERY_SECONDS) - time.monotonic())


async def main(url, tokens):
    address, stop = urlsplit(url), asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, stop.set)
    async with asyncio.TaskGroup() as group:
        everyone = [(desk, members[desk.member]) for pod, members in tokens.items() for desk in desks(pod)]
        tasks = [group.create_task(sidecar(address.hostname, address.port, *one)) for one in everyone]
        await asyncio.sleep(4 * EVERY_SECONDS)
        print("ready", flush=True)
        counts.clear()
        started = time.monotonic()
        await stop.wait()
        print(json.dumps({**counts, "seconds": time.monotonic() - started}), flush=True)
        for task in tasks:
            task.cancel()


if __name__ == "__main__":
    allow_many_connections()
    uvloop.run(main(*json.loads(Path(sys.argv[1]).read_text())))
