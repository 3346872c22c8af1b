"""Two machines on one: network namespaces, joined by a veth pair and to nothing else."""

import os
import secrets
import shlex
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from podmate.settings import SELF
from tests.support.commands import Background

# No proxy can be reached from there.
_DIRECT = {"NO_PROXY": "*", "no_proxy": "*"}


class Machine:
    def __init__(self, name, address, folder):
        self.name, self.address, self.folder = name, address, folder
        self.inside = ("ip", "netns", "exec", name)

    def run(self, *arguments, cwd=None, env=None, code=0):
        """All that the command printed, its output first."""
        command, env = [*self.inside, *SELF, *arguments], os.environ | _DIRECT | (env or {})
        done = subprocess.run(command, cwd=cwd or self.folder, env=env, capture_output=True, text=True)
        assert done.returncode == code, done.stderr + done.stdout
        return done.stdout + done.stderr

    @contextmanager
    def running(self, *arguments, cwd=None, env=None):
        env = _DIRECT | (env or {})
        process = Background(self.folder, *self.inside, *SELF, *arguments, cwd=cwd or self.folder, env=env)
        try:
            yield process
        finally:
            process.stop()

    def wrapped(self, program):
        """A program that runs that one on this machine."""
        script = self.folder / f"{self.name}.sh"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*self.inside, program])} "$@"\n')
        script.chmod(0o700)
        return script


def _ip(*arguments):
    return subprocess.run(["ip", *arguments], capture_output=True, text=True, check=True)


def _cannot(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"cannot make network namespaces: {reason}")


@contextmanager
def two_machines(folder):
    if not shutil.which("ip"):
        _cannot("needs Linux, and `ip` from iproute2")
    one, other = (Machine(f"podmate-{secrets.token_hex(4)}", f"192.0.2.{last}", folder) for last in (1, 2))
    with ExitStack() as made:
        try:
            for machine in (one, other):
                _ip("netns", "add", machine.name)
                made.callback(_ip, "netns", "delete", machine.name)
            _ip("-n", one.name, "link", "add", "name", "wire", "type", "veth", "peer", "wire", "netns", other.name)
        except subprocess.CalledProcessError as error:
            _cannot(f"{error.stderr.strip()} (it needs root)")
        for machine in (one, other):
            _ip("-n", machine.name, "address", "add", f"{machine.address}/24", "dev", "wire")
            for device in ("lo", "wire"):
                _ip("-n", machine.name, "link", "set", device, "up")
        yield one, other
