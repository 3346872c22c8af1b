"""`podmate init`: what it would change on this machine, and the record by which that is undone."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from connectors import editor_extension, editors, mcp_clients
from connectors.files.home import write_private
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.repository import Location
from connectors.hooks import exclude, install, pre_push, user_files
from connectors.mcp_clients import CLIENTS
from podmate.settings import SELF, VSIX, home_folder
from schemas.codec import decode, encode
from schemas.errors import PodmateError, Undecodable

BLANK_BYTES = 200
_BY_HAND = {
    "mcp": "Add the server `podmate mcp` to it.",
    "hook": "Add `podmate hook pre-push` to it.",
    "lsp": "Add the server `podmate lsp` to it.",
}


class Addition(Struct, frozen=True):
    """`tool` is a coding agent or an editor, or git. For an extension, `path` is the editor's program."""

    what: Literal["hook", "mcp", "lsp", "extension"]
    tool: str
    path: str

    def __str__(self) -> str:
        if self.tool == "git":
            return f"git's pre-push hook, in {self.path}"
        if self.what == "extension":
            return f"{editor_extension.TITLES[self.tool]}'s extension, with {self.path}"
        if self.what == "lsp":
            return f"Neovim's language server, in {self.path}"
        return f"{CLIENTS[self.tool].title}'s {'hook' if self.what == 'hook' else 'MCP server'}, in {self.path}"


class _Made(Struct, frozen=True):
    """`users` are the repositories that were set up with it. It is undone with the last of them.

    Undoing deletes a file or a folder that is left with no settings. `blank` is such a file as it was before.
    """

    change: Addition
    users: tuple[str, ...]
    blank: bytes | None = None
    had_folder: bool = True


class Setup(NamedTuple):
    """`present` needs no change. `skipped` says what cannot be changed, and why."""

    new: list[Addition]
    present: list[Addition]
    skipped: list[str]


def plan(location: Location) -> Setup:
    found = Setup([], [], [])
    for find in _wanted(location):
        try:
            change = find()
            if _is_there(change):
                found.present.append(change)
            elif change.what != "extension" and _is_tracked(location, Path(change.path)):
                found.skipped.append(
                    f"{change.path} is in git, so no path of this machine goes into it. {_BY_HAND[change.what]}"
                )
            else:
                found.new.append(change)
        except (PodmateError, OSError) as error:
            found.skipped.append(str(error))
    return found


def carry_out(location: Location, planned: Setup) -> list[str]:
    """Returns what failed. A change is noted before it is made, so that none is left that cannot be undone."""
    made = _read()
    for change in (*planned.new, *(one for one in planned.present if one in made)):
        known = made.get(change) or _as_found(change)
        made[change] = replace(known, users=(*dict.fromkeys((*known.users, str(location.common_dir))),))
    _write(made)
    return [failure for change in planned.new if (failure := _tried(partial(_make, location, change)))]


def to_undo(location: Location) -> tuple[list[Addition], list[Addition]]:
    """What would be taken out, and what stays because another repository was set up with it."""
    ours = {change: one.users for change, one in _read().items() if str(location.common_dir) in one.users}
    shared = [change for change, users in ours.items() if sum(Path(user).exists() for user in users) > 1]
    return [change for change in ours if change not in shared], shared


def undo(location: Location) -> list[str]:
    going, staying = to_undo(location)
    made = _read()
    failures = []
    for change in going:
        if failure := _tried(partial(_take_back, location, made[change])):
            failures.append(failure)
        else:
            del made[change]
    for change in staying:
        others = tuple(user for user in made[change].users if user != str(location.common_dir))
        made[change] = replace(made[change], users=others)
    _write(made)
    return failures


def _wanted(location: Location) -> list[Callable[[], Addition]]:
    found: list[Callable[[], Addition]] = []
    for name in filter(mcp_clients.is_here, CLIENTS):
        if not CLIENTS[name].project:
            found.append(partial(Addition, "hook", name, str(install.settings_path(name, None))))
        found.append(partial(Addition, "mcp", name, str(mcp_clients.list_of(name, location.root))))
    if plugin := editors.neovim_plugin():
        found.append(partial(Addition, "lsp", "neovim", str(plugin)))
    found += (partial(Addition, "extension", *editor) for editor in editor_extension.editors_here().items())
    return [*found, lambda: Addition("hook", "git", str(pre_push.hook_path(location.root)))]


def _is_there(change: Addition) -> bool:
    path = Path(change.path)
    if change.what == "extension":
        return editor_extension.installed_version(change.path) == version("podmate")
    if change.what == "lsp":
        return path.exists()
    if change.what == "mcp":
        return mcp_clients.is_listed(change.tool, path)
    return pre_push.is_installed(path) if change.tool == "git" else install.is_installed(path, change.tool)


def _inside(location: Location, path: Path) -> str | None:
    """Its name in the worktree."""
    if path.is_relative_to(location.root) and not path.is_relative_to(location.common_dir):
        return path.relative_to(location.root).as_posix()
    return None


def _is_tracked(location: Location, path: Path) -> bool:
    name = _inside(location, path)
    return bool(name and Git(location.root).lines("ls-files", "--", name))


def _as_found(change: Addition) -> _Made:
    path = Path(change.path)
    is_small = change.what != "extension" and path.is_file() and path.stat().st_size <= BLANK_BYTES
    return _Made(change, (), path.read_bytes() if is_small else None, path.parent.is_dir())


def _make(location: Location, change: Addition) -> None:
    path = Path(change.path)
    if not path.exists() and (name := _inside(location, path)):
        exclude.hide(location.common_dir, name)
    if change.what == "extension":
        editor_extension.install(change.path, VSIX, SELF)
    elif change.what == "mcp":
        where = ["--directory", str(location.root)] if CLIENTS[change.tool].project else []
        mcp_clients.add(change.tool, path, [*SELF, "mcp", *where])
    elif change.what == "lsp":
        editors.add(path, [*SELF, "lsp"])
    elif change.tool == "git":
        pre_push.install(path, SELF)
    else:
        install.install(path, change.tool, SELF)


def _take_back(location: Location, made: _Made) -> None:
    change = made.change
    path = Path(change.path)
    if change.what == "extension":
        editor_extension.uninstall(change.path)
        return
    if not (is_there := _is_there(change)):
        pass
    elif change.what == "mcp":
        mcp_clients.remove(change.tool, path)
    elif change.what == "lsp":
        editors.remove(path)
    elif change.tool == "git":
        pre_push.uninstall(path)
    else:
        install.uninstall(path, change.tool)
    if is_there and made.blank is not None and not path.exists():
        user_files.replace(path, made.blank, 0o600)
    if not made.had_folder:
        with suppress(OSError):
            path.parent.rmdir()
    if name := CLIENTS[change.tool].project if change.tool in CLIENTS else _inside(location, path):
        exclude.reveal(location.common_dir, name)


def _tried(step: Callable[[], None]) -> str | None:
    try:
        step()
    except (PodmateError, OSError) as error:
        return str(error)
    return None


def _read() -> dict[Addition, _Made]:
    path = home_folder() / "init.json"
    try:
        return {one.change: one for one in decode(path.read_bytes(), list[_Made])} if path.exists() else {}
    except Undecodable as error:
        raise PodmateError(
            f"{path} is damaged ({error}): delete it, and undo with `podmate hook --uninstall`."
        ) from None


def _write(made: dict[Addition, _Made]) -> None:
    write_private(home_folder() / "init.json", encode([*made.values()]))
