"""Capture from a real X server, where there is Xvfb."""

import shutil
import subprocess
import sys

import pytest

from connectors.desktop.screen import capturing
from schemas.errors import PodmateError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Displays are chosen this way only on Linux.")


@pytest.fixture
def display(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "320x200x24", "-wr", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        monkeypatch.delenv("XDG_SESSION_TYPE", raising=False)
        yield server
        server.terminate()


def test_the_monitor_is_captured_until_the_display_goes(display):
    taken = []
    with pytest.raises(PodmateError, match="Cannot capture the screen"), capturing(1) as take:
        taken.append(take().getcolors())
        display.terminate()
        display.wait()
        take()
    assert taken == [[(320 * 200, (255, 255, 255))]]


def test_a_monitor_that_is_not_there_is_named(display):
    with pytest.raises(PodmateError, match="no monitor 2: this machine has 1"), capturing(2):
        pass


@pytest.mark.parametrize(("session", "cause"), [("tty", "DISPLAY is not set"), ("wayland", "Wayland")])
def test_without_x11_the_cause_is_named(monkeypatch, session, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("XDG_SESSION_TYPE", session)
    with pytest.raises(PodmateError, match=cause), capturing(1):
        pass
