"""The installers, in temporary homes and repositories, and the pre-push hook under a real `git push`."""

import json
import os
import subprocess
import sys

import pytest

from connectors.hooks import pre_push, switches
from connectors.hooks.install import command_line, install, settings_path, uninstall
from podmate.settings import SELF
from schemas.errors import PodmateError
from tests.agents.calling import call
from tests.support.commands import podmate, refusal

THEIRS = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint é"}]}], "Stop": []}
SETTINGS = json.dumps({"model": "é", "hooks": THEIRS, "env": {}}, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def commands(path, event="PreToolUse"):
    return [hook["command"] for group in json.loads(path.read_bytes())["hooks"][event] for hook in group["hooks"]]


@pytest.mark.parametrize(
    "saved",
    [
        SETTINGS.encode(),
        SETTINGS.encode("utf-8-sig"),
        SETTINGS.encode("utf-16"),
        SETTINGS.replace("\n", "\r\n").encode(),
        SETTINGS.replace("  ", "\t").encode(),
        b'{"a":[1, 2.50, 1e400],"b":{"hooks":"\\ud800 }"}}',
        b'{\n    "allow": ["a", "b"]\n}',
    ],
    ids=["plain", "bom", "utf-16", "crlf", "tabs", "one line", "no hooks"],
)
def test_installing_loses_nothing_and_uninstalling_restores_every_byte(tmp_path, saved):
    path = tmp_path / "settings.json"
    path.write_bytes(saved), path.chmod(0o640)
    assert install(path, "claude-code", SELF)
    installed = path.read_bytes()
    before, after = json.loads(saved), json.loads(installed)
    assert after["hooks"]["PreToolUse"].pop()["hooks"][0]["command"].endswith("-m podmate hook claude-code")
    assert after == {"hooks": {"PreToolUse": []}} | before
    assert installed[:1] == saved[:1] and installed.count(b"\r\n") == installed.count(b"\n") * (b"\r" in saved)
    assert not install(path, "claude-code", SELF) and path.read_bytes() == installed
    assert uninstall(path, "claude-code") and not uninstall(path, "claude-code")
    assert path.read_bytes() == saved and path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "saved",
    [
        b"{",
        b"[]",
        b'{"a": 1} // note',
        b'{"hooks": []}',
        b'{"hooks": {"PreToolUse": {}}}',
        b'{"a": 1, "a": 2}',
        b"\xff",
    ],
)
def test_a_file_that_cannot_be_read_whole_is_left_alone(tmp_path, saved):
    (path := tmp_path / "settings.json").write_bytes(saved)
    with pytest.raises(PodmateError, match=r"settings\.json .* left as it is"):
        install(path, "codex", SELF)
    assert path.read_bytes() == saved


def test_an_earlier_installation_is_replaced_and_the_users_own_command_is_not(tmp_path):
    earlier = ["podmate hook codex", "'/old place/python' -P -m podmate hook codex", "lint && podmate hook codex"]
    group = {"hooks": [{"type": "command", "command": command} for command in earlier]}
    (real := tmp_path / "dotfiles.json").write_text(json.dumps({"hooks": {"PreToolUse": [group]}}))
    (path := tmp_path / "hooks.json").symlink_to(real)
    install(path, "codex", SELF)
    assert path.is_symlink() and commands(real) == [earlier[2], command_line(SELF, "codex")]


def test_the_installed_command_runs_from_a_path_that_needs_quoting(trees, tmp_path):
    (odd := tmp_path / "it's $HOME & more").symlink_to(sys.prefix)
    install(path := tmp_path / "settings.json", "gemini", [str(odd / os.path.relpath(SELF[0], sys.prefix)), *SELF[1:]])
    sent = json.dumps(call(trees[0].root, "read_file", "AfterTool", file_path="app.py"))
    assert "step_1" in subprocess.check_output(commands(path, "AfterTool")[0], shell=True, input=sent, text=True)


def test_on_windows_the_command_suits_the_shell_that_runs_it():
    spaced = ["C:\\Users\\Jo O'Neil\\python.exe"]
    assert command_line(["C:\\py\\python.exe"], "codex", "win32") == "C:/py/python.exe hook codex"
    assert command_line(spaced, "gemini", "win32") == "& 'C:/Users/Jo O''Neil/python.exe' hook gemini"
    assert command_line(spaced, "claude-code", "win32") == """'C:/Users/Jo O'"'"'Neil/python.exe' hook claude-code"""


def test_the_command_installs_for_the_user_or_the_project(trees, home, monkeypatch):
    root = trees[0].root
    assert "Added" in podmate("hook", "claude-code", "--install", cwd=root).stdout
    assert "out of your commits" in podmate("hook", "codex", "--install", "--project", cwd=root / "lib").stdout
    assert commands(home / ".claude/settings.json") == [command_line(SELF, "claude-code")]
    assert commands(root / ".codex/hooks.json") == [command_line(SELF, "codex")]
    podmate("hook", "claude-code", "--uninstall")
    assert not (home / ".claude/settings.json").exists()
    assert "Name one of claude-code" in refusal("hook", "claud", "--install")
    assert "not inside a git checkout" in refusal("hook", "gemini", "--install", "--project", cwd=home)
    monkeypatch.setenv("CODEX_HOME", str(home / "c")), monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "g"))
    assert settings_path("codex", None) == home / "c/hooks.json"
    assert settings_path("gemini", None) == home / "g/.gemini/settings.json"


@pytest.mark.parametrize(
    ("agent", "files", "expected"),
    [
        ("claude-code", {"home/.claude/settings.json": '{"disableAllHooks": true}'}, "disableAllHooks"),
        ("claude-code", {"shop/.claude/settings.json": '{"disableAllHooks": true}'}, "disableAllHooks"),
        ("claude-code", {"etc/managed-settings.d/a.json": '{"allowManagedHooksOnly": true}'}, "allowManagedHooksOnly"),
        ("claude-code", {"home/.claude/settings.json": '{"allowManagedHooksOnly": true}'}, None),
        (
            "claude-code",
            {
                "home/.claude/settings.json": '{"disableAllHooks": true}',
                "shop/.claude/settings.local.json": '{"disableAllHooks": false}',
            },
            None,
        ),
        ("codex", {"home/.codex/config.toml": "[features]\nhooks = false"}, "features.hooks"),
        ("codex", {"shop/.codex/config.toml": "features.codex_hooks = false"}, "features.codex_hooks"),
        ("codex", {"etc/requirements.toml": "allow_managed_hooks_only = true"}, "allow_managed_hooks_only"),
        (
            "codex",
            {"etc/config.toml": "features.hooks = false", "home/.codex/config.toml": "features.hooks = true"},
            None,
        ),
        ("codex", {"home/.codex/config.toml": "features = ["}, None),
        (
            "gemini",
            {"shop/.gemini/settings.json": '// off\n{"hooksConfig": {"enabled": false}}'},
            "hooksConfig.enabled",
        ),
        ("gemini", {"etc/system-defaults.json": '{"hooksConfig": {"disabled": ["podmate"]}}'}, "hooksConfig.disabled"),
        ("gemini", {"etc/settings.json": '{"hooksConfig": {"disabled": ["lint"]}}'}, None),
    ],
)
def test_the_setting_that_switches_hooks_off_is_found_in_any_scope(tmp_path, agent, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True), (tmp_path / name).write_text(text)
    found = switches.switched_off(agent, settings_path(agent, None), [tmp_path / "shop"], tmp_path / "etc", SELF)
    assert [(one.source, one.name) for one in found] == ([(tmp_path / next(iter(files)), expected)] if expected else [])


def test_installing_says_that_hooks_are_off_in_place_of_promising_anything(trees, home):
    trees[0].write(".claude/settings.json", '{"disableAllHooks": true}')
    for done in ("Added", "already"):
        said = podmate("hook", "claude-code", "--install", cwd=trees[0].root / "lib").stdout
        assert done in said and "sets disableAllHooks to true" in said and "next session" not in said
    (group,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    assert {"PowerShell", "mcp__podmate__start_task"} <= {*group["matcher"].split("|")}


def push(repo):
    done = subprocess.run(["git", "push", "-q", "origin", "HEAD"], cwd=repo.root, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_a_push_shows_the_open_conflicts_and_goes_on(trees):
    ours, theirs = trees
    podmate("hook", "pre-push", "--install", cwd=ours.root / "lib")
    assert push(ours.commit()) == (0, "")
    ours.replace("app.py", "+= 1\n", "+= 111\n").commit()
    heading = "Podmate: this worktree has 1 open conflict. The push goes on.\n"
    assert push(ours) == (0, heading + "  app.py: with the worktree theirs on theirs\n")
    assert push(theirs.commit()) == (0, heading + "  app.py: with the worktree seed on ours\n")
    assert ours.git("rev-parse", "origin/ours") == ours.git("rev-parse", "HEAD")
    podmate("hook", "pre-push", "--uninstall", cwd=ours.root)
    assert not (ours.root / ".git/hooks/pre-push").exists()


@pytest.mark.parametrize("kind", ["shell", "python", "link", "switched off"])
def test_an_existing_hook_keeps_its_arguments_input_and_say(trees, tmp_path, kind):
    ours, _ = trees
    ours.git("config", "core.hooksPath", "our hooks")
    shell = '#!/usr/bin/env sh\nset -e\nread ref rest\necho "$1 $ref"\nexit 1\n'
    python = f"#!{sys.executable}\nimport sys\nsys.exit(sys.argv[1] + ' ' + input().split()[0])\n"
    script, path = python if kind == "python" else shell, ours.root / "our hooks/pre-push"
    ours.write("our hooks/pre-push", script), path.chmod(0o644 if kind == "switched off" else 0o755)
    if kind == "link":
        ours.move("our hooks/pre-push", "shared"), path.symlink_to("../shared")
    assert pre_push.hook_path(ours.root) == path
    # Podmate has been moved, and then removed altogether.
    assert pre_push.install(path, ["/old/python"]) and pre_push.install(path, [str(tmp_path / "gone")])
    assert not pre_push.install(path, [str(tmp_path / "gone")]) and b"/old/" not in path.read_bytes()
    code, printed = push(ours)
    assert (code, printed.split("\n")[0]) == ((0, "") if kind == "switched off" else (1, "origin HEAD"))
    assert pre_push.uninstall(path) and not pre_push.uninstall(path)
    assert (path.read_text(), path.is_symlink(), os.listdir(path.parent)) == (script, kind == "link", ["pre-push"])


def test_a_settings_file_that_podmate_makes_is_nobodys_work(trees):
    exclude = trees[0].root / ".git/info/exclude"
    exclude.parent.mkdir(exist_ok=True), exclude.write_text("*.log\n")
    for tree in trees:
        podmate("hook", "claude-code", "--install", "--project", cwd=tree.root)
    podmate("hook", "claude-code", "--uninstall", "--project", cwd=trees[0].root)
    assert ".claude" not in trees[1].git("status", "--short")
    podmate("hook", "claude-code", "--uninstall", "--project", cwd=trees[1].root)
    assert exclude.read_text() == "*.log\n"

    trees[0].write(".gemini/settings.json", '{"theme": "the team\'s"}')
    podmate("hook", "gemini", "--install", "--project", cwd=trees[0].root)
    assert ".gemini" in trees[0].git("status", "--short")
