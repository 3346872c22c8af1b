"""The editors that can run `podmate lsp`, and the file that makes Neovim do so."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from connectors.hooks import user_files
from schemas.errors import PodmateError

_HEADING = "-- Added by `podmate init`, and taken out by `podmate init --undo`.\n"
_SETTINGS = """\
local config = { name = "podmate", cmd = { COMMAND } }
local client
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
  callback = function(event)
    if vim.bo[event.buf].buftype ~= "" or vim.fn.executable(config.cmd[1]) == 0 then return end
    if vim.fn.getfsize(event.file) > 8 * 2 ^ 20 then return end
    if not (client and vim.lsp.get_client_by_id(client)) then
      client = (vim.lsp.start or vim.lsp.start_client)(config)
    end
    if client then vim.lsp.buf_attach_client(event.buf, client) end
  end,
})
vim.api.nvim_create_autocmd("BufFilePre", {
  callback = function(event)
    if client and vim.lsp.buf_is_attached(event.buf, client) then vim.lsp.buf_detach_client(event.buf, client) end
  end,
})
"""

# None of these has a setting that adds a server to every language.
_BY_HAND = {
    "Helix": ("hx", "helix"),
    "Zed": ("zed", "zeditor"),
    "JetBrains": ("idea", "pycharm", "webstorm", "goland", "clion", "rubymine", "rustrover"),
}


def to_set_up_by_hand() -> list[str]:
    return [title for title, programs in _BY_HAND.items() if any(map(shutil.which, programs))]


def neovim_plugin() -> Path | None:
    """A file of our own, which Neovim runs as it starts. None if there is no Neovim here."""
    default = os.environ.get("LOCALAPPDATA", "~/AppData/Local") if sys.platform == "win32" else "~/.config"
    base = chosen if os.path.isabs(chosen := os.environ.get("XDG_CONFIG_HOME", "")) else default
    folder = Path(base, os.environ.get("NVIM_APPNAME") or "nvim").expanduser()
    return folder / "plugin" / "podmate.lua" if shutil.which("nvim") or folder.is_dir() else None


def neovim_settings(command: Sequence[str]) -> str:
    return _SETTINGS.replace("COMMAND", ", ".join(map(_in_lua, command)))


def add(path: Path, command: Sequence[str]) -> None:
    user_files.replace(path, (_HEADING + neovim_settings(command)).encode(), 0o644)


def remove(path: Path) -> None:
    """The command may be that of an earlier install. Anything else that differs is the user's."""
    lines = path.read_text("utf-8", "replace").splitlines(keepends=True)
    if lines[:1] != [_HEADING] or lines[2:] != _SETTINGS.splitlines(keepends=True)[1:]:
        raise PodmateError(f"{path} has changes of yours, so it was left as it is: delete it by hand.")
    path.unlink()


def _in_lua(word: str) -> str:
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03}" for byte in os.fsencode(word))
    return f'"{"".join(escaped)}"'
