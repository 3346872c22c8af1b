import os
import plistlib
import shutil
import subprocess
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

import pytest

from connectors.desktop import login
from connectors.git.plumbing.repository import locate
from connectors.git.work.reader import Reader
from schemas.errors import PodmateError
from tests.support.commands import podmate, refusal
from tests.support.repos import KEYED, causes, merged_by_git, numbered

COMPOSED, DECOMPOSED = (normalize(form, "caf\xe9.txt") for form in ("NFC", "NFD"))
COMMAND = ['/opt/my "tools" 100% $HOME/python', "-m", "podmate", "watch", "--all", "--home", "/a & <b>"]


def test_a_case_only_rename_is_followed_as_git_follows_it(origin):
    alice, bob = origin.pair()
    alice.git("config", "core.ignorecase", "true")
    alice.git("mv", "app.txt", "App.txt")
    alice.line(10, "hers", "App.txt")
    bob.line(30, "his")
    assert causes(alice, bob) == {"App.txt": "same_file"}
    bob.line(10, "his")
    alice.commit()
    assert causes(alice, bob) == {"App.txt": "same_lines"}
    assert merged_by_git(alice, bob) == {"App.txt"}


@pytest.mark.parametrize("names", [("Notes.md", "notes.md"), (DECOMPOSED, COMPOSED)])
def test_new_names_that_one_file_system_would_confuse_are_a_warning_and_no_conflict(origin, names):
    alice, bob = origin.pair()
    alice.write(names[0], "hers\n")
    bob.write(names[1], "his\n")
    assert causes(alice, bob) == {names[0]: "same_spelling"}
    assert merged_by_git(alice, bob) == set()


@pytest.mark.parametrize(
    ("setting", "event", "path"), [("ignorecase", "APP.TXT", "app.txt"), ("precomposeunicode", DECOMPOSED, COMPOSED)]
)
def test_a_file_event_in_another_spelling_finds_the_file(origin, setting, event, path):
    alice = origin.found({path: numbered()}).clone("alice")
    alice.git("config", f"core.{setting}", "true")
    reader = Reader(locate(alice.root), KEYED)
    for content, changed in (("edited\n", [path]), (numbered(), [])):
        alice.write(path, content)
        reader.refresh({event})
        assert [file.path for file in reader.work().changes.files] == changed


def test_a_pattern_matches_a_path_in_either_unicode_form(origin):
    alice = origin.found({".podmate.toml": f'ignore = ["{COMPOSED}", "x{DECOMPOSED}"]'}).clone("alice")
    assert alice.write(DECOMPOSED, "one").write(f"x{COMPOSED}", "two").changed() == {}


def test_line_endings_change_no_hash(origin):
    alice, bob = origin.found().clone("alice"), origin.clone("bob", "--config", "core.autocrlf=true")
    alice.line(10, "the same").write("new.txt", "one\ntwo\n")
    bob.replace("app.txt", "line 10\r\n", "the same\r\n").write("new.txt", "one\r\ntwo\r\n")
    assert alice.work().changes == bob.work().changes


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed")
def test_systemd_reads_the_unit_as_the_command_that_was_meant(tmp_path):
    program = tmp_path / "my tools 100% $HOME" / "python"
    program.parent.mkdir()
    program.symlink_to(shutil.which("true"))
    unit = tmp_path / "podmate.service"
    unit.write_bytes(login.entry([str(program), *COMMAND[1:]], {"PATH": "/a b:/c%d"}, tmp_path, "linux").content)
    env = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(["systemd-analyze", "--user", "verify", unit], capture_output=True, text=True, env=env)
    assert (done.returncode, "podmate.service" in done.stderr) == (0, False), done.stderr


def test_the_launchd_agent_and_the_windows_task_hold_the_command_as_data(tmp_path):
    agent = plistlib.loads(login.entry(COMMAND, {"PATH": "/x"}, tmp_path, "darwin").content)
    assert (agent["ProgramArguments"], agent["RunAtLoad"]) == (COMMAND, True)
    task = ElementTree.fromstring(login.entry([r"C:\A & B\python.exe", *COMMAND[1:]], {}, tmp_path, "win32").content)
    assert task.findtext(".//{*}Command") == r"C:\A & B\pythonw.exe"
    assert task.findtext(".//{*}Arguments").startswith('-m podmate watch --all --home "/a & <b>" --log ')
    with pytest.raises(PodmateError, match="not printable"):
        login.entry(COMMAND, {"PATH": "/x\nExecStart=other"}, tmp_path, "linux")


def test_install_can_be_undone_and_leaves_nothing_if_the_system_refuses(tmp_path):
    control, unit = tmp_path / "systemctl", tmp_path / "config/systemd/user/podmate.service"
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "XDG_CONFIG_HOME": str(tmp_path / "config")}
    control.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/asked"\n')
    control.chmod(0o755)

    podmate("watch", "--install", cwd=tmp_path, env=env)
    assert '"watch" "--all"' in unit.read_text()
    podmate("watch", "--uninstall", cwd=tmp_path, env=env)
    assert Path(tmp_path, "asked").read_text().splitlines()[1:] == [
        "--user enable --now podmate.service",
        "--user disable --now podmate.service",
    ]
    assert not unit.exists()

    control.write_text("#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n")
    assert "Failed to connect to bus" in refusal("watch", "--install", cwd=tmp_path, env=env)
    assert not unit.exists()
