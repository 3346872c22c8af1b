"""`podmate check` and `podmate order`."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import click

from podmate.laptop.answers.question import question_for
from podmate.terminal import json_option, print_json, print_table, say, warn
from schemas.text import listed

if TYPE_CHECKING:
    from podmate.laptop.comparing.order import Step

_names = click.argument("names", nargs=-1, metavar="[FOLDER|REF]...")
_fetch = click.option("--fetch", is_flag=True, help="Run `git fetch` first.")


@click.command()
@_names
@click.option("--local", is_flag=True, help="Leave out pushed branches.")
@_fetch
@json_option
def check(names: tuple[str, ...], local: bool, fetch: bool, as_json: bool) -> int:
    """Compare this repository's worktrees with each other, the main branch and the pushed branches.

    Name folders or refs to compare just those. Uncommitted work counts. Exits with 1 if git would conflict or the
    merge would not build, and with 2 if something could not be compared.
    """
    from podmate.laptop.answers.keeping import Keeper
    from podmate.laptop.comparing.naming import Named, named

    if fetch:
        _fetch_for(names)
    question = None if names or fetch else question_for(local, as_json)

    def begin() -> tuple[Keeper | None, Named]:
        keeper = Keeper(question) if question else None
        return keeper, named(names, Path.cwd())

    # Git's first answers take as long as the remaining imports.
    with ThreadPoolExecutor(1) as pool:
        beginning = pool.submit(begin)
        from podmate.laptop.comparing.check import check
        from podmate.laptop.comparing.pushed import Scope
        from podmate.laptop.comparing.report import report

    keeper, chosen = beginning.result()
    with_pushed = not (local or chosen.refs or names[1:])
    checked = check(chosen, Scope(everything=True, on_reading=_say_if_slow) if with_pushed else None)
    # Spares a collection as the process exits.
    gc.freeze()
    said = report(checked, chosen, bool(with_pushed or chosen.refs) and not fetch, as_json)
    said.lines.print()
    if keeper:
        keeper.keep(chosen, checked, said)
    return said.code


@click.command()
@_names
@_fetch
@json_option
def order(names: tuple[str, ...], fetch: bool, as_json: bool) -> int:
    """Say in which order to land this repository's worktrees, or these folders and refs.

    As many as possible land cleanly first. Each of the rest is listed with what it must be rebased over. Exits with 2
    if something could not be compared.
    """
    from podmate.laptop.comparing.naming import named
    from podmate.laptop.comparing.order import landing_order

    if fetch:
        _fetch_for(names)
    steps, problems = landing_order(named(names, Path.cwd(), alone=True))
    if as_json:
        for step in steps:
            print_json(step)
    elif steps:
        print_table([(f"{place}.", step.branch, _to_do(step)) for place, step in enumerate(steps, 1)])
        for why in (why for step in steps for why in step.breaks):
            say(why)
        clean = sum(not step.paths for step in steps)
        doubt = ", as far as they could be compared" if problems else ""
        say(f"{clean:,} of {len(steps):,} can land as they are, in this order{doubt}.", bold=True)
    elif not problems:
        say("There is no unmerged work to land.")
    for problem in problems:
        warn(problem)
    return 2 if problems else 0


def _to_do(step: "Step") -> str:
    rebase = f"rebase over {listed(step.conflicts_with, 6)}, in {listed(step.paths, 6)}" * bool(step.conflicts_with)
    if step.same_as:
        same = (
            f"looks like the same change as {listed(step.same_as, 6)}: compare with `podmate diff`, and land only one"
        )
        return f"{same}, or else {rebase}" if rebase else same
    return rebase if step.paths else "lands cleanly"


def _fetch_for(names: tuple[str, ...]) -> None:
    """In the repository of each folder that is named, and in this one for anything else."""
    from connectors.files.home import repository_folder
    from connectors.git.plumbing.repository import locate_any
    from connectors.pushed.fetching import fetch
    from podmate.settings import home_folder

    folders = [Path(name) if Path(name).is_dir() else Path.cwd() for name in names or (".",)]
    for common_dir, root in {one.common_dir: one.root for one in map(locate_any, folders)}.items():
        fetch(root, repository_folder(home_folder(), common_dir), in_background=False)


def _say_if_slow(count: int) -> None:
    from podmate.laptop.comparing.pushed import MANY_BRANCHES

    if count > MANY_BRANCHES:
        warn(f"Reading {count:,} pushed branches that touch your files. This is kept for next time; --local skips it.")
