"""`podmate mute` and `unmute`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from connectors.git.keyed_hashes import as_text
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import git_in, worktrees
from connectors.git.work.reader import Reader
from connectors.pushed.branches import remote_branches
from podmate.cli.arguments.durations import for_option
from podmate.cli.arguments.patterns import from_top
from podmate.laptop.here import client_of, here
from podmate.laptop.joined import Joined
from podmate.laptop.mcp.checkout import worktree_of
from podmate.terminal import json_option, print_json, print_table, say
from schemas.domain.mutes import Mute, MuteKind, Scope
from schemas.errors import PodmateError
from schemas.http.bodies import MuteRequest
from schemas.names import checked, spelled
from schemas.text import lasting, listed

if TYPE_CHECKING:
    from podmate.laptop.here import Here


@click.command()
@click.option("--worktree", multiple=True, metavar="FOLDER", help="One of my worktrees, such as . for this one.")
@click.option(
    "--branch", multiple=True, metavar="PATTERN", help="Anyone's branches in this repository, such as 'spike/*'."
)
@click.option("--path", multiple=True, metavar="PATTERN", help="A file or folder in this repository.")
@click.option("--teammate", multiple=True, metavar="MEMBER", help="Everything that involves this member.")
@for_option
@click.option("--list", "only_list", is_flag=True, help="List my mutes. So does giving nothing to mute.")
@json_option
def mute(seconds: float | None, only_list: bool, as_json: bool, **chosen: tuple[str, ...]) -> None:
    """Stop telling me about something, conflicts included. Teammates are still told, and it stays on record."""
    repository = here()
    client = client_of(repository)
    member = repository.member
    kinds: tuple[MuteKind, ...] = "worktree", "branch", "path", "teammate"
    scopes = [_scope(repository, kind, value) for kind in kinds for value in chosen[kind]]
    if (scopes and only_list) or (seconds and not scopes):
        raise PodmateError("Say what to mute with --worktree, --branch, --path or --teammate, or else only --list.")
    for scope in scopes:
        client.mute(MuteRequest(scope, seconds))
        if not as_json:
            span = f"for {lasting(seconds)}" if seconds else "until you undo it"
            say(f"Muted {scope} {span}: podmate unmute {scope.id_for(member)}")
    if as_json:
        for one in client.mutes():
            if not scopes or one.scope in scopes:
                print_json(one)
    elif not scopes:
        print_table([(one.id, str(one.scope), _left(one)) for one in client.mutes()] or [("Nothing is muted.",)])


@click.command()
@click.argument("mutes", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Undo all my mutes.")
def unmute(mutes: tuple[str, ...], everything: bool) -> None:
    """Undo mutes, each named by its id or by what it mutes. What they kept back and is still open is then shown."""
    client = client_of(here())
    known = client.mutes()
    if bool(mutes) == everything:
        raise PodmateError("Give either the ids from `podmate mute --list`, or --all.")
    named = {name: [one for one in known if _is_called(one, name)] for name in mutes}
    if missing := [name[:80] for name, found in named.items() if not found]:
        raise PodmateError(f"You have no mute called {listed(missing)}: `podmate mute --list` shows yours.")
    for one in known:
        if everything or any(one in found for found in named.values()):
            client.unmute(one.id)
            say(f"Unmuted {one.scope}.")


def _is_called(one: Mute, name: str) -> bool:
    scope = one.scope
    is_theirs = scope.kind == "teammate" and spelled(name, [scope.value]) == scope.value
    return is_theirs or name in (one.id, scope.value, scope.name)


def _left(one: Mute) -> str:
    return f"until {one.until.astimezone():%a %d %b %Y, %H:%M}" if one.until else "until undone"


def _scope(repository: "Here", kind: MuteKind, value: str) -> Scope:
    if kind == "teammate":
        checked(value)
        if isinstance(repository, Joined):
            return Scope(kind, spelled(value, repository.client().status().members))
        return Scope(kind, _pushed_by(repository.common_dir, value))
    if not value.strip() or len(value) > 255 or not value.isprintable():
        raise PodmateError(f"--{kind} takes 1 to 255 printable characters.")
    if kind == "worktree":
        root = _worktree(repository, value)
        return Scope(kind, repository.workspace(root), as_text(root.name)[:255])
    location = worktree_of(repository if isinstance(repository, Joined) else None)
    repo = Reader(location, repository.keyed).checkout.repo
    return Scope(kind, from_top(location.root, value) if kind == "path" else value, None, repo.name, repo.marks)


def _worktree(repository: "Here", given: str) -> Path:
    """By its folder's name, or any path in it."""
    roots = worktrees(repository.common_dir)
    folder = Path(given).resolve()
    around = [root for root in (folder, *folder.parents) if root in roots and folder.exists()]
    if found := [root for root in roots if root.name == given and not folder.exists()] or around:
        return found[0]
    raise PodmateError(
        f"That is not a worktree of this repository, which has {listed([root.name for root in roots], 10)}."
    )


def _pushed_by(common_dir: Path, typed: str) -> str:
    git = git_in(common_dir)
    authors = [*dict.fromkeys(one.described().author for one in remote_branches(git, Common.through(git)))]
    if (author := spelled(typed, authors)) not in authors:
        known = f" The latest are by {listed(authors, 10)}." if authors else ""
        raise PodmateError(f"No pushed branch here is by {author[:80]}.{known}")
    return author
