"""Answers a member's commands from a local pod, as a gateway would from its own."""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Event
from typing import Literal

from msgspec.structs import asdict, replace

from connectors.gateway.client import Refused
from connectors.gateway.interface import News, OnOffline
from podmate.laptop.serverless.pod import LocalPod
from projections.views import report
from schemas import events, signals
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.domain.kinds import KINDS
from schemas.domain.lessons import Lesson
from schemas.domain.mutes import MAX_MUTES, Mute
from schemas.domain.tasks import Opening, Task, TaskAnswer
from schemas.domain.updates import Update
from schemas.domain.verdicts import Judged
from schemas.errors import PodmateError
from schemas.http.answers import OutcomeRequest
from schemas.http.bodies import MuteRequest, StartRequest, TaskRequest, VerdictRequest
from schemas.http.pulls import SyncPull
from schemas.http.report import Missed, PodReport
from schemas.http.status import PodStatus

POLL_SECONDS = 0.1
REPEAT_SECONDS = 5


class LocalClient:
    """`refresh` is called before any answer that depends on the work, and `on_change` after a mute or an answer."""

    def __init__(self, pod: LocalPod, refresh: Callable[[], None], on_change: Callable[["LocalClient"], None]) -> None:
        self._pod = pod
        self._member = pod.member
        self._refresh = refresh
        self._on_change = on_change

    def status(self) -> PodStatus:
        self._refresh()
        with self._pod.documents() as documents:
            status = documents.status(self._member, datetime.now(UTC))
        with self._pod.state() as pod:
            pushed = {id_ for id_, one in pod.workspaces.items() if one.work.checkout.pushed}
        own = tuple(one for one in status.workspaces if one.workspace not in pushed)
        return replace(status, members=(self._member,), workspaces=own)

    def as_they_wait(self, stop: Event) -> Iterator[list[Intervention | Update]]:
        """The unanswered cards and the updates, whenever the log has changed, and every few seconds besides."""
        version: object = None
        while not stop.is_set():
            if (latest := (self._pod.version, time.monotonic() // REPEAT_SECONDS)) != version:
                version = latest
                with self._pod.documents() as documents:
                    waiting: list[Intervention | Update] = [*documents.waiting(self._member)]
                    waiting += documents.updates(datetime.now(UTC))
                yield waiting
            self._pod.rest(POLL_SECONDS)

    def news(self, stop: Event, on_offline: OnOffline) -> Iterator[News]:
        self._refresh()
        seen = set[str]()
        for waiting in self.as_they_wait(stop):
            yield from (one for one in waiting if key_of(one) not in seen)
            seen.update(map(key_of, waiting))

    def endings(self, seconds: int) -> PodReport:
        self._refresh()
        now = datetime.now(UTC).astimezone()
        since = now - timedelta(seconds=seconds)
        history = self._pod.history(since)
        cards, unjudged = report.reported_cards(self._member, history.since("interventions", since))
        return report.report(cards, convert(history.since("missed", since), list[Missed]), since, now, unjudged)

    def with_pushed(self, since: datetime) -> set[str]:
        """The ids of the interventions since then that have a pushed branch for a side."""
        raised = self._pod.history(since).since("interventions", since)
        return {one["id"] for one in raised if any("pushed_at" in side for side in one["sides"])}

    def updates(self) -> list[Update]:
        with self._pod.documents() as documents:
            return documents.updates(datetime.now(UTC))

    def judged(self) -> list[Judged]:
        with self._pod.state() as pod:
            return [*pod.judged.values()]

    def knows(self, intervention: str) -> bool:
        with self._pod.state() as pod:
            return intervention in pod.interventions

    def answer(self, intervention: str, outcome: OutcomeRequest) -> SyncPull | None:
        with self._pod.state() as pod:
            raised = pod.interventions.get(intervention)
        if raised is None:
            raise Refused("There is no card with that id: `podmate status` lists the open ones.")
        if (outcome.answer == "dismissed" or outcome.real is False) and (outcome.owner or outcome.action):
            raise Refused("An owner and an action go only with accepting a real collision.")
        if outcome.action == "rebase_on_main" and not KINDS[raised.subject.kind].is_private:
            raise Refused("That action is only for a conflict with the main branch.")
        if outcome.owner and outcome.owner not in raised.subject.engineers:
            raise Refused(f"The owner must be on the card: {' or '.join(raised.subject.engineers)}.")
        with self._pod.documents() as documents:
            card = convert(documents.intervention(intervention), Intervention)
        try:
            outcome.check_against(card)
        except PodmateError as error:
            raise Refused(str(error)) from None
        if outcome.owner:
            # The author of a pushed branch is no member yet.
            self._pod.submit(signals.Invited(outcome.owner))
        self._pod.submit(signals.Answered(self._member, intervention, **asdict(outcome)))
        self._on_change(self)
        return None

    def settled(self, pull: SyncPull) -> SyncPull:
        return pull

    def lessons(self) -> list[Lesson]:
        with self._pod.documents() as documents:
            return documents.lessons()

    def forget(self, lesson: str, only: bool = False) -> None:
        if all(one.id != lesson for one in self.lessons()):
            raise Refused("There is no lesson in force with that id: `podmate lessons` lists them.")
        self._pod.submit(signals.ForgetAsked(self._member, lesson, only))

    def mutes(self) -> list[Mute]:
        with self._pod.documents() as documents:
            return documents.mutes()

    def mute(self, request: MuteRequest) -> None:
        if sum(one.id != request.scope.id_for(self._member) for one in self.mutes()) >= MAX_MUTES:
            raise Refused(f"You are at the limit of {MAX_MUTES} mutes: undo one with `podmate unmute`.")
        if request.scope.kind == "teammate" and request.scope.value == self._member:
            raise Refused("That is you: name the author of a pushed branch, or mute a worktree.")
        self._refresh()
        self._pod.submit(signals.MuteAsked(self._member, request.scope, request.seconds))
        self._on_change(self)

    def unmute(self, mute: str) -> None:
        self._pod.submit(signals.UnmuteAsked(self._member, mute))
        self._on_change(self)

    def tasks(self, finished: bool = False) -> list[Task]:
        with self._pod.documents() as documents:
            return documents.tasks(finished)

    def open_task(self, how: Opening, request: TaskRequest) -> TaskAnswer:
        self._refresh()
        return self._answered(partial(signals.TaskOpened, how=how, text=request.text, workspace=request.workspace))

    def start_task(self, task: str, request: StartRequest) -> TaskAnswer:
        self._refresh()
        step = partial(signals.TaskOpened, how="start", workspace=request.workspace, override=request.override)
        return self._answered(partial(step, task=_checked(task)))

    def judge_task(self, task: str, request: VerdictRequest) -> TaskAnswer:
        step = partial(
            signals.TaskJudged, verdict=request.verdict, reason=request.reason.strip(), against=request.against
        )
        return self._answered(partial(step, task=_checked(task)))

    def end_task(self, task: str, how: Literal["done", "cancel"]) -> TaskAnswer:
        status: Literal["done", "cancelled"] = "done" if how == "done" else "cancelled"
        return self._answered(partial(signals.TaskEnded, task=_checked(task), status=status))

    def _answered(self, step: Callable[[str, str], signals.TaskStep]) -> TaskAnswer:
        """There is no model here, so the wording alone decides."""
        request = secrets.token_hex(8)
        records = self._pod.submit(step(request, self._member), signals.TaskScored(request, None))
        replies = (events.RequestAnswered, events.RequestRefused)
        (reply,) = (
            one for record in records for one in record.events if isinstance(one, replies) and one.request == request
        )
        if isinstance(reply, events.RequestRefused):
            raise Refused(reply.message)
        answer = reply.answer
        return replace(answer, task=answer.task and replace(answer.task, matches=answer.matches))


def key_of(news: Intervention | Update) -> str:
    return news.key if isinstance(news, Update) else news.id


def _checked(task: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{1,64}", task):
        raise Refused("That is not a task's id: `podmate task list` shows them.")
    return task
