"""The laptops' way to the gateways: each attempt goes to any of them, as through a balancer."""

import asyncio
from collections import Counter
from contextlib import suppress

import httpx

from tests.faults.cluster import Stuck


class Gateways:
    """`served` counts the requests that each has granted, and `repeats` those that had to be made again."""

    def __init__(self, urls, http, random):
        self.urls, self.http, self.random, self.served, self.repeats = urls, http, random, Counter(), 0
        self.try_again_at = {429, 503}

    async def ask(self, method, path, content=b"", token=None, may_lack=False):
        """Until it is granted. With `may_lack`, None if the gateway does not know of what the path names."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        while True:
            wait, url = 1.0, self.random.choice(self.urls)
            with suppress(httpx.TransportError):
                response = await self.http.request(method, url + path, content=content, headers=headers)
                if response.is_success:
                    self.served[url] += 1
                    return response.json()
                if response.status_code == 404 and may_lack:
                    return None
                if response.status_code not in self.try_again_at:
                    raise Stuck(f"the gateway answered {path} with {response.status_code}: {response.text[:200]}")
                wait = float(response.headers.get("Retry-After", wait))
            self.repeats += 1
            await asyncio.sleep(wait)
