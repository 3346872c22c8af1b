"""The tools. An agent reads their docstrings and their parameters' descriptions, and knows nothing else of Podmate."""

from collections.abc import Callable
from typing import Annotated, NamedTuple, TypeVar

from pydantic import Field

from connectors.client import Client
from connectors.mcp import results
from connectors.mcp.results import MAX_LISTED
from connectors.waiting import waiting_for_me
from schemas.api import OutcomeRequest, StartRequest, TaskRequest, VerdictRequest
from schemas.codec import convert
from schemas.collisions import Answer
from schemas.errors import PodmateError, Undecodable
from schemas.neighbours import MAX_PATHS
from schemas.tasks import MAX_SCOPE, MAX_TITLE, Opening, Verdict
from schemas.text import printable

T = TypeVar("T")

Title = Annotated[str, Field(description=f"One line naming the subject and the change; up to {MAX_TITLE} characters.")]
Scope = Annotated[str, Field(description=f"Files, functions, ticket ids and intent; up to {MAX_SCOPE} characters.")]
Action = Annotated[str | None, Field(description="One verb, such as add, remove or fix. Opposed actions never match.")]
Component = Annotated[str | None, Field(description="Where, such as server or client. Leave it out if unsure.")]
TaskId = Annotated[str, Field(description="The id of one of your own tasks.")]
CardId = Annotated[str, Field(description="An id from `list_interventions`, or from a hook's message.")]
Real = Annotated[bool | None, Field(description="Whether the collision was real, if you know better than git.")]


class Seat(NamedTuple):
    """The agent's place in its pod. `workspace` is the id of the worktree that it works in."""

    client: Client
    workspace: str


class Tools:
    """Each raises `PodmateError`. `seat` is asked at every call, so the repository may be joined later."""

    def __init__(self, seat: Callable[[], Seat], working: Callable[[list[str]], results.Working]) -> None:
        self._seat, self._working = seat, working

    def check_task(
        self, title: Title, scope: Scope = "", action: Action = None, component: Component = None
    ) -> results.TaskAnswer:
        """Ask whether a teammate is doing this work already, or has done it. It declares nothing and holds nothing.

        Use it while choosing what to do. `start_task` makes the same check.
        """
        return self._open("check", title, scope, action, component)

    def plan_task(
        self, title: Title, scope: Scope = "", action: Action = None, component: Component = None
    ) -> results.TaskAnswer:
        """Declare work that you will do later, so that teammates' checks find it. Begin it with `start_task`."""
        return self._open("plan", title, scope, action, component)

    def start_task(
        self,
        title: Title = "",
        scope: Scope = "",
        action: Action = None,
        component: Component = None,
        task: Annotated[str | None, Field(description="A planned task's id, in place of all the rest.")] = None,
    ) -> results.TaskAnswer:
        """Call this before your first edit for any new piece of work, and go on only if `status` is `started`.

        `requires_verdict`: it resembles the open tasks in `matches`. Read each one that is `escalated`, and answer
        with `give_verdict`.
        """
        if not task:
            return self._open("start", title, scope, action, component)
        if title or scope or action or component:
            raise PodmateError("Give either `task`, to start a planned one as it is, or a `title` for a new one.")
        client, workspace = self._seat()
        return results.TaskAnswer.of(client.start_task(task, StartRequest(workspace=workspace)))

    def give_verdict(
        self,
        task: TaskId,
        verdict: Annotated[Verdict, Field(description="`duplicate` if finishing one would make the other needless.")],
        reason: Annotated[str, Field(description="One sentence, which both owners can read.")],
        against: Annotated[str | None, Field(description="The other task's id, if several await a verdict.")] = None,
    ) -> results.TaskAnswer:
        """Say whether your held task is the same work as the one that it matched. Judge by outcome, not by wording.

        Your task starts once every escalated match is `distinct`. After `duplicate` it stays held and both owners are
        told: stop and tell the user, who alone can override that.
        """
        request = _checked({"verdict": verdict, "reason": reason, "against": against or None}, VerdictRequest)
        return results.TaskAnswer.of(self._seat().client.judge_task(task, request))

    def finish_task(self, task: TaskId) -> results.TaskAnswer:
        """Mark your task done, so that it no longer holds up a teammate's start."""
        return results.TaskAnswer.of(self._seat().client.end_task(task, "done"))

    def cancel_task(self, task: TaskId) -> results.TaskAnswer:
        """Give up a task of yours that is planned, held or started, such as one that turned out to be a duplicate."""
        return results.TaskAnswer.of(self._seat().client.end_task(task, "cancel"))

    def list_tasks(
        self,
        finished: Annotated[bool, Field(description="Also those lately done or cancelled.")] = False,
        member: Annotated[str | None, Field(description="Only this member's.")] = None,
        skip: Annotated[int, Field(ge=0, description=f"Pass over this many, to see past the first {MAX_LISTED}.")] = 0,
    ) -> results.Tasks:
        """The team's open tasks, newest first. To look for one like yours, `check_task` is better."""
        found = [task for task in self._seat().client.tasks(finished) if not member or task.member == member][skip:]
        return results.Tasks(tasks=[*map(results.Task.of, found[:MAX_LISTED])], omitted=len(found[MAX_LISTED:]))

    def who_is_working(
        self,
        paths: Annotated[list[str], Field(description="Files or folders: absolute, or from the repository's top.")],
    ) -> results.Working:
        """Who has unpushed work in these files or folders: on which branch, and in which lines and functions.

        Ask before you plan a change, and keep clear of their lines. An empty `work` says nothing about the members in
        `not_reporting`. With no server it still sees this machine's other worktrees.
        """
        if not 1 <= len(paths) <= MAX_PATHS:
            raise PodmateError(
                f"`paths` must name from 1 to {MAX_PATHS} files or folders; `.` is the whole repository."
            )
        return self._working(paths)

    def list_interventions(self) -> results.Cards:
        """Your open, unanswered cards, worst first: conflicts, shared functions, and duplicate tasks or research.

        Look before you commit or push. Answer each with `accept_intervention` or `dismiss_intervention`.
        """
        status = self._seat().client.status()
        mine = [card for card in waiting_for_me(status) if card.interrupts(status.member)]
        return results.Cards(interventions=[*map(results.Card.of, mine[:MAX_LISTED])], omitted=len(mine[MAX_LISTED:]))

    def accept_intervention(self, intervention: CardId, real: Real = None) -> results.Answered:
        """Record that a card was useful. If the collision was real, the team learns whose file it is.

        Where the team has learned to open a sync PR for that file, this opens a draft pull request on GitHub.
        """
        return self._answer(intervention, "accepted", real)

    def dismiss_intervention(self, intervention: CardId, real: Real = None) -> results.Answered:
        """Record that a card was not useful. Its like is then kept quiet for the whole team for a while, so be sure."""
        return self._answer(intervention, "dismissed", real)

    def _open(
        self, how: Opening, title: str, scope: str, action: str | None, component: str | None
    ) -> results.TaskAnswer:
        text = {"title": title, "scope": scope, "action": action or None, "component": component or None}
        _checked(text, TaskRequest)
        client, workspace = self._seat()
        return results.TaskAnswer.of(client.open_task(how, _checked(text | {"workspace": workspace}, TaskRequest)))

    def _answer(self, intervention: str, answer: Answer, real: bool | None) -> results.Answered:
        if not (intervention.isascii() and intervention.isalnum() and len(intervention) <= 64):
            raise PodmateError("That is not an intervention's id: `list_interventions` shows the open ones.")
        client = self._seat().client
        pull = client.answer(intervention, OutcomeRequest(answer, real))
        said = printable(client.settled(pull).in_words) if pull else None
        return results.Answered(intervention=intervention, answer=answer, pull_request=said)


def _checked(fields: object, kind: type[T]) -> T:
    try:
        return convert(fields, kind)
    except Undecodable as error:
        field, limit = str(error).partition(" - at `$.")[2].rstrip("`"), str(error).partition("length <= ")[2]
        cause = f"`{field}` is over its limit of {limit.split()[0]} characters" if limit else str(error)
        raise PodmateError(f"Nothing was sent, because {cause}.") from None
