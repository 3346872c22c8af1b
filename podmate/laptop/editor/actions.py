"""What can be done about a mark. Each action runs the `podmate` command of its name, and so follows the same rules."""

import asyncio
import os
import subprocess
from typing import NamedTuple

from connectors.git.plumbing.command import NO_WINDOW
from podmate.laptop.editor.cards import FileCard, WaitingCard
from podmate.laptop.editor.marks import Mark
from podmate.laptop.editor.wording import name, plain
from podmate.settings import SELF
from schemas.domain.kinds import SEEN_IN_GIT
from schemas.errors import PodmateError

COMMANDS = ("diff", "share", "accept", "dismiss", "mute")
MUTES = ("teammate", "worktree", "branch", "path")


class Action(NamedTuple):
    """`subject` has a `card`, or for `mute` one of `MUTES`. With no card, `diff` is about the file."""

    title: str
    command: str
    subject: dict[str, object]


class Outcome(NamedTuple):
    ok: bool
    output: str
    problems: str


def actions_for(root: str, path: str, mark: Mark, card: FileCard | None) -> list[Action]:
    one = mark.who
    who = name(one)
    is_teammate = bool(one.member and not one.pushed)
    about: dict[str, object] = {"card": card.id} if card else {"checkout": one.checkout}
    found = []
    # A teammate's unpushed change is shown only for a card.
    if card or not is_teammate:
        found.append(Action(f"Show the change by {who}", "diff", about))
    if card and is_teammate:
        found.append(Action(f"Share my change with {plain(one.member or '')}", "share", about))
    if card and not card.is_answered:
        found.append(Action(f"Accept the card about {who}", "accept", about))
        found.append(Action(f"Dismiss the card about {who}", "dismiss", about))
    if one.pushed:
        found.append(Action(f"Mute the branch {plain(one.checkout)}", "mute", {"branch": one.checkout}))
    elif one.member:
        found.append(Action(f"Mute {plain(one.member)}", "mute", {"teammate": one.member}))
    elif one.workspace:
        found.append(Action(f"Mute the worktree {plain(one.checkout)}", "mute", {"worktree": one.workspace}))
    return [*found, Action("Mute this file", "mute", {"path": _only(root, path)})]


def actions_on(card: WaitingCard) -> list[Action]:
    """An answer is for every file on the card."""
    about: dict[str, object] = {"card": card.part.id}
    found = [Action("Show change", "diff", about)] if card.part.kind in SEEN_IN_GIT else []
    if card.can_share:
        found.append(Action("Share mine", "share", about))
    answer = about | {"all": card.has_more}
    return [*found, Action("Accept", "accept", answer), Action("Dismiss", "dismiss", answer)]


def given_in(subject: dict[str, object], keys: tuple[str, ...]) -> dict[str, str]:
    return {key: value for key in keys if isinstance(value := subject.get(key), str) and value and "\0" not in value}


async def carry_out(root: str, path: str, command: str, subject: dict[str, object]) -> Outcome:
    done = await asyncio.to_thread(
        subprocess.run,
        [*SELF, command, *_arguments(path, command, subject)],
        cwd=root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        creationflags=NO_WINDOW,
    )
    return Outcome(done.returncode == 0, done.stdout, done.stderr.strip())


def _arguments(path: str, command: str, subject: dict[str, object]) -> list[str]:
    """No value can be taken for an option."""
    keys = MUTES if command == "mute" else ("card",)
    given = given_in(subject, keys)
    if command == "diff":
        return ["--all", "--", given.get("card", f"./{path}")]
    if len(given) != 1:
        raise PodmateError(f"podmate.{command} needs one `{'` or `'.join(keys)}`.")
    if command == "mute":
        return [f"--{key}={value}" for key, value in given.items()]
    is_for_all = command != "share" and subject.get("all") is True
    return [*["--all"] * is_for_all, "--", given["card"]]


def _only(root: str, path: str) -> str:
    """A pattern for this one file. A name with no slash would mute its namesakes in every folder."""
    return os.path.join(root, path) if "/" in path or root == f"/{path}" else f"/{path}"
