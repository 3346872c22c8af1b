import re
from contextlib import nullcontext
from functools import cache, partial

import pytest
from playwright.sync_api import sync_playwright

from tests.support.bench import run_on_bench
from tests.support.browser import DESKTOP, Firefox, launch, sign_in
from tests.support.commands import wait_for
from tests.support.servers import Server, Team, containers, docker_answers


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with containers() if docker_answers() else nullcontext({}) as env:
        running = Server(tmp_path_factory.mktemp("server"), env)
        try:
            yield running.start()
        finally:
            running.stop()


@pytest.fixture
def team(server, tmp_path):
    made = Team(server, tmp_path)
    yield made
    made.close()


@pytest.fixture
def pair(team, origin):
    return [team.join(name, repo) for name, repo in zip(("alice", "bob"), origin.pair(), strict=True)]


@pytest.fixture
def collided(team, pair):
    """The intervention for a conflict between alice and bob."""
    for member in pair:
        member.repo.line(10, member.name)
        member.run("watch", "--once")
    return wait_for(lambda: team.found("interventions"))[0]


@pytest.fixture
def on_bench(server, tmp_path):
    return partial(run_on_bench, server, tmp_path)


@pytest.fixture(scope="module")
def browsers():
    """Gives a browser by its name, and starts each only when it is first wanted."""
    with sync_playwright() as playwright:
        yield cache(lambda name: Firefox(playwright) if name == "firefox" else launch(playwright))


@pytest.fixture
def browser(browsers, request):
    return browsers(getattr(request, "param", request.config.getoption("browser")))


@pytest.fixture
def visit(browser):
    contexts, errors = [], []

    def open_page(url, viewport=DESKTOP, **options):
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: re.search("Content.Security", message.text) and errors.append(message.text))
        sign_in(page, url) if "/join#" in url else page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
