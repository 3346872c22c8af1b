"""Real Chromium, and what the tests read off the page."""

import os
import shutil
from itertools import combinations
from pathlib import Path

import pytest

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}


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


def shoot(page, name):
    """Keeps a screenshot in the folder that SCREENSHOTS names, if it names one."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
