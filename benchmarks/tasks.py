"""How soon a task's check is answered, through the gateway, Kafka and the real model."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product

from benchmarks.support.material import show
from tests.support.commands import wait_for
from tests.support.servers import Server, Team

OPEN_TASKS = 1_000
VERBS = ["Add", "Fix", "Speed up", "Document", "Test", "Redesign", "Log", "Cache", "Translate", "Audit", "Migrate"]
THINGS = ["invoices", "search", "avatars", "webhooks", "coupons", "refunds", "sessions", "exports", "maps", "reviews"]
PLACES = ["iOS", "Android", "the admin page", "the API", "billing", "the kiosk", "e-mail", "the CLI", "staging", "EU"]


def tasks(folder, repo):
    titles = [f"{verb} {thing} in {place}" for verb, thing, place in product(VERBS, THINGS, PLACES)]
    random.Random(0).shuffle(titles)
    server = Server(folder)
    team = Team(server.start(), folder)
    try:
        api = team.api("alice")

        def timed(how, title):
            started = time.perf_counter()
            answer = api.post(f"/v1/tasks/{how}", json={"title": title}).raise_for_status().json()
            return None if answer["lexical_only"] else time.perf_counter() - started

        wait_for(lambda: timed("check", "Warm up"), seconds=300)
        show("Task check, no open tasks", [timed("check", f"{title} now") for title in titles[-50:]])
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(partial(timed, "plan"), titles[:OPEN_TASKS]))
        time.sleep(2)
        show(f"Task check, {OPEN_TASKS:,} open tasks", [timed("check", title) for title in titles[OPEN_TASKS:-50]])
        show(f"Task start, {OPEN_TASKS:,} open tasks", [timed("start", title) for title in titles[-50:]])
    finally:
        server.stop()
