"""Real Chromium and Firefox, and what the tests read off the page."""

import os
import shutil
from functools import cache, partial
from itertools import combinations
from pathlib import Path

import pytest

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
LAPTOP = {"width": 1280, "height": 800}
BROWSERS = ("chromium", "firefox")

in_each_browser = pytest.mark.parametrize("browser", BROWSERS, indirect=True)
"""Any other test runs in Chromium, or in the one that `--browser` names."""


def chromium(playwright):
    on_path = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    found = next(
        (path for path in (*on_path, playwright.chromium.executable_path) if path and Path(path).exists()), None
    )
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium: run `playwright install chromium`")
    return found


def launch(playwright, program=None):
    program = program or chromium(playwright)
    return playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


def launch_firefox(playwright, reduced_motion=False):
    """The Firefox that people use, over WebDriver BiDi, which cannot emulate media features for one context."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Firefox on PATH")
    # Scrollbars take no room, as on a phone and in headless Chromium.
    preferences = {"ui.prefersReducedMotion": int(reduced_motion), "ui.useOverlayScrollbars": 1}
    return playwright.firefox.launch(channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences)


class Firefox:
    """Opens contexts as Chromium does. Those with reduced motion are in a second process.

    `fill` reaches no React `onChange` there, so use `press_sequentially` for that. `route.fetch` cannot send a body.
    """

    def __init__(self, playwright):
        self._launched = cache(partial(launch_firefox, playwright))

    def new_context(self, reduced_motion=None, **options):
        return self._launched(reduced_motion == "reduce").new_context(**options)


def sign_in(page, invite):
    page.goto(invite)
    page.get_by_role("button", name="Sign in as").click()
    page.wait_for_url("**/?pod=*")


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def settled(page):
    page.wait_for_selector("svg[data-settled=true] [data-label]")
    return page


def overlapping_labels(page):
    """From the browser's own bounding boxes of the text."""
    boxes = page.eval_on_selector_all(
        "[data-label] text",
        "all => all.map(text => ({...text.getBoundingClientRect().toJSON(), text: text.textContent}))",
    )
    return [
        (a["text"], b["text"])
        for a, b in combinations(boxes, 2)
        if a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]
    ]


def shoot_both(page, name):
    """On a laptop and on a phone, where nothing may stick out sideways."""
    for size, viewport in (("phone", PHONE), ("laptop", LAPTOP)):
        page.set_viewport_size(viewport)
        page.wait_for_function("width => document.documentElement.scrollWidth === width", arg=viewport["width"])
        shoot(page, f"{name}-{size}")


def shoot(page, name):
    """Keeps a screenshot in the folder that SCREENSHOTS names, if it names one."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
