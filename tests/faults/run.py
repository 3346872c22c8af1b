"""One run: start a deployment, load it, strike it round by round, heal it, and judge what is left."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress
from random import Random
from threading import Event, Thread

import httpx

from connectors.gateway.client import Client
from podmate.server.backend import connect
from schemas.codec import plain
from schemas.domain.collisions import Intervention
from tests.faults import checks, feeds, strikes
from tests.faults.aftermath import Aftermath
from tests.faults.cluster import Stuck, until
from tests.faults.load import Load

ROUND_SECONDS = 12
LEAST_RATE = 30
MOST_RATE = 400
WATCHED_PODS = 5


class Run:
    def __init__(self, cluster, seed, rounds, signals, say):
        self.cluster, self.seed, self.rounds, self.signals, self.say = cluster, seed, rounds, signals, say
        self.struck, self.figures, self.violations = Counter(), {}, {}

    async def carry_out(self, seconds):
        timeout, self.over = httpx.Timeout(30), Event()
        try:
            async with connect(self.cluster.addresses) as backend:
                self.cluster.start_services()
                http = httpx.AsyncClient(base_url=self.cluster.url, timeout=timeout, trust_env=False)
                async with http, asyncio.timeout(seconds), asyncio.TaskGroup() as self.tasks:
                    tending = self.tasks.create_task(self.cluster.tend())
                    await self._phases(Load(self.seed, backend, http))
                    tending.cancel()
        except* Stuck as stuck:
            self.violations["did not recover"] = [str(error) for error in _leaves(stuck)]
        except* TimeoutError:
            self.violations["did not finish"] = [f"the run was given {seconds} s"]
        finally:
            self.over.set()

    async def _phases(self, load):
        await self.cluster.ready(self.cluster.children)
        await load.set_up()
        evidence = checks.Evidence(load.acknowledged, load.tried, load.unusable)
        for laptop in [laptop for laptop in load.laptops if laptop.token][:WATCHED_PODS]:
            evidence.shown[laptop.pod] = []
            Thread(target=self._watch, args=(laptop.token, evidence.shown[laptop.pod]), daemon=True).start()
        sending = self.tasks.create_task(load.run())
        for number in range(len(self.rounds)):
            await self._round(load, number)
        load.is_over = True
        await sending
        aftermath, healed_at = Aftermath(self.cluster, load, evidence), time.monotonic()
        try:
            await aftermath.drain()
        except Stuck as stuck:
            self.violations["lag did not drain"] = [str(stuck)]
        drained_in = time.monotonic() - healed_at
        await aftermath.gather()
        self.violations |= checks.violations(evidence)
        self._count(load, evidence, drained_in)

    async def _round(self, load, number):
        """The round's share of the signals is spread over it, and some load goes on for as long as it lasts."""
        faults, goal = self.rounds[number], self.signals * (number + 1) / len(self.rounds)
        load.rate = min(max((goal - len(load.acknowledged)) / ROUND_SECONDS, LEAST_RATE), MOST_RATE)

        async def is_sent():
            return len(load.acknowledged) >= goal

        async def send_share():
            await until(is_sent, "the round's signals to be acknowledged", math.inf)
            load.rate = LEAST_RATE

        # Half the pods fall silent for good, each in the midst of a round: later records could paper over damage.
        leaving = load.pods[len(load.pods) // 2 :][number :: len(self.rounds)]
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(send_share())
            for pod in leaving:
                asyncio.get_running_loop().call_later(Random(f"{self.seed}/{pod}").uniform(0, 4), load.silent.add, pod)
            for fault in faults:
                tasks.create_task(self._strike(load, fault))
        await self.cluster.ready(self.cluster.children)
        kinds = ", ".join(fault.kind for fault in faults)
        self.say(f"round {number + 1} of {len(self.rounds)}, {len(load.acknowledged):,} signals: {kinds}")

    async def _strike(self, load, fault):
        random = Random(fault.seed)
        await asyncio.sleep(fault.delay)
        if fault.kind == "kill-mongo":
            # Tokens are in Mongo alone, so no log can make up for one that is lost.
            with suppress(TimeoutError):
                await asyncio.wait_for(load.join(load.pods[0], "cy"), 3)
        if fault.action == "feed":
            await feeds.feed(load, fault, random)
        else:
            await strikes.ACTIONS[fault.action](self.cluster, fault, random)
        self.struck[fault.kind] += 1

    def _watch(self, token, shown):
        """What `podmate tail` would print."""
        for card in Client(self.cluster.url, token).news(self.over, lambda *_: None):
            if isinstance(card, Intervention):
                shown.append(plain(card))

    def _count(self, load, evidence, drained_in):
        log, published = evidence.log(), evidence.published()
        dropped = evidence.topics[checks.EVENTS].keys() - log.keys()
        self.figures = {
            "faults": self.struck.total(),
            "signals acknowledged": len(load.acknowledged),
            **load.counts,
            "log records": len(log),
            "log records fed": len(load.fed_to_log),
            "other log records dropped": len(dropped - load.fed_to_log),
            "interventions": len(published),
            "interventions published again": len(evidence.topics[checks.INTERVENTIONS]) - len(published),
            "interventions shown": sum(map(len, evidence.shown.values())),
            "documents compared": sum(map(len, evidence.live.values())),
            "exits and restarts": self.cluster.exits.total(),
            "seconds to drain": round(drained_in),
        }


def _leaves(error):
    if isinstance(error, BaseExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in _leaves(inner)]
    return [error]
