"""The gateway's HTTP API, for a member's own machine. Every failure becomes one sentence with its fix."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Literal, TypeVar
from urllib.parse import quote

import httpx
from httpx_sse import EventSource

from connectors.gateway.connection import Unreachable, connect, unreachable
from connectors.gateway.interface import News, OnOffline
from schemas.codec import decode, encode
from schemas.domain.collisions import Intervention
from schemas.domain.lessons import Lesson
from schemas.domain.mutes import Mute
from schemas.domain.tasks import Opening, Task, TaskAnswer
from schemas.domain.updates import Update
from schemas.domain.work import Report
from schemas.errors import PodmateError, Undecodable
from schemas.http.answers import OutcomeRequest
from schemas.http.bodies import (
    Acknowledged,
    MuteRequest,
    ObservationRequest,
    PauseRequest,
    StartRequest,
    TaskRequest,
    VerdictRequest,
)
from schemas.http.diffs import DiffAnswer, DiffRequest, DiffRequested
from schemas.http.graph import Mode, Node, PodGraph, Question
from schemas.http.joining import Invite, InviteCancelled, InviteRequest, JoinRequest, Membership, PendingInvite
from schemas.http.neighbours import Neighbourhood
from schemas.http.pulls import OutcomeAcknowledged, SyncPull
from schemas.http.report import PodReport
from schemas.http.status import PodStatus

T = TypeVar("T")

RETRY_SECONDS = 2
PULL_SECONDS = 15

_NEWS: dict[str, type[News]] = {"intervention": Intervention, "update": Update, "diff_request": DiffRequested}
_IS_IT = "check that Podmate is running there, and is not a newer release."


class Paused(Unreachable):
    """The member has paused sharing, perhaps from another device."""


class Refused(PodmateError):
    """Trying again will not help."""


class SignedOut(Refused):
    """Nothing more can be done with this token."""


class Client:
    def __init__(self, server: str, token: str | None = None, certificate: str = "") -> None:
        """`certificate` is the only one to accept, if the server is pinned."""
        self.server = server
        self._is_pinned = bool(certificate)
        self._wants_tls = False
        self._http = connect(server, certificate)
        self._http.headers["Content-Type"] = "application/json"
        if token:
            self._http.headers["Authorization"] = f"Bearer {token}"

    def join(self, invite: str, device_name: str, secret: str) -> Membership:
        return self._parsed(self._call("POST", "/v1/join", JoinRequest(invite, device_name, secret=secret)), Membership)

    def health(self) -> None:
        self._parsed(self._call("GET", "/readyz"), dict[str, str])

    def sign_out(self) -> None:
        self._call("DELETE", "/v1/device")

    def report(self, report: Report) -> None:
        self._parsed(self._call("POST", "/v1/reports", report), Acknowledged)

    def invite(self, member: str) -> str:
        return self._parsed(self._call("POST", "/v1/invites", InviteRequest(member)), Invite).url

    def pending_invites(self) -> list[PendingInvite]:
        return self._parsed(self._call("GET", "/v1/invites"), list[PendingInvite])

    def cancel_invite(self, member: str) -> InviteCancelled:
        return self._parsed(self._call("DELETE", f"/v1/invites/{quote(member, safe='')}"), InviteCancelled)

    def answer(self, intervention: str, outcome: OutcomeRequest) -> SyncPull | None:
        """Returns how its pull request stands, if its action asks for one."""
        answered = self._call("POST", f"/v1/interventions/{quote(intervention, safe='')}/outcome", outcome)
        return self._parsed(answered, OutcomeAcknowledged).pull

    def pulls(self, intervention: str | None = None) -> list[SyncPull]:
        only = f"?intervention={quote(intervention, safe='')}" if intervention else ""
        return self._parsed(self._call("GET", f"/v1/pulls{only}"), list[SyncPull])

    def settled(self, pull: SyncPull) -> SyncPull:
        """Waits a while for GitHub's first answer, but not through retries."""
        deadline = time.monotonic() + PULL_SECONDS
        while pull.state == "waiting" and not pull.detail and time.monotonic() < deadline:
            time.sleep(0.25)
            pull = next(iter(self.pulls(pull.intervention)), pull)
        return pull

    def mutes(self) -> list[Mute]:
        return self._parsed(self._call("GET", "/v1/mutes"), list[Mute])

    def mute(self, request: MuteRequest) -> None:
        self._call("POST", "/v1/mutes", request)

    def unmute(self, mute: str) -> None:
        self._call("DELETE", f"/v1/mutes/{quote(mute, safe='')}")

    def pause(self, seconds: float | None) -> None:
        self._call("POST", "/v1/pause", PauseRequest(seconds))

    def resume(self) -> None:
        self._call("DELETE", "/v1/pause")

    def lessons(self) -> list[Lesson]:
        return self._parsed(self._call("GET", "/v1/lessons"), list[Lesson])

    def forget(self, lesson: str, only: bool = False) -> None:
        """With the others that its answer taught, unless `only`."""
        self._call("DELETE", f"/v1/lessons/{quote(lesson, safe='')}" + "?only=true" * only)

    def ask(self, question: Question, about: str) -> list[Node]:
        return self._parsed(self._call("GET", f"/v1/graph/{question}?about={quote(about, safe='')}"), list[Node])

    def frame(self, image: bytes) -> None:
        with self._sentences():
            self._check(self._http.post("/v1/frames", content=image, headers={"Content-Type": "image/jpeg"}))

    def observe(self, request: ObservationRequest) -> None:
        self._call("POST", "/v1/observations", request)

    def stop_sharing(self) -> None:
        self._call("DELETE", "/v1/screen")

    def open_task(self, how: Opening, request: TaskRequest) -> TaskAnswer:
        return self._parsed(self._call("POST", f"/v1/tasks/{how}", request), TaskAnswer)

    def start_task(self, task: str, request: StartRequest) -> TaskAnswer:
        return self._on_task(task, "start", request)

    def judge_task(self, task: str, request: VerdictRequest) -> TaskAnswer:
        return self._on_task(task, "verdict", request)

    def end_task(self, task: str, how: Literal["done", "cancel"]) -> TaskAnswer:
        return self._on_task(task, how)

    def tasks(self, finished: bool = False) -> list[Task]:
        """The open ones, newest first. With `finished`, recently finished ones follow."""
        return self._parsed(self._call("GET", "/v1/tasks" + "?finished=true" * finished), list[Task])

    def status(self) -> PodStatus:
        return self._parsed(self._call("GET", "/v1/status"), PodStatus)

    def graph(self, mode: Mode = "whole") -> PodGraph:
        return self._parsed(self._call("GET", f"/v1/graph?mode={mode}"), PodGraph)

    def endings(self, seconds: int) -> PodReport:
        offset = time.localtime().tm_gmtoff // 60
        return self._parsed(self._call("GET", f"/v1/report?seconds={seconds}&offset={offset}"), PodReport)

    def share(self, intervention: str) -> None:
        self._call("POST", f"/v1/interventions/{quote(intervention, safe='')}/share")

    def ask_for_diff(self, intervention: str, request: DiffRequest) -> DiffRequested:
        asked = self._call("POST", f"/v1/interventions/{quote(intervention, safe='')}/diff", request)
        return self._parsed(asked, DiffRequested)

    def answer_diff(self, request: str, answer: DiffAnswer) -> None:
        self._call("POST", f"/v1/diffs/{request}", answer)

    def diff_answer(self, request: str) -> DiffAnswer | None:
        """None if it has not come yet."""
        answer = self._call("GET", f"/v1/diffs/{request}")
        return self._parsed(answer, DiffAnswer) if answer else None

    def news(self, stop: Event, on_offline: OnOffline) -> Iterator[News]:
        """What is open, then live, each once. `on_offline` hears of each break, and whether it ever connected."""
        seen: set[str] = set()
        connected = False
        while not stop.is_set():
            try:
                with self._stream("/v1/interventions?updates=true") as response:
                    connected = True
                    for event in EventSource(response).iter_sse():
                        if event.event in _NEWS and event.id not in seen:
                            seen.add(event.id)
                            yield self._parsed(event.data, _NEWS[event.event])
            except Unreachable as error:
                on_offline(error, connected)
            stop.wait(RETRY_SECONDS)

    def neighbourhood(self) -> Iterator[Neighbourhood]:
        """All the pod's work, then its changes, for as long as one connection lasts."""
        with self._stream("/v1/neighbours") as response:
            yield from (self._parsed(event.data, Neighbourhood) for event in EventSource(response).iter_sse())

    def _on_task(self, task: str, step: str, body: object = None) -> TaskAnswer:
        if not re.fullmatch(r"[0-9a-f]{1,64}", task):
            raise Refused("That is not a task's id: `podmate task list` shows them.")
        return self._parsed(self._call("POST", f"/v1/tasks/{task}/{step}", body), TaskAnswer)

    def _call(self, method: str, path: str, body: object = None) -> bytes:
        with self._sentences():
            response = self._http.request(method, path, content=None if body is None else encode(body))
            self._check(response)
            return response.content

    @contextmanager
    def _stream(self, path: str) -> Iterator[httpx.Response]:
        """An answer that sets a cookie may be from the wrong one of several gateways, and a stream would stay there."""
        for is_last in (False, True):
            with self._sentences(), self._http.stream("GET", path) as response:
                self._check(response)
                if is_last or not response.cookies:
                    yield response
                    return

    def _parsed(self, data: bytes | str, kind: type[T]) -> T:
        try:
            return decode(data, kind)
        except Undecodable as error:
            raise Unreachable(f"Cannot read the answer from {self.server} ({error}): {_IS_IT}") from None

    def _check(self, response: httpx.Response) -> None:
        if response.is_success:
            return
        try:
            message = decode(response.read(), dict[str, str])["error"]
        except (Undecodable, KeyError):
            # A proxy answers for the server while that restarts, and its word is not final.
            raise Unreachable(f"{self.server} answered HTTP {response.status_code}: {_IS_IT}") from None
        if response.status_code == 426:
            self._wants_tls = True
        if response.is_server_error or response.status_code in (408, 426, 429):
            raise Unreachable(message)
        raise {401: SignedOut, 423: Paused}.get(response.status_code, Refused)(message)

    @contextmanager
    def _sentences(self) -> Iterator[None]:
        try:
            if self._wants_tls:
                self._ask_without_token()
            yield
        except httpx.RequestError as error:
            raise unreachable(self.server, error, self._is_pinned) from None

    def _ask_without_token(self) -> None:
        """Once a server has refused plain HTTP, trying again must not keep sending the token and the work that way."""
        request = self._http.build_request("GET", "/healthz")
        request.headers.pop("Authorization", None)
        self._check(self._http.send(request))
        self._wants_tls = False
