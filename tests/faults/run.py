"""One run: start a deployment, load it, strike it round by round, heal it, and judge what is left."""

import asyncio
import math
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from random import Random
from threading import Event, Thread

import httpx

from connectors.gateway.client import Client
from podmate.server.backend import connect
from schemas.codec import plain
from schemas.domain.collisions import Intervention
from tests.faults import checks, feeds, probes, strikes
from tests.faults.aftermath import Aftermath
from tests.faults.cluster import PATIENCE_SECONDS, Stuck, until
from tests.faults.gateways import Gateways
from tests.faults.load import Load
from tests.faults.model import Model
from tests.faults.replicated import outages
from tests.faults.replicated.deployment import Replicated

ROUND_SECONDS = 12
LEAST_RATE = 30
MOST_RATE = 400
WATCHED_PODS = 5
HOOKED_PODS = 2
JOINS_IN_AN_OUTAGE = 8


class Run:
    """`upgrade` is awaited under load, before the first round."""

    def __init__(self, cluster, seed, rounds, signals, saves, say, upgrade=None):
        self.cluster, self.seed, self.rounds, self.signals, self.say = cluster, seed, rounds, signals, say
        self.upgrade, self.struck, self.figures, self.violations, self.outages = upgrade, Counter(), {}, {}, []
        self.saves = saves

    async def carry_out(self, seconds, broker_away=False):
        cluster, self.over = self.cluster, Event()
        http = httpx.AsyncClient(timeout=httpx.Timeout(30, connect=2), trust_env=False)
        try:
            async with http, asyncio.timeout(seconds), asyncio.TaskGroup() as self.tasks:
                tending = self.tasks.create_task(cluster.tend())
                if broker_away:
                    await cluster.start_without_a_broker()
                else:
                    cluster.start_services()
                # Only now, so that the topics are made by the product that is on trial.
                await cluster.whole()
                async with connect(cluster.addresses) as backend:
                    gateways = Gateways(cluster.urls, http, Random(self.seed))
                    await self._phases(Load(self.seed, backend, gateways, "vision" in cluster.stages, self.saves))
                tending.cancel()
        except* Stuck as stuck:
            self.violations["did not recover"] = [str(error) for error in _leaves(stuck)]
        except* TimeoutError:
            self.violations["did not finish"] = [f"the run was given {seconds} s"]
        finally:
            self.over.set()

    async def _phases(self, load):
        await load.set_up()
        self.say("started")
        evidence = checks.Evidence(load.acknowledged, load.tried, load.unusable, Model(load.meant), shown=load.shown)
        if "deliver" in self.cluster.stages:
            evidence.hooked = [*load.shown][:HOOKED_PODS]
            evidence.delivered = await self.cluster.add_webhooks(load.backend, evidence.hooked)
        watchers = [laptop for laptop in load.laptops if laptop.token][:WATCHED_PODS]
        for number, one in enumerate({one.pod: one for one in watchers + load.teammates}.values()):
            client = Client(self.cluster.urls[number % len(self.cluster.urls)], one.token)
            Thread(target=self._watch, args=(client, load.shown.setdefault(one.pod, [])), daemon=True).start()
        sending = self.tasks.create_task(load.run())
        if self.upgrade:
            load.rate, load.has_plans = LEAST_RATE, False
            await self.upgrade(load)
            self.struck["upgrade"] += 1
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
        self.say("drained")
        await aftermath.gather()
        self.violations |= checks.violations(evidence)
        self._count(load, evidence, drained_in)

    async def _round(self, load, number):
        """The round's share of the signals is spread over it, and some load goes on for as long as it lasts."""
        faults, goal = self.rounds[number], self.signals * (number + 1) / len(self.rounds)
        turns = (goal - len(load.acknowledged)) / (1 + self.saves / 2)
        load.rate = max(min(turns / ROUND_SECONDS, MOST_RATE / (1 + self.saves)), LEAST_RATE)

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
        await self.cluster.whole()
        kinds = ", ".join(fault.kind for fault in faults)
        self.say(f"round {number + 1} of {len(self.rounds)}, {len(load.acknowledged):,} signals: {kinds}")

    async def _strike(self, load, fault):
        random = Random(fault.seed)
        await asyncio.sleep(fault.delay)
        async with asyncio.TaskGroup() as joining:
            if fault.target == "mongo":
                # Tokens are in Mongo alone, so no log can make up for one that is lost.
                with suppress(TimeoutError):
                    await asyncio.wait_for(load.join(load.pods[0], "cy"), 3)
                for delay in range(JOINS_IN_AN_OUTAGE):
                    joining.create_task(self._join_after(load, delay / 2))
            if fault.action == "feed":
                await feeds.feed(load, fault, random)
            elif isinstance(self.cluster, Replicated):
                await outages.strike(self.cluster, fault, random, partial(self._served, load))
            else:
                await strikes.ACTIONS[fault.action](self.cluster, fault, random)
        self.struck[fault.kind] += 1

    async def _join_after(self, load, seconds):
        await asyncio.sleep(seconds)
        await load.join(load.pods[0], "cy")

    async def _served(self, load, despite):
        began = time.monotonic()
        try:
            await asyncio.wait_for(probes.served(load, despite), 2 * PATIENCE_SECONDS)
        except TimeoutError:
            raise Stuck(f"Kafka took no signals despite {despite}") from None
        self.outages.append(round(time.monotonic() - began))
        self.say(f"serving again {self.outages[-1]} s after {despite}")

    def _watch(self, client, shown):
        """What `podmate tail` would print."""
        for card in client.news(self.over, lambda *_: None):
            if isinstance(card, Intervention):
                shown.append(plain(card))

    def _count(self, load, evidence, drained_in):
        log, published = evidence.log(), evidence.published()
        dropped = evidence.topics[checks.EVENTS].keys() - log.keys()
        self.figures = {
            "faults": self.struck.total(),
            "signals acknowledged": len(load.acknowledged),
            **load.counts + Counter({"sends repeated": load.gateways.repeats}),
            "answers": sum(len(card.answers) for card in evidence.model.cards),
            "plans": sum(len(pod.plans) for pod in evidence.model.pods.values()),
            "tasks": sum(len(pod.tasks.all) for pod in evidence.model.pods.values()),
            "interventions about screens": sum(card["kind"] == "screen" for card in published.values()),
            "tokens": len(load.tokens),
            "log records": len(log),
            "log records fed": len(load.fed_to_log),
            "other log records dropped": len(dropped - load.fed_to_log),
            "interventions": len(published),
            "interventions published again": len(evidence.topics[checks.INTERVENTIONS]) - len(published),
            "interventions shown": sum(map(len, evidence.shown.values())),
            "webhooks delivered": len(evidence.delivered),
            "documents compared": sum(map(len, evidence.live.values())),
            "exits and restarts": self.cluster.exits.total(),
            "seconds to drain": round(drained_in),
        } | ({"most seconds to serve again": max(self.outages)} if self.outages else {})


def _leaves(error):
    if isinstance(error, BaseExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in _leaves(inner)]
    return [error]
