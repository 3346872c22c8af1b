"""Machines on one: each has a network namespace, a disk in memory, and one wire to a router that can drop packets.

The run first enters network, mount and process namespaces of its own. So it can reach nothing outside, its mounts and
names are seen by no one else, and the kernel ends and frees all of it when the run's first process ends.
"""

import ctypes
import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

# Reserved for benchmarks.
NETWORK, ROUTER = "198.18.0.0/16", ip_address("198.18.0.1")
DISK_BYTES = 2**31


def apart():
    """Put before a command. Whoever is not root becomes it in there, where the system allows that."""
    as_root = ["--map-root-user"] * bool(os.geteuid())
    namespaces = ["--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
    return ["setpriv", "--pdeathsig=KILL", "unshare", *as_root, *namespaces]


def why_not():
    """What keeps this system from having such machines, or None."""
    if not all(map(shutil.which, ("ip", "unshare", "setpriv", "mount"))):
        return "it needs Linux, with iproute2 and util-linux"
    trial = "mount -t tmpfs run /run && ip netns add one && ip link add type veth && ip rule add dport 9 blackhole"
    done = subprocess.run([*apart(), "sh", "-c", trial], capture_output=True, text=True)
    return f"{done.stderr.strip()} (it needs root, or user namespaces)" if done.returncode else None


class Machine(NamedTuple):
    name: str
    address: str
    disk: Path

    @property
    def inside(self):
        return "ip", "netns", "exec", self.name

    def accepts(self, port):
        with suppress(OSError), socket.create_connection((self.address, port), 0.2):
            return True
        return False

    def call(self, function, *arguments):
        """In a thread that is on this machine. A socket stays where it was made."""

        def there():
            with open(f"/run/netns/{self.name}") as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
            return function(*arguments)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(there).result()

    @contextmanager
    def disk_full(self):
        """It shrinks first, so that filling it takes little memory."""
        _run("mount", "-o", f"remount,size={shutil.disk_usage(self.disk).used + 2**25}", self.disk)
        filler = self.disk / "filler"
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while file.write(bytes(2**16)):
                pass
        assert shutil.disk_usage(self.disk).free < 2**20
        yield
        filler.unlink()
        _run("mount", "-o", f"remount,size={DISK_BYTES}", self.disk)


class Machines:
    """`laptops` is the machine that the run itself is on."""

    def __init__(self, folder):
        assert os.getpid() == 1, "only in namespaces of the run's own"
        self.folder, self.all = folder, {}
        _run("mount", "-t", "tmpfs", "run", "/run")
        _ip(None, "netns add router")
        _ip("router", "link set lo up", f"address add {ROUTER}/32 dev lo")
        _run("ip", "netns", "exec", "router", "sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        self.laptops = self._wire("laptops", f"netns attach laptops {os.getpid()}")

    def add(self, name):
        machine = self._wire(name, f"netns add {name}")
        machine.disk.mkdir()
        _run("mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", name, machine.disk)
        return machine

    @contextmanager
    def dropping(self, *flows):
        """Each flow is a source, a destination and perhaps a port there. None is any machine. No one is told."""
        rules = []
        for source, destination, *port in flows:
            ends = (one.address if one else "all" for one in (source, destination))
            rules.append("from {} to {}".format(*ends) + "".join(f" ipproto tcp dport {one}" for one in port))
        _ip("router", *(f"rule add {rule} blackhole" for rule in rules))
        yield
        _ip("router", *(f"rule delete {rule} blackhole" for rule in rules))

    def _wire(self, name, making):
        number = len(self.all) + 1
        machine = self.all[name] = Machine(name, str(ROUTER + number), self.folder / name)
        _ip(None, making)
        wire = f"wire{number}"
        link = f"link add name {wire} type veth peer name wire netns {name}"
        _ip("router", link, f"link set {wire} up", f"route add {machine.address} dev {wire}")
        own = "link set lo up", f"address add {machine.address} peer {ROUTER} dev wire", "link set wire up"
        _ip(name, *own, f"route add {NETWORK} via {ROUTER}")
        return machine


def _ip(namespace, *commands):
    _run("ip", *(["-netns", namespace] if namespace else []), "-batch", "-", given="\n".join(commands) + "\n")


def _run(*command, given=""):
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} {given}: {done.stderr}"
