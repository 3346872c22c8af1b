"""An idle stream of interventions asks Mongo now and then, for what the log does not announce."""

import asyncio

from podmate.server.backend import connect
from podmate.server.gateway.feeds import cards
from podmate.server.gateway.feeds.sse import KEEP_ALIVE


def test_it_finds_a_restored_card_and_ends_with_its_token(server, team, pair, collided, monkeypatch):
    async def until_news(stream):
        async with asyncio.timeout(10):
            while (event := await anext(stream, None)) == KEEP_ALIVE:
                pass
        return event

    async def test(_):
        token = pair[1].token
        async with connect(server.addresses) as backend:
            device = await backend.access.authenticate(token)
            await backend.db.interventions.delete_one({"_id": collided["_id"]})
            # This feed does not follow the log.
            stream = cards.Feed(backend).stream(device, token)
            assert [await anext(stream), await anext(stream)] == [KEEP_ALIVE] * 2

            await backend.db.interventions.insert_one(collided)
            assert collided["id"].encode() in await until_news(stream)
            await backend.access.revoke(team.pod, device.id)
            assert await until_news(stream) is None

    monkeypatch.setattr(cards, "KEEP_ALIVE_SECONDS", 0.25)
    monkeypatch.setattr(cards, "RECHECK_SECONDS", 1)
    server.with_kafka(test)
