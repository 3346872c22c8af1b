import os
import signal
from collections import defaultdict
from contextlib import ExitStack, closing

import pytest

from podmate.settings import cache_folder
from tests.support import gits
from tests.support.repos import Origin

# A shell starts background jobs with SIGINT ignored, and what the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--git", choices=gits.KINDS, default="path", help="Which git and ref format the tests use.")
    parser.addoption("--browser", choices=("chromium", "firefox"), default="chromium", help="For the page's tests.")
    parser.addoption("--long", action="store_true", help="Also run the tests that CI has no time for.")
    parser.addoption("--cases", type=int, help="Run only this many cases of each test, evenly spread.")


def pytest_configure(config):
    """Before anything is imported, since the product looks for git once."""
    gits.put_on_path(config.getoption("git"))


def pytest_report_header(config):
    return f"{gits.version()}, {gits.KINDS[config.getoption('git')]}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Side by side, each process starts its own server. The page's tests go apart, to even the two out."""
    if most := config.getoption("cases"):
        kept = set(spread(items, most))
        config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]
    for item in items:
        if item.get_closest_marker("long") and not config.getoption("long"):
            item.add_marker(pytest.mark.skip("`make test-all` runs it."))
        if "server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("page" if item.path.name.startswith("test_page") else "server"))


def spread(items, most):
    by_test = defaultdict(list)
    for item in items:
        by_test[item.nodeid.partition("[")[0]].append(item)
    return (cases[(2 * step + 1) * len(cases) // (2 * most)] for cases in by_test.values() for step in range(most))


@pytest.fixture(scope="session", autouse=True)
def isolated_from_the_user(tmp_path_factory, pytestconfig):
    """No test reads this machine's git settings or Podmate folders, apart from the shared download cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PODMATE_CACHE", str(cache_folder()))
        for name in [
            name
            for name in os.environ
            if name.startswith(("GIT_", "PODMATE_", "GEMINI_", "LIVEKIT_", "FORWARDED_")) and name != "PODMATE_CACHE"
        ]:
            patch.delenv(name)
        config = tmp_path_factory.mktemp("git") / "config"
        config.write_text(
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n'
        )
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_DEFAULT_REF_FORMAT", gits.KINDS[pytestconfig.getoption("git")])
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("PODMATE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PODMATE_DATA", str(tmp_path_factory.mktemp("no-server")))
        yield


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path)


@pytest.fixture
def outside():
    """Starts a stand-in for another's service."""
    with ExitStack() as started:
        yield lambda kind: started.enter_context(closing(kind()))
