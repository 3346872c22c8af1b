"""Real Neovim, with the settings that `podmate init` writes and the guide gives."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from connectors.editors import neovim_settings
from tests.agents.calling import SOURCE
from tests.support.commands import podmate

NEOVIM = shutil.which("nvim")


@pytest.fixture
def user(tmp_path):
    """The environment of someone whose only editors are Neovim and Helix."""
    (programs := tmp_path / "programs").mkdir()
    for name, program in (("git", "git"), ("sh", "sh"), ("hx", "true"), ("nvim", "true")):
        (programs / name).symlink_to(shutil.which(program))
    home = str(tmp_path / "user")
    others = dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "NVIM_APPNAME"), "")
    return others | {"PATH": str(programs), "HOME": home, "XDG_CONFIG_HOME": f"{home}/.config", "PODMATE_HOME": home}


@pytest.mark.skipif(not (NEOVIM or os.environ.get("CI")), reason="Neovim is not installed.")
def test_after_init_neovim_marks_a_line_and_makes_it_an_error_before_the_save(origin, user):
    crlf = SOURCE.replace("\n", "\r\n")
    ours = origin.found({"app.py": crlf}).seed.branch("ours")
    ours.worktree("theirs").replace("app.py", "+= 1", "+= 100")
    said = podmate("init", "--yes", cwd=ours.root, env=user).stdout
    assert "Neovim's language server" in said and "editors.md:\n  Helix\n" in said
    script = Path(__file__).with_name("in_neovim.lua")
    command = [NEOVIM, "--headless", "-n", "-i", "NONE", "app.py", "-c", f"luafile {script}", "-c", "qa!"]
    done = subprocess.run(command, cwd=ours.root, env=os.environ | user, capture_output=True, input=b"", timeout=150)
    assert done.stdout, done.stderr
    seen = json.loads(done.stdout)
    assert seen["opened"] == [[8, 4, len("    value += 1")]]
    assert seen["typed"] == [[9, 1, len("    value += 1 # 😀".encode())]]
    assert seen["hover"].startswith("Git will conflict. Changed by your worktree `theirs`")
    assert seen["renamed"] == 0
    assert (ours.root / "app.py").read_bytes() == crlf.encode()


def test_undoing_init_takes_the_plugin_out_unless_it_was_edited(origin, user):
    options = {"cwd": origin.found().seed.root, "env": user}
    plugin = Path(user["XDG_CONFIG_HOME"], "nvim/plugin/podmate.lua")
    podmate("init", "--yes", **options)
    written = plugin.read_text()
    plugin.write_text(written + "-- Mine.\n")
    assert "has changes of yours" in podmate("init", "--undo", code=2, **options).stderr
    assert plugin.read_text().endswith("-- Mine.\n")
    plugin.write_text(written)
    podmate("init", "--undo", **options)
    assert not plugin.parent.exists()


def test_the_guide_has_the_same_settings():
    guide = (Path(__file__).parents[2] / "docs/guides/editors.md").read_text("utf-8")
    assert f"```lua\n{neovim_settings(['podmate', 'lsp'])}```" in guide
