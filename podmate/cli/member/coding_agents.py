"""Commands for coding agents."""

import os
import sys
from pathlib import Path

import click

from podmate.terminal import say
from schemas.errors import PodmateError

HOOKS = ("claude-code", "codex", "gemini", "pre-push")

NEXT_STEPS = {
    "claude-code": "The hook applies from Claude Code's next session.",
    "codex": "Codex runs the hook once you have trusted it: type /hooks there.",
    "gemini": "The hook applies from Gemini CLI's next session, in folders that it trusts.",
    "pre-push": "It prints open conflicts, and never stops a push.",
}


@click.command()
@click.option(
    "--directory",
    "-C",
    type=click.Path(exists=True, file_okay=False),
    help="The checkout to serve, for a client that starts its servers elsewhere.",
)
def mcp(directory: str | None) -> None:
    """Serve tasks, who is working where, and my cards to a coding agent, over MCP on standard input."""
    from podmate.laptop.mcp.serve import serve

    if directory:
        os.chdir(directory)
    serve()


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="|".join(HOOKS))
@click.option("--install", is_flag=True, help="Add the hook to that tool's settings.")
@click.option("--uninstall", is_flag=True, help="Take it out again.")
@click.option("--project", is_flag=True, help="This checkout's settings. The default for pre-push.")
@click.option("--user", is_flag=True, help="My settings, for every checkout. The default for an agent.")
def hook(words: tuple[str, ...], install: bool, uninstall: bool, project: bool, user: bool) -> None:
    """Warn a coding agent of others' work as it edits, or warn me of conflicts as I push.

    The tool runs this itself, once it is installed. Run that way, it always exits with 0.
    """
    name = words[0] if len(words) == 1 or words[:1] == ("pre-push",) else ""
    if not (install or uninstall or sys.stdin.isatty()):
        from podmate.laptop.hooks.call import run

        return run(name)
    if name not in HOOKS or len(words) > 1:
        raise PodmateError(f"Name one of {', '.join(HOOKS)}, then --install or --uninstall, and --project if wanted.")
    if name == "pre-push" and not (install or uninstall):
        from podmate.laptop.hooks.before_push import print_conflicts

        return print_conflicts()
    if install == uninstall:
        raise PodmateError(f"Give either --install or --uninstall: without them, this is for {name} to run.")
    if user and (project or name == "pre-push"):
        raise PodmateError("--user goes with neither --project nor pre-push, which is installed in one repository.")
    return _set_up(name, install, project)


def _set_up(name: str, wanted: bool, project: bool) -> None:
    from connectors.git.plumbing.repository import locate, worktrees
    from connectors.hooks import exclude, install, pre_push
    from connectors.moved_home import remember
    from podmate.settings import SELF

    here = locate(Path.cwd()) if project or name == "pre-push" else None
    hidden = False
    if here and name == "pre-push":
        path = pre_push.hook_path(here.root)
        changed = pre_push.install(path, SELF) if wanted else pre_push.uninstall(path)
    else:
        path = install.settings_path(name, here.root if here else None)
        is_new = not path.exists()
        changed = install.install(path, name, SELF) if wanted else install.uninstall(path, name)
        if here:
            inside = path.relative_to(here.root).as_posix()
            if hidden := wanted and is_new:
                exclude.hide(here.common_dir, inside)
            # The worktrees share one list, and another may still have the hook.
            if not wanted and not any(
                (root / inside).exists() for root in worktrees(here.common_dir) if root != here.root
            ):
                exclude.reveal(here.common_dir, inside)
    if not wanted:
        return say(f"Removed the hook from {path}." if changed else f"The hook is not in {path}.")
    remember()
    done = f"Added the hook to {path}." if changed else f"The hook is already in {path}."
    if switches := [] if name == "pre-push" else switched_off(name, path):
        say(f"{done} But it is switched off, and will not run until this is changed:", bold=True)
        for switch in switches:
            say(f"  {switch}")
    else:
        say(f"{done} {NEXT_STEPS[name]}" if changed else done)
    if hidden:
        say("It names a path on this machine, so .git/info/exclude now keeps it out of your commits.")
    elif changed and here and path.is_relative_to(here.root) and not path.is_relative_to(here.common_dir):
        say("That file now names a path on this machine, so keep the change out of your commits.")
    return None


def switched_off(agent: str, installed: Path) -> list[str]:
    """For an agent that is started in this folder."""
    from connectors.files.places import worktree_around
    from connectors.hooks import switches
    from podmate.settings import SELF

    folder = Path.cwd().resolve()
    top = Path(tree.root) if (tree := worktree_around(str(folder))) else folder
    projects = [one for one in (*reversed(folder.parents), folder) if one.is_relative_to(top)]
    return [*map(str, switches.switched_off(agent, installed, projects, switches.system_folder(agent), SELF))]
