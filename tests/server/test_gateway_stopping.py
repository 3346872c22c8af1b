import asyncio

import httpx

from podmate.server.gateway.address import listen
from podmate.server.gateway.server import _config, _Server


def test_a_request_that_outlasts_the_gateway_is_told_to_try_again():
    async def ask():
        async def slow(*_):
            server.should_exit = True
            await asyncio.Event().wait()

        server = _Server(_config(slow))
        with listen("127.0.0.1", 0) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            async with httpx.AsyncClient(trust_env=False, timeout=60) as http:
                return (await asyncio.gather(http.get(url), server.serve([listener])))[0]

    response = asyncio.run(ask())
    assert (response.status_code, response.headers.get("Retry-After")) == (503, "2")
