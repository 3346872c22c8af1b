"""The packaged extension in real VS Code. The tests are long and few, since VS Code is slow to start."""

import re
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.agents.calling import SOURCE
from tests.support.browser import LAPTOP, shoot
from tests.support.commands import podmate, wait_for
from tests.support.repos import numbered
from tests.support.vscode import VsCode, Window

LINK = "[pay](command:workbench.action.closeWindow) $(zap).txt"
"""VS Code would make a link of this name in a notification, and an icon in a list."""


@pytest.fixture
def clones(team, origin):
    repos = origin.pair({"app.py": SOURCE, "other.txt": numbered(), f"docs/{LINK}": numbered()})
    return [team.join(name, repo) for name, repo in zip(("alice", "bob"), repos, strict=True)]


@pytest.fixture
def vscode(tmp_path):
    made = VsCode(tmp_path)
    expect.set_options(timeout=60_000)
    yield made
    expect.set_options(timeout=None)
    made.stop()


@pytest.fixture
def window(browser):
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(60_000)
        yield Window(context.new_page())


def test_init_installs_it_and_a_save_brings_a_card_and_the_other_worktrees_change(origin, vscode, window):
    ours = origin.found({"app.py": SOURCE}).seed.branch("ours")
    ours.worktree("theirs").replace("app.py", "+= 1", "+= 100")
    podmate("init", "--yes", cwd=ours.root, env=vscode.env)
    assert (vscode.data / f"extensions/podmate.podmate-{version('podmate')}").is_dir()
    vscode.start("--disable-workspace-trust")
    window.page.goto(vscode.address(ours.root))
    window.file("app.py").dblclick()
    expect(window.status).to_have_text("Podmate: 1 shared file")
    wait_for(lambda: (window.gutter(), window.badge("app.py")) == ({8: "nearby"}, "◆"))
    window.type_at(8, "7")
    wait_for(lambda: window.gutter() == {8: "conflict"})
    window.page.keyboard.press("ControlOrMeta+s")
    window.toasts.get_by_role("button", name="Show change").click()
    expect(window.page.locator(".monaco-diff-editor .editor.modified")).to_contain_text("+= 100")


@pytest.mark.long
def test_on_two_clones_from_init_to_an_accepted_card(clones, vscode, window):
    alice, bob = clones
    vscode.env |= bob.options["env"]
    assert "code-server's extension" in bob.run("init", "--yes", env=vscode.env).stdout
    vscode.start()
    alice.repo.replace("app.py", "+= 1", "+= 100").line(5, "hers", f"docs/{LINK}")
    alice.watch()
    bob.watch()
    nothing_runs_until_the_folder_is_trusted(vscode, window, bob)
    her_line_is_marked_and_conflicts_before_the_save(window, bob)
    a_closed_files_card_is_one_notification_of_plain_text(window, bob)
    her_change_opens_in_the_diff_editor_once_she_shares_it(window, alice)
    a_reload_does_not_repeat_the_card_and_the_list_answers_it(window, bob)
    it_says_how_to_install_podmate(vscode, window)
    bob.run("init", "--undo", env=vscode.env)
    assert "podmate.podmate" not in (vscode.data / "extensions/extensions.json").read_text()


def nothing_runs_until_the_folder_is_trusted(vscode, window, bob):
    window.page.goto(vscode.address(bob.repo.root))
    window.file("app.py").dblclick()
    wait_for(vscode.started_extensions)
    expect(window.restricted).to_contain_text("Restricted Mode")
    assert "podmate.podmate" not in vscode.started_extensions()
    shoot(window.page, "vscode-untrusted")
    assert (vscode.language_servers(), window.status.count()) == ([], 0)
    window.trust()
    expect(window.status).to_have_text("Podmate: 2 shared files")
    assert len(vscode.language_servers()) == vscode.started_extensions().count("podmate.podmate") == 1


def her_line_is_marked_and_conflicts_before_the_save(window, bob):
    wait_for(lambda: window.gutter() == {8: "nearby"})
    wait_for(lambda: window.badge("app.py") == "◆")
    assert window.badge("other.txt") == "none"
    wait_for(window.has_in_ruler)
    shoot(window.page, "vscode-nearby")
    window.type_at(10, "0")
    wait_for(lambda: window.gutter() == {8: "warning"})
    shoot(window.page, "vscode-warning")
    window.type_at(8, "7")
    wait_for(lambda: window.gutter() == {8: "conflict"})
    expect(window.status).to_have_text("Podmate: 1 conflict, 1 shared file")
    wait_for(lambda: "!" in window.badge("app.py"))
    window.pick(">Show or Focus Hover")
    expect(window.page.locator(".monaco-hover:visible")).to_contain_text(re.compile("Reported .+ by alice on branch"))
    shoot(window.page, "vscode-conflict")
    assert (bob.repo.root / "app.py").read_text() == SOURCE
    window.pick(">File: Revert File")
    wait_for(lambda: window.gutter() == {8: "nearby"})


def a_closed_files_card_is_one_notification_of_plain_text(window, bob):
    bob.repo.line(5, "his", f"docs/{LINK}")
    expect(window.status).to_have_text("Podmate: 1 conflict, 1 card, 1 shared file")
    card = window.toasts.filter(has_text="Git will conflict")
    expect(card).to_contain_text("(command:workbench.action.closeWindow)")
    expect(card.locator(".monaco-button")).to_have_text(["Show change", "Share mine", "Accept", "Dismiss"])
    assert card.locator(".notification-list-item-message a").count() == 0
    wait_for(lambda: window.badge("docs") != "none")
    shoot(window.page, "vscode-card")
    card.get_by_role("button", name="Show change").click()
    expect(window.toasts.filter(has_text="alice has not shared this change")).to_have_count(1)


def her_change_opens_in_the_diff_editor_once_she_shares_it(window, alice):
    alice.run("share", alice.status()["interventions"][0]["id"])
    window.status.click()
    rows = window.page.locator(".quick-input-list .monaco-list-row")
    expect(rows).to_have_count(3)
    assert rows.locator(".codicon-zap").count() == 0
    shoot(window.page, "vscode-list")
    rows.first.click()
    window.toasts.get_by_role("button", name="Show change").click()
    expect(window.page.locator(".monaco-diff-editor .editor.modified")).to_contain_text("hers")
    expect(window.page.locator(".tab.active")).to_contain_text("the change by alice")
    shoot(window.page, "vscode-diff")


def a_reload_does_not_repeat_the_card_and_the_list_answers_it(window, bob):
    window.page.reload()
    expect(window.status).to_contain_text("1 card")
    window.status.click()
    shoot(window.page, "vscode-reloaded")
    assert window.toasts.filter(has_text="Git will conflict").count() == 0
    window.page.locator(".quick-input-list .monaco-list-row").first.click()
    window.toasts.get_by_role("button", name="Accept").click()
    expect(window.toasts.filter(has_text="Accepted")).to_have_count(1)
    expect(window.status).to_have_text("Podmate: 1 conflict, 1 shared file")
    shoot(window.page, "vscode-accepted")
    assert len(bob.status()["answered"]) == 1


def it_says_how_to_install_podmate(vscode, window):
    (note,) = vscode.data.glob("extensions/podmate.podmate-*/command.json")
    note.unlink()
    window.pick(">Podmate: Restart")
    expect(window.toasts.filter(has_text="pipx install")).to_have_count(1)
    expect(window.status).to_have_text("Podmate: not running")
    wait_for(lambda: not vscode.language_servers())
    shoot(window.page, "vscode-missing")
    (programs := vscode.home / ".local/bin").mkdir()
    (programs / "podmate").symlink_to(Path(sys.executable).with_name("podmate"))
    window.toasts.get_by_role("button", name="Try again").click()
    expect(window.status).to_have_text("Podmate: 1 conflict, 1 shared file")
