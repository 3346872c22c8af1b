"""As a process, `podmate check` says the same whoever did the work, and whatever state `watch` is in."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from itertools import product
from threading import Event
from types import SimpleNamespace

import pytest

from connectors.files.stamps import TICK_NS
from connectors.git.plumbing.command import GitFailed
from connectors.git.plumbing.sandbox import Sandbox
from podmate.laptop.answers import asking, keeping, question, serving
from podmate.laptop.answers.asking import SOCKET, answer_from_watch, open_channel
from podmate.laptop.background import Background as Jobs
from podmate.settings import SELF
from tests.answers.scene import CHANGES, HARMLESS, a_commit, a_save, a_variable, another_git
from tests.support.commands import Background, wait_for


def run(*flags, **options):
    """What it said, and the packages that it loaded."""
    command = [sys.executable, "-X", "importtime", *SELF[1:], "check", *flags]
    done = subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)
    lines = done.stderr.decode().splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time:")}
    return (done.returncode, done.stdout, [line for line in lines if not line.startswith("import time:")]), loaded


def at_a_terminal():
    import pty

    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        _, loaded = run(stdout=terminal)
        terminal.write(b"\0"), terminal.flush()
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(2**16)
        return shown, "click" in loaded


@pytest.fixture
def watching(scene, monkeypatch):
    """The part of `watch` that does checks, in this process. A busy machine is not taken for a hung `watch`."""
    for module, name in product((asking, serving), ("START_SECONDS", "ANSWER_SECONDS")):
        monkeypatch.setattr(module, name, 60)
    scene.memory.mkdir(0o700, parents=True)
    jobs = Jobs(Event())
    with serving.serving_checks(scene.memory, jobs):
        yield jobs
        jobs.stop.set(), jobs.offer({})
    assert jobs.failures == []


def test_a_repeated_check_says_the_same_and_loads_next_to_nothing(scene):
    for tree in (scene.me, scene.other):
        tree.write("é\x1b[2J.txt", tree.root.name)
    coloured, did_the_work = at_a_terminal()
    assert did_the_work and b"\x1b[31mcritical" in coloured and b"\x1b[2J" not in coloured
    assert at_a_terminal() == (coloured, False)
    (code, out, _), loaded = run()
    assert code == 1 and b"\x1b" not in out and "é".encode() in out
    assert loaded.isdisjoint({"click", "msgspec", "json", "pathlib", "typing", "subprocess", "hashlib"})
    assert "é".encode("latin-1") in run(env=os.environ | {"PYTHONIOENCODING": "latin-1"})[0][1]


def test_only_an_answer_that_is_this_users_alone_and_whole_is_believed(scene, ask, monkeypatch):
    monkeypatch.setenv("GIT_SECRET", "hunter2")
    answer = ask.full()
    (file,) = (scene.home / "answers").iterdir()
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert b"hunter2" not in file.read_bytes() and b"line 11" not in file.read_bytes()
    file.chmod(0o660)
    assert ask.kept() is None
    file.chmod(0o600)
    assert ask.kept() == answer
    with monkeypatch.context() as patch:
        patch.setattr("podmate.laptop.answers.kept.own_account", lambda: os.geteuid() + 1)
        assert ask.kept() is None
    file.write_bytes(file.read_bytes()[:-9])
    assert ask.kept() is None


def test_only_the_latest_answers_are_kept(scene, ask, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_ANSWERS", 1)
    ask.full(), ask.full("--json")
    assert (ask.kept(), bool(ask.kept("--json"))) == (None, True)


def test_a_check_works_where_nothing_can_be_kept(scene, ask):
    scene.home.mkdir(), (scene.home / "answers").touch()
    assert (ask.full()[0], ask.kept()) == (1, None)


def test_no_answer_is_kept_inside_a_checkout(scene, ask, monkeypatch):
    monkeypatch.setenv("PODMATE_HOME", str(scene.me.root / "home"))
    assert (ask.full()[0], (scene.me.root / "home/answers").exists()) == (1, False)


def test_windows_keeps_no_answer_and_its_watch_opens_no_socket(scene, ask, monkeypatch):
    monkeypatch.setattr(question, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(asking, "sys", SimpleNamespace(platform="win32"))
    scene.home.mkdir()
    with serving.serving_checks(scene.home, Jobs(Event())):
        assert ask.full()[0] == 1
        assert {"answers", SOCKET}.isdisjoint(os.listdir(scene.home))


def test_an_answer_for_which_git_failed_is_neither_kept_nor_given_by_watch(scene, watching, ask, monkeypatch):
    def fail(*_):
        raise GitFailed("No space left on device")

    monkeypatch.setattr(Sandbox, "commit", fail)
    assert (ask.kept(through=answer_from_watch), ask.full()[0], ask.kept()) == (None, 1, None)


def test_watch_answers_as_the_command_would_with_no_file_event(scene, watching, ask):
    assert (scene.memory / SOCKET).stat().st_mode & 0o777 == 0o600
    for act, flags in ((a_save, ()), (a_commit, ("--json", "--local"))):
        act(scene)
        assert ask.kept(*flags, through=answer_from_watch) == ask.kept(*flags) == ask.full(*flags)


def test_watch_leaves_a_check_to_the_command_when_its_variables_or_its_code_differ(scene, watching, ask, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(keeping, "LOADED_NS", 0)
        assert ask.kept(through=answer_from_watch) is None
    a_variable(scene)
    assert ask.kept(through=answer_from_watch) is None


def test_watch_resumes_no_check_once_its_code_has_been_replaced(scene, watching, ask, monkeypatch):
    module = scene.user.write("module.py", "").root / "module.py"
    loaded = keeping.loaded_code()
    monkeypatch.setattr(keeping, "loaded_code", lambda: [*loaded, str(module)])
    monkeypatch.setattr(keeping, "LOADED_NS", time.time_ns() + TICK_NS)
    for _ in range(2):
        a_save(scene)
        assert ask.kept(through=answer_from_watch)
    module.write_text("new"), a_save(scene)
    assert ask.kept(through=answer_from_watch) is None


def test_a_socket_that_others_can_use_is_not_asked_and_nonsense_does_not_stop_watch(scene, watching, ask):
    with socket.socket(fileno=open_channel(str(scene.memory), listens=False).detach()) as channel:
        channel.settimeout(30), channel.sendall(b"nonsense"), channel.shutdown(socket.SHUT_WR)
        assert channel.recv(1) == b""
    assert ask.kept(through=answer_from_watch)
    (scene.memory / SOCKET).chmod(0o666)
    assert ask.kept(through=answer_from_watch) is None


def test_a_watch_that_hangs_in_a_check_is_given_up_on(scene, watching, ask, monkeypatch):
    monkeypatch.setattr(asking, "ANSWER_SECONDS", 0.05)
    monkeypatch.setattr(serving._Checks, "_checked", lambda *_: watching.stop.wait())
    assert ask.kept(through=answer_from_watch) is None


def test_a_real_watch_answers_and_renews_and_is_not_needed_once_it_is_stopped_or_dead(scene, ask, tmp_path):
    watch = Background(tmp_path, *SELF, "watch", "--no-notify", cwd=scene.me.root)
    try:
        wait_for(lambda: "Watching" in watch.err)
        wait_for(lambda: "click" not in run()[1] or a_save(scene))
        scene.other.replace("app.txt", "theirs", "line 10")
        assert wait_for(ask.kept) == ask.full()
        watch.process.send_signal(signal.SIGSTOP)
        scene.other.line(10, "theirs")
        assert b"app.txt" in run()[0][1]
    finally:
        watch.stop(signal.SIGKILL)
    assert (scene.memory / SOCKET).exists()
    assert ask.kept("--json", through=answer_from_watch) is None


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_just_before_a_check_shows_while_a_real_watch_renews_answers(scene, ask, tmp_path, seed):
    chance = random.Random(seed)
    # After these, `watch` would rightly leave every check to the command.
    acts = [act for act in (*CHANGES, *HARMLESS) if act not in (a_variable, another_git)]
    watch = Background(tmp_path, *SELF, "watch", "--no-notify", cwd=scene.me.root)
    spared = 0
    try:
        wait_for(lambda: "Watching" in watch.err)
        for act in chance.sample(acts, len(acts)):
            scene.tree = chance.choice([scene.me, scene.other])
            act(scene)
            time.sleep(chance.choice([0, 0, chance.random()]))
            said, loaded = run()
            code, out, err = ask.full()
            assert said == (code, out, err.decode().splitlines()), act.__name__
            spared += "click" not in loaded
    finally:
        watch.stop()
    assert spared > len(HARMLESS)
