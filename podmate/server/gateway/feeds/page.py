"""The page's stream: a whole snapshot whenever the pod changes, so resuming needs nothing but connecting again."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from msgspec.structs import replace
from pymongo.errors import PyMongoError

from podmate.server.accounts.access import Device
from podmate.server.backend import Backend
from podmate.server.delivery.pulls import recent_pulls
from podmate.server.gateway.feeds.cards import KEEP_ALIVE_SECONDS, Feed
from podmate.server.gateway.feeds.sse import KEEP_ALIVE, server_sent
from projections.queries import page, pods

POLL_SECONDS = 0.25
IDLE_SECONDS = 2
REFRESH_SECONDS = 60
"""Heartbeats are not in the log, so the time that each workspace last reported changes with no new version."""


async def snapshots(backend: Backend, device: Device, token: str, feed: Feed) -> AsyncGenerator[bytes, None]:
    """Ends when the token is revoked or Mongo goes away. The page connects again, and is told which."""
    sent = None
    sent_at = 0.0
    alive_at = 0.0
    with suppress(PyMongoError):
        while not feed.closed and await backend.access.authenticate(token):
            version = await pods.version(backend.db, device.pod)
            now = time.monotonic()
            # Pull requests are not in the log either.
            pulls = await recent_pulls(backend, device)
            behind = await feed.lag.of(device.pod)
            if (version, pulls, behind) != sent or now - sent_at > REFRESH_SECONDS:
                heard = await backend.access.heard(device.pod)
                if snapshot := await page.snapshot(backend.db, device.pod, device.member, heard):
                    sent = (version, pulls, behind)
                    sent_at = now
                    alive_at = now
                    uncompared = replace(snapshot.uncompared, behind=behind)
                    yield server_sent("snapshot", replace(snapshot, pulls=pulls, uncompared=uncompared), version or 0)
            if now - alive_at > KEEP_ALIVE_SECONDS:
                alive_at = now
                yield KEEP_ALIVE
            await feed.changes.beyond(device.pod, -1 if version is None else version, IDLE_SECONDS)
            await asyncio.sleep(POLL_SECONDS)
