"""Real VS Code: code-server from conda-forge, on loopback, for a user with a home folder of their own."""

import json
import re
import shlex
import shutil
import signal
from contextlib import suppress
from urllib.parse import urlencode

import psutil

from podmate.server.programs.find import Program, pinned
from tests.support.commands import Background, wait_for

CODE_SERVER = Program("code-server", "--version", r"(\d+)\.(\d+)", (4, 114), ("code-server==4.114.0",))
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.blame.statusBarItem.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}


class VsCode:
    """`env` is the user's. Their PATH has code-server and git, and no `podmate`."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "user"
        (programs := folder / "programs").mkdir()
        for name in ("git", "sh"):
            (programs / name).symlink_to(shutil.which(name))
        # conda-forge's own launcher would share one folder of extensions among all users.
        prefix = pinned(CODE_SERVER).parents[1]
        command = shlex.join(map(str, (prefix / "bin/node", prefix / "share/code-server/out/node/entry.js")))
        self.program = programs / "code-server"
        self.program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.program.chmod(0o755)
        moved = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
        self.env = dict.fromkeys(moved, "") | {"HOME": str(self.home), "PATH": str(programs)}
        # With no gallery it has no marketplace to call.
        self.env["EXTENSIONS_GALLERY"] = "{}"
        self.data = self.home / ".local/share/code-server"
        (self.data / "User").mkdir(parents=True)
        (self.data / "User/settings.json").write_text(json.dumps(SETTINGS))
        self.process = None

    def start(self, *more):
        options = "--bind-addr=127.0.0.1:0", "--auth=none", "--disable-telemetry", "--disable-update-check"
        self.process = Background(self.folder, self.program, *options, "--disable-proxy", *more, env=self.env)
        self.url = wait_for(lambda: re.search(r"listening on (http://\S+)", self.process.out))[1]

    def stop(self):
        if self.process:
            self.process.stop(signal.SIGKILL)

    def language_servers(self):
        found = psutil.Process(self.process.process.pid).children(recursive=True)
        return [one for one in found if _arguments(one)[-1:] == ["lsp"]]

    def started_extensions(self):
        """Of those that start with the window, as Podmate's does."""
        logs = "".join(log.read_text() for log in self.data.glob("logs/*/exthost*/remoteexthost.log"))
        return re.findall(r"ActivateExtension (\S+), .*activationEvent: 'onStartupFinished'", logs)

    def address(self, folder):
        return f"{self.url}?{urlencode({'folder': folder})}"


def _arguments(process):
    with suppress(psutil.Error):
        return process.cmdline()
    return []


class Window:
    def __init__(self, page):
        self.page = page
        self.status = page.locator("[id='podmate.podmate.status']")
        self.restricted = page.locator("[id='status.workspaceTrust']")
        self.toasts = page.locator(".notification-toast")

    def trust(self):
        self.restricted.click()
        self.page.get_by_role("button", name="Trust", exact=True).click()
        self.page.get_by_role("button", name="Close Modal Editor").click()

    def pick(self, typed, row=None):
        """From Go to File, where `>` starts a command and `:` a line number."""
        self.page.locator(".command-center-center").click()
        self.page.locator(".quick-input-box input").fill(typed)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=row or typed.lstrip(">")).first.click()

    def file(self, name):
        return self.page.locator(".explorer-item", has=self.page.get_by_text(name, exact=True))

    def badge(self, name):
        return self.file(name).evaluate("item => getComputedStyle(item, '::after').content").strip('"')

    def gutter(self):
        """The icon beside each line that has one."""
        found = self.page.evaluate("""() => {
            const middle = (one) => (({top, bottom}) => (top + bottom) / 2)(one.getBoundingClientRect());
            const numbers = [...document.querySelectorAll('.editor-instance .line-numbers')];
            return [...document.querySelectorAll('.glyph-margin-widgets > *')].map((icon) => [
                numbers.find((number) => Math.abs(middle(number) - middle(icon)) < 5)?.textContent,
                getComputedStyle(icon).backgroundImage.match(/([a-z]+)\\.svg/)?.[1],
            ]);
        }""")
        return {int(line): icon for line, icon in found if line and icon}

    def type_at(self, line, text):
        """At the line's end."""
        self.pick(f":{line}", f"line {line}")
        self.page.keyboard.press("End")
        self.page.keyboard.type(text)

    def has_in_ruler(self):
        """Whether the middle lane of the overview ruler has anything blue in it."""
        return self.page.locator(".editor-instance canvas.decorationsOverviewRuler").evaluate("""canvas => {
            const {data} = canvas.getContext('2d').getImageData(canvas.width / 2, 0, 1, canvas.height);
            return data.some((red, at) => at % 4 === 0 && data[at + 2] > red + 100);
        }""")
