"""Commands that decide what is shared: `ignore` and `target`."""

import glob
from pathlib import Path

import click

from connectors.files.home import write_private
from connectors.git.keyed_hashes import Keyed
from connectors.git.personal_settings import PersonalFiles, lines_in, patterns_in, subject
from connectors.git.plumbing.repository import locate
from connectors.git.repo_settings import checked_patterns
from connectors.git.work.reader import Reader
from podmate.cli.arguments.patterns import from_top
from podmate.settings import home_folder
from podmate.terminal import say, warn
from schemas.errors import PodmateError


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--remove", is_flag=True, help="Take these off the list.")
@click.option("--global", "everywhere", is_flag=True, help="The list for all my repositories.")
def ignore(patterns: tuple[str, ...], remove: bool, everywhere: bool) -> None:
    """Never send these paths, given as in .gitignore. The list stays on this machine; with none given, it is shown."""
    location = None if everywhere else locate(Path.cwd())
    files = PersonalFiles(home_folder(), location.common_dir if location else Path())
    path = files.here if location else files.everywhere
    if not patterns:
        for shown in dict.fromkeys((path, files.everywhere)):
            warn(f"{shown}:{'' if patterns_in(shown) else ' empty'}")
            for pattern in patterns_in(shown):
                say(pattern)
        return
    if not all(map(str.strip, patterns)):
        raise PodmateError("A pattern cannot be empty.")
    if everywhere and (
        whole := next((one for one in patterns if Path(one).is_absolute() and Path(one).exists()), None)
    ):
        raise PodmateError(
            f"{whole[:200]} is one place on this machine: give --global a pattern from a checkout's top."
        )
    wanted = checked_patterns([_pattern(location.root, one) if location else one for one in patterns], "The list")
    lines = [line for line in lines_in(path) if line]
    if remove:
        kept = [line for line in lines if line.strip() not in (*wanted, *patterns)]
        if len(lines) - len(kept) < len({*wanted}):
            raise PodmateError("That is not on the list: `podmate ignore` shows it.")
    else:
        kept = [*lines, *(pattern for pattern in dict.fromkeys(wanted) if pattern not in lines)]
    write_private(path, "".join(f"{line}\n" for line in kept).encode())
    say(f"{'No longer ignoring' if remove else 'Never sending'} {', '.join(wanted)}.")
    if not remove:
        say("The next report withdraws what was sent of it before, but that stays in the server's log.")


def _pattern(root: Path, typed: str) -> str:
    """A real name such as `[id].tsx` or `#notes` must not be taken for a pattern that misses it."""
    pattern = from_top(root, typed)
    if pattern != "*" and (root / pattern).exists():
        pattern = glob.escape(pattern)
        return f"/{pattern}" if pattern[0] in "#!" else pattern
    return f"[#]{pattern[1:]}" if pattern.startswith("#") else pattern


@click.command()
@click.argument("branch", required=False)
@click.option("--auto", is_flag=True, help="Infer it again.")
def target(branch: str | None, auto: bool) -> None:
    """Show which long-lived branch this branch's work is for, or choose it. Work for other ones raises no card."""
    location = locate(Path.cwd())
    files = PersonalFiles(home_folder(), location.common_dir)
    keyed = Keyed(b"target")
    reader = Reader(location, keyed, personal=files.read())
    if branch and auto:
        raise PodmateError("Give either a branch or --auto.")
    if branch is not None or auto:
        name = None if auto else reader.common.refs.bare(branch or "")
        if name is not None and not reader.common.refs.has(name):
            raise PodmateError(f"There is no branch {name[:200]!r} here: fetch it first, or check its name.")
        files.choose_target(subject(location.root, reader.branch), name)
        reader = Reader(location, keyed, reader.checkout.repo, reader.common, files.read())
    chosen = reader.personal.target_for(location.root, reader.branch)
    how = "chosen" if chosen and reader.common.refs.has(chosen) else "inferred"
    found = f"is for {reader.checkout.target} ({how})" if reader.checkout.target else "has no target: choose one"
    say(f"{reader.checkout.branch or 'This worktree'} {found}.")
