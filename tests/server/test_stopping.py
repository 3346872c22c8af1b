"""A request to stop `podmate up` is never lost, wherever it lands."""

import subprocess
import sys

import pytest

PROGRAM = """
import asyncio, os, signal, sys, time
from pathlib import Path
from podmate.server.local.stopping import until_stopped
from podmate.server.local.supervisor import Child, Supervisor

def terminate(*_):
    signal.raise_signal(signal.SIGTERM)

def while_restarting():
    os.register_at_fork(after_in_parent=terminate)
    child.process.kill()

def in_a_finaliser():
    type("Doomed", (), {"__del__": terminate})()

def in_a_background_task():
    async def background():
        terminate()
    async def main():
        await asyncio.wait([asyncio.create_task(background())])
    asyncio.run(main())

child = Child("sleeper", ["sleep", "600"], Path(), {}, lambda: True)
supervisor = Supervisor(Path("logs"), lambda _: None)
with until_stopped():
    try:
        supervisor.start([child])
        globals()[sys.argv[1]]()
        while True:
            supervisor.tend()
            time.sleep(0.01)
    finally:
        supervisor.stop()
print(child.process.returncode)
"""


@pytest.mark.parametrize("moment", ["while_restarting", "in_a_finaliser", "in_a_background_task"])
def test_sigterm_stops_it_and_its_latest_child(moment, tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM, moment], cwd=tmp_path, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, b"-15\n"), done.stderr
