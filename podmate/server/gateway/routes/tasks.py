"""The routes for tasks. Each step is a signal, and its answer is the record that the log gets for it."""

import asyncio
import re
import secrets
from collections.abc import Callable
from functools import partial
from typing import get_args

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.accounts.access import Device
from podmate.server.backend import eventually
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, body_of, caller, json_response, writer
from projections.queries import pods
from schemas.domain.tasks import Opening, Task, TaskAnswer
from schemas.events import Refusal, RequestRefused
from schemas.http.bodies import StartRequest, TaskRequest, VerdictRequest
from schemas.signals import TaskEnded, TaskJudged, TaskOpened, TaskStep

ANSWER_SECONDS = 10
PROJECTION_SECONDS = 1
BODY_BYTES = 32_768

_STATUSES: dict[Refusal, int] = {"unknown": 404, "not_yours": 403, "wrong_state": 409, "limit": 409}
_LATE = "Kafka has the request, but no worker has answered: check that they are running. Asking again is harmless."

routes = Routes()


@routes("GET /v1/tasks", "The pod's tasks", list[Task], query={"finished": bool})
async def listing(request: Request) -> Response:
    device = await caller(request)
    finished = request.query_params.get("finished", "false")
    if finished not in ("true", "false"):
        raise HTTPException(400, "Bad request: `finished` must be true or false.")
    return json_response(await pods.tasks(backend_of(request).db, device.pod, finished=finished == "true"))


async def opening(how: Opening, request: Request) -> Response:
    device = await writer(request)
    body = await body_of(request, TaskRequest, BODY_BYTES)
    return await _answered(request, device, partial(TaskOpened, how=how, text=body.text, workspace=body.workspace))


for how in get_args(Opening):
    routes(f"POST /v1/tasks/{how}", f"{how.title()} a task", TaskAnswer, takes=TaskRequest)(partial(opening, how))


@routes("POST /v1/tasks/{id}/start", "Start a planned or held task", TaskAnswer, takes=StartRequest, needs_body=False)
async def start(request: Request) -> Response:
    device = await writer(request)
    body = await body_of(request, StartRequest, empty=b"{}")
    step = partial(TaskOpened, how="start", task=_task(request), workspace=body.workspace, override=body.override)
    return await _answered(request, device, step)


@routes("POST /v1/tasks/{id}/verdict", "Say whether it is a duplicate", TaskAnswer, takes=VerdictRequest)
async def verdict(request: Request) -> Response:
    device = await writer(request)
    body = await body_of(request, VerdictRequest)
    step = partial(
        TaskJudged, task=_task(request), verdict=body.verdict, reason=body.reason.strip(), against=body.against
    )
    return await _answered(request, device, step)


@routes("POST /v1/tasks/{id}/done", "Finish a task", TaskAnswer)
async def done(request: Request) -> Response:
    return await _answered(request, await writer(request), partial(TaskEnded, task=_task(request), status="done"))


@routes("POST /v1/tasks/{id}/cancel", "Cancel a task", TaskAnswer)
async def cancel(request: Request) -> Response:
    return await _answered(request, await writer(request), partial(TaskEnded, task=_task(request), status="cancelled"))


async def _answered(request: Request, device: Device, step: Callable[[str, str], TaskStep]) -> Response:
    request_id = secrets.token_hex(8)
    with request.app.state.feed.answers.expecting(request_id) as awaited:
        await backend_of(request).kafka.signal(device.pod, step(request_id, device.member))
        try:
            reply = await asyncio.wait_for(awaited, ANSWER_SECONDS)
        except TimeoutError:
            raise HTTPException(503, _LATE, {"Retry-After": "2"}) from None
    if isinstance(reply, RequestRefused):
        raise HTTPException(_STATUSES[reply.why], reply.message)
    answer = reply.answer
    if answer.task is None:
        return json_response(answer)
    # The log has the matches once.
    task = replace(answer.task, matches=answer.matches)
    # So that a listing straight after this shows it.
    await eventually(lambda: pods.has_task(backend_of(request).db, device.pod, task), PROJECTION_SECONDS)
    return json_response(replace(answer, task=task))


def _task(request: Request) -> str:
    task: str = request.path_params["id"]
    if not re.fullmatch(r"[0-9a-f]{1,64}", task):
        raise HTTPException(404, "That is not a task's id: `podmate task list` shows them.")
    return task
