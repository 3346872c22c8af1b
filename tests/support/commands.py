"""Runs `podmate` as a user does: as a process."""

import json
import os
import signal
import subprocess
import time

from podmate.settings import SELF


def wait_for(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def podmate(*arguments, cwd=None, env=None, code=0, stdin=None):
    done = subprocess.run(
        [*SELF, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        input=stdin,
    )
    assert done.returncode == code, done.stderr + done.stdout
    return done


def refusal(*arguments, **options):
    """The one sentence that a failing command prints."""
    done = podmate(*arguments, code=2, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def json_lines(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


class Background:
    def __init__(self, folder, *command, cwd=None, env=None):
        name = f"{command[-1].strip('-').replace('/', '_')[:20]}-{time.monotonic_ns()}"
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(
                command, cwd=cwd, env=os.environ | (env or {}), stdout=out, stderr=err, start_new_session=True
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def lines(self):
        return json_lines(self.out)

    def stop(self, number=signal.SIGINT):
        """As Ctrl-C does: to the whole process group."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, number)
        return self.process.wait(90)
