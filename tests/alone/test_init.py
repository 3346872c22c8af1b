"""`podmate init`, in a home folder of its own."""

import json
import random
import shutil
import tomllib

import pytest

from connectors.files import jsonc
from podmate.settings import VSIX
from tests.support.commands import podmate

GEMINI = '{\r\n\t// Dark, for "night" work.\r\n\t"theme": "Dracula", /* é */\r\n\t"mcpServers": {"docs": {"url": "http://a//b"}}\r\n}\r\n'
CODEX = '# Mine.\nmodel = "large"\n\n[mcp_servers.docs] # theirs\ncommand = "docs"\n'


@pytest.fixture
def user(tmp_path, monkeypatch):
    """With only git and a shell on PATH, so that this machine's coding agents are not found."""
    (programs := tmp_path / "programs").mkdir()
    for name in ("git", "sh"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("HOME", str(user := tmp_path / "user"))
    for name in ("PODMATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for folder in (".claude", ".codex", ".gemini", ".vscode"):
        (user / folder).mkdir(parents=True)
    (user / ".gemini/settings.json").write_bytes(GEMINI.encode())
    (user / ".codex/config.toml").write_text(CODEX)
    (user / ".claude.json").write_text('{\n  "projects": {}\n}')
    return user


def files(*folders):
    return {path: path.read_bytes() for one in folders for path in (one, *one.rglob("*")) if path.is_file()}


def test_it_says_what_it_adds_checks_and_is_undone_to_the_byte(me, pushes, user):
    pushes("tax"), me.line(10, "mine")
    places = *user.iterdir(), me.root / ".git/hooks", me.root / ".git/info", me.root / ".vscode"
    before = files(*places)
    planned = podmate("init", "--dry-run", cwd=me.root).stdout
    assert files(*places) == before
    assert all(
        name in planned for name in ("Claude Code's hook", "Codex's MCP", "Gemini CLI's", "VS Code's", "pre-push")
    )
    assert "Cursor" not in planned
    assert f"{VSIX}:\n  VS Code\n" in planned

    assert podmate("init", cwd=me.root).stdout.endswith("git will conflict in 1 place.\n")
    gemini = (user / ".gemini/settings.json").read_bytes().decode()
    assert '// Dark, for "night" work.\r\n' in gemini and "/* é */" in gemini and "\n" not in gemini.replace("\r\n", "")
    codex = (user / ".codex/config.toml").read_text()
    servers = [
        jsonc.loads(gemini)["mcpServers"],
        tomllib.loads(codex)["mcp_servers"],
        json.loads((user / ".claude.json").read_text())["mcpServers"],
        json.loads((me.root / ".vscode/mcp.json").read_text())["servers"],
    ]
    assert all("mcp" in one["podmate"]["args"] for one in servers) and codex.startswith(CODEX)
    assert me.git("status", "--short") == "M app.txt"
    made = files(*places)
    assert "will add" not in podmate("init", cwd=me.root).stdout and files(*places) == made

    podmate("init", "--undo", cwd=me.root)
    assert files(*places) == before
    assert "has changed nothing" in podmate("init", "--undo", cwd=me.root).stdout


def test_undoing_spares_another_repositorys_setup_and_what_was_there_before(origin, me, user):
    podmate("hook", "codex", "--install", cwd=me.root)
    other = origin.clone("other")
    for repo in (me, other):
        podmate("init", cwd=repo.root)
    assert "These stay" in podmate("init", "--undo", cwd=me.root).stdout
    assert "podmate" in (user / ".claude.json").read_text() and not (me.root / ".git/hooks/pre-push").exists()
    podmate("init", "--undo", cwd=other.root)
    assert "podmate" not in (user / ".claude.json").read_text() and (user / ".codex/hooks.json").exists()


def test_a_damaged_or_tracked_file_is_named_and_the_rest_is_done(me, user):
    (user / ".claude.json").write_text("{ // no comments here\n}")
    me.write(".vscode/mcp.json", "{}").commit()
    shown = podmate("init", cwd=me.root, code=2).stdout
    assert str(user / ".claude.json") in shown.partition("Left as it is")[2] and "mcp.json is in git" in shown
    assert me.git("status", "--short") == "" and "podmate" in (user / ".codex/config.toml").read_text()


def test_an_editor_whose_command_line_fails_is_named_and_the_rest_is_done(me, user):
    (code := user.parent / "programs/code").write_text("#!/bin/sh\necho no display >&2; exit 1\n")
    code.chmod(0o755)
    shown = podmate("init", cwd=me.root, code=2).stdout
    assert f"`{code} --list-extensions` failed: no display" in shown.partition("Left as it is")[2]
    assert (me.root / ".git/hooks/pre-push").exists()


def some_value(chance, depth=0):
    if depth > 2 or (depth and chance.random() < 0.4):
        return chance.choice([1, None, "a//b", "/* , ]", 'q"\\', True])
    values = [some_value(chance, depth + 1) for _ in range(chance.randint(0, 3))]
    return values if depth and chance.random() < 0.4 else dict(zip(chance.sample("abcd", 3), values, strict=False))


@pytest.mark.parametrize("seed", range(5))
def test_an_edit_gives_the_wanted_value_and_an_added_member_leaves_every_comment(seed):
    chance = random.Random(seed)
    for _ in range(60):
        value = some_value(chance)
        lines = json.dumps(value, indent=chance.choice([None, 2, "\t"])).split("\n")
        notes = [chance.choice(["", f" // {number}, ]", f" /* {number} */"]) for number in range(len(lines))]
        text = chance.choice(["\n", "\r\n"]).join(line + note for line, note in zip(lines, notes, strict=True))
        wanted = some_value(chance)
        assert jsonc.loads(jsonc.patched(text, wanted)) == wanted
        added = jsonc.patched(text, value | {"new": wanted})
        assert jsonc.loads(added) == value | {"new": wanted}
        assert all(note in jsonc.patched(added, value) for note in notes)


@pytest.mark.parametrize("text", ["", "{}", '{"servers": {}}\n', '{\n  "servers": {\n    // "docs": {}\n  }\n}\n'])
def test_a_file_with_no_settings_in_it_is_still_there_after_undoing(me, user, text):
    me.write(".vscode/mcp.json", text)
    podmate("init", cwd=me.root), podmate("init", "--undo", cwd=me.root)
    assert (me.root / ".vscode/mcp.json").read_text() == text
