"""`podmate task`: check a task against the pod's before starting it."""

from collections.abc import Callable
from pathlib import Path
from string import hexdigits
from typing import Any, Literal, TypeVar, get_args

import click

from connectors.git.plumbing.repository import locate
from podmate.cli.arguments.ids import completed, the_only
from podmate.laptop.here import client_of, here
from podmate.terminal import json_option, print_json, print_table, say
from schemas.codec import convert
from schemas.domain.tasks import TASK_ID_LENGTH, Opening, TaskAnswer, Verdict
from schemas.errors import PodmateError, Undecodable
from schemas.http.bodies import StartRequest, TaskRequest, VerdictRequest

F = TypeVar("F", bound=Callable[..., object])
T = TypeVar("T")

_task_id = click.argument("task_id", metavar="ID")
_optional_id = click.argument("task_id", metavar="[ID]", required=False)


def _described(command: F) -> F:
    for option in (
        json_option,
        click.option("--component", help="Where, such as server or client. Different ones are never duplicates."),
        click.option("--action", help="What is done, such as add or remove. Opposed ones are never duplicates."),
        click.option("--scope", default="", help="A few sentences on what it covers."),
    ):
        command = option(command)
    return command


@click.group()
def task() -> None:
    """Tell the pod what you are about to do, and learn if someone is doing it already.

    Exits with 1 when a start is held, or a check or plan finds a task that would hold it.
    """


@task.command()
@click.argument("title")
@_described
def check(as_json: bool, **text: Any) -> int:
    """Compare a task with the pod's, without declaring it."""
    return _open("check", text, as_json)


@task.command()
@click.argument("title")
@_described
def plan(as_json: bool, **text: Any) -> int:
    """Declare a task for later."""
    return _open("plan", text, as_json)


@task.command()
@click.argument("title", required=False)
@click.option("--id", "task_id", metavar="ID", help="Start this planned or held task, in place of a new one.")
@click.option("--override", is_flag=True, help="With --id: start it even though it is held. A person's decision.")
@_described
def start(task_id: str | None, override: bool, as_json: bool, **text: Any) -> int:
    """Start a task, unless it may duplicate an open one. Then it is held until you give a verdict."""
    if task_id is None:
        if text["title"] is None or override:
            raise PodmateError(
                "Give the title of a new task, or --id for a planned or held one; --override needs --id."
            )
        return _open("start", text, as_json)
    if any(text.values()):
        raise PodmateError("--id starts a task as it was declared: leave out the title, scope, action and component.")
    return _show(client_of(here()).start_task(_whole(task_id), StartRequest(override, _workspace())), as_json)


@task.command()
@_task_id
@click.argument("verdict", type=click.Choice(get_args(Verdict)))
@click.option("--reason", required=True, help="Why, in a sentence. The other task's owner sees it.")
@click.option("--against", metavar="ID", help="The other task, if more than one awaits a verdict.")
@json_option
def verdict(task_id: str, as_json: bool, **given: Any) -> int:
    """Say whether a task duplicates the one that it resembles. A distinct one starts."""
    request = _checked(given | {"against": given["against"] and _whole(given["against"])}, VerdictRequest)
    return _show(client_of(here()).judge_task(_whole(task_id), request), as_json)


@task.command()
@_optional_id
@json_option
def done(task_id: str | None, as_json: bool) -> int:
    """Finish a task, by default my only started one. It is still listed as similar, but holds back no other task."""
    return _end(task_id, "done", as_json)


@task.command()
@_optional_id
@json_option
def cancel(task_id: str | None, as_json: bool) -> int:
    """Give up a task, by default my only open one."""
    return _end(task_id, "cancel", as_json)


@task.command(name="list")
@click.option("--all", "finished", is_flag=True, help="The last hundred finished ones too.")
@json_option
def listing(finished: bool, as_json: bool) -> None:
    """List the pod's open tasks, the last changed first."""
    found = client_of(here()).tasks(finished)
    if as_json:
        for one in found:
            print_json(one)
    elif found:
        print_table([(one.id, one.status.replace("_", " "), one.member, one.text.title) for one in found])
    else:
        say("No open tasks. Declare one with: podmate task start TITLE")


def _open(how: Opening, text: dict[str, Any], as_json: bool) -> int:
    return _show(client_of(here()).open_task(how, _checked(text | {"workspace": _workspace()}, TaskRequest)), as_json)


def _end(task_id: str | None, how: Literal["done", "cancel"], as_json: bool) -> int:
    if task_id is None:
        repository = here()
        mine = [one for one in client_of(repository).tasks() if one.member == repository.member]
        choices = {one.id: one.text.title for one in mine if how == "cancel" or one.status == "started"}
        task_id = the_only(choices, "open task" if how == "cancel" else "started task")
    return _show(client_of(here()).end_task(_whole(task_id), how), as_json)


def _whole(task_id: str) -> str:
    """What cannot be the start of an id is left for the client to refuse."""
    # Most task commands are given no id, and need not load the rules.
    if len(task_id) >= TASK_ID_LENGTH or task_id.strip(hexdigits):
        return task_id
    missing = "This pod has no open task with that id: `podmate task list` shows them."
    return completed(task_id, (one.id for one in client_of(here()).tasks()), missing)


def _workspace() -> str:
    return here().workspace(locate(Path.cwd()).root)


def _checked(fields: dict[str, Any], kind: type[T]) -> T:
    try:
        for value in fields.values():
            (value or "").encode()
        return convert(fields, kind)
    except UnicodeError:
        raise PodmateError("That text is not valid Unicode: check the terminal's encoding.") from None
    except Undecodable as error:
        raise PodmateError(f"Cannot use that: {error}.") from None


def _show(answer: TaskAnswer, as_json: bool) -> int:
    holding = [match for match in answer.matches if match.holds]
    if as_json:
        print_json(answer)
    else:
        say(f"{answer.task.id}  {answer.message}" if answer.task else answer.message, bold=True)
        for match in answer.matches:
            status = match.status.replace("_", " ")
            say(
                f"  {match.task}  {match.score:.2f}  {match.member}, {status}: {match.text.title}",
                colour="yellow" if match.holds else None,
            )
            if match.holds and match.text.scope:
                say(f"    Scope: {match.text.scope}")
            say(f"    Judged {match.verdict}: {match.verdict_reason}" if match.verdict else f"    {match.reason}")
        if answer.task and answer.status == "requires_verdict":
            against = " --against ID" if len(holding) > 1 else ""
            say(f"Next: podmate task verdict {answer.task.id} duplicate|distinct{against} --reason WHY")
        elif answer.task and answer.status == "duplicate":
            say(
                f"Next: podmate task cancel {answer.task.id}   or   podmate task start --id {answer.task.id} --override"
            )
    return int(bool(holding) and answer.status != "started")
