"""The HTTP API as OpenAPI 3.1. The schemas come from the types that the routes decode and encode."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, get_args

import msgspec
from msgspec import Struct

from podmate.server.gateway.routes.room import RoomStatus, RoomTokens
from schemas.catalog import CATALOG
from schemas.domain.lessons import Lesson
from schemas.domain.mutes import Mute
from schemas.domain.tasks import Opening, Task, TaskAnswer
from schemas.domain.work import Report
from schemas.fields import Digest
from schemas.http import bodies
from schemas.http.graph import Mode, Node, PodGraph, Question
from schemas.http.neighbours import Neighbourhood, NeighboursRequest
from schemas.http.pulls import OutcomeAcknowledged, SyncPull

JSON, STREAM, TEXT, IMAGE = "application/json", "text/event-stream", "text/plain", "image/*"


class Problem(Struct):
    """One sentence naming the cause and, where there is one, the fix."""

    error: str


class Operation(NamedTuple):
    """`takes` and `gives` are types, or a media type. `query` and `path` give the parameters' types."""

    summary: str
    gives: Any = None
    statuses: tuple[int, ...] = (200,)
    takes: Any = None
    query: dict[str, Any] | None = None
    path: Any = Digest
    public: bool = False
    needs_body: bool = True


_SHOWN = bodies.Acknowledged, (200, 202)
_QUEUED = bodies.Acknowledged, (202,)

OPERATIONS = {
    "GET /healthz": Operation("Whether the stores answer and the workers run", dict[str, str], public=True),
    "GET /readyz": Operation("Whether Kafka and MongoDB answer", dict[str, str], public=True),
    "GET /metrics": Operation("Prometheus metrics; needs PODMATE_METRICS_TOKEN if that is set", TEXT, public=True),
    "GET /openapi.json": Operation("This document", dict[str, Any], public=True),
    "GET /v1/schemas/{name}": Operation("A JSON Schema", dict[str, Any], path=Literal[*CATALOG], public=True),
    "POST /v1/join": Operation(
        "Trade an invite for a token", bodies.Membership, (201,), bodies.JoinRequest, public=True
    ),
    "POST /v1/invites": Operation(
        "Invite a newcomer, or another device of mine", bodies.Invite, (201,), bodies.InviteRequest
    ),
    "POST /v1/invitation": Operation(
        "Whom an invite is for, without spending it", bodies.Invitation, takes=bodies.InvitationRequest, public=True
    ),
    "DELETE /v1/device": Operation("Revoke this device's tokens", statuses=(204,)),
    "POST /v1/sign-out": Operation("Revoke a browser's tokens", None, (204,), bodies.SignOutRequest, public=True),
    "POST /v1/reports": Operation("Report a workspace's whole state", *_QUEUED, Report),
    "GET /v1/status": Operation("Who is working where, and what collides", bodies.PodStatus),
    "GET /v1/live": Operation("`snapshot` events: all that the page shows", STREAM),
    "GET /v1/neighbours": Operation("`neighbourhood` events: the pod's work, then its changes", STREAM),
    "POST /v1/neighbours": Operation("Who has work in these paths", Neighbourhood, takes=NeighboursRequest),
    "GET /v1/interventions": Operation("`intervention` events: the open ones, then live", STREAM),
    "POST /v1/interventions/{id}/outcome": Operation(
        "Accept or dismiss", OutcomeAcknowledged, (200, 202), bodies.OutcomeRequest
    ),
    "GET /v1/pulls": Operation("The sync pull requests asked for", list[SyncPull], query={"intervention": Digest}),
    "GET /v1/lessons": Operation("The lessons in force", list[Lesson]),
    "DELETE /v1/lessons/{id}": Operation(
        "Forget a lesson, and the others that its answer taught", *_SHOWN, query={"only": bool}
    ),
    "GET /v1/graph": Operation("The pod's graph", PodGraph, query={"mode": Mode}),
    "GET /v1/graph/{question}": Operation(
        "Walk the graph from `about`", list[Node], query={"about": str}, path=Question
    ),
    "GET /v1/mutes": Operation("My mutes", list[Mute]),
    "POST /v1/mutes": Operation("Mute something for me", *_SHOWN, bodies.MuteRequest),
    "DELETE /v1/mutes/{id}": Operation("Undo a mute", *_SHOWN),
    "POST /v1/pause": Operation("Withdraw my work and screens", *_SHOWN, bodies.PauseRequest, needs_body=False),
    "DELETE /v1/pause": Operation("Share again", *_SHOWN),
    "POST /v1/frames": Operation("A JPEG or PNG of my screen", *_QUEUED, IMAGE),
    "POST /v1/observations": Operation("What was read from my screen", *_QUEUED, bodies.ObservationRequest),
    "DELETE /v1/screen": Operation("Withdraw this device's screen", *_QUEUED),
    "GET /v1/tasks": Operation("The pod's tasks", list[Task], query={"finished": bool}),
    **{
        f"POST /v1/tasks/{how}": Operation(f"{how.title()} a task", TaskAnswer, takes=bodies.TaskRequest)
        for how in get_args(Opening)
    },
    "POST /v1/tasks/{id}/start": Operation(
        "Start a planned or held task", TaskAnswer, takes=bodies.StartRequest, needs_body=False
    ),
    "POST /v1/tasks/{id}/verdict": Operation("Say whether it is a duplicate", TaskAnswer, takes=bodies.VerdictRequest),
    "POST /v1/tasks/{id}/done": Operation("Finish a task", TaskAnswer),
    "POST /v1/tasks/{id}/cancel": Operation("Cancel a task", TaskAnswer),
    "GET /v1/room": Operation("Whether the pod has a LiveKit room", RoomStatus),
    "POST /v1/room/token": Operation("Tokens for the pod's rooms", RoomTokens, (201,)),
    "POST /v1/room/line": Operation("Claim the `text` that is due to be spoken to me", dict[str, str | None]),
}


@cache
def document() -> dict[str, Any]:
    components: dict[str, Any] = {}

    def schema(kind: Any) -> dict[str, Any]:
        (found,), parts = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
        for name, part in parts.items():
            if components.setdefault(name, part) != part:
                raise TypeError(f"two types of the API are called {name}")
        return found

    def content(kind: Any) -> dict[str, Any]:
        if isinstance(kind, str):
            return {"content": {kind: {"schema": {"type": "string", "format": "binary"} if kind == IMAGE else {}}}}
        return {"content": {JSON: {"schema": schema(kind)}}} if kind else {}

    paths: dict[str, dict[str, Any]] = {}
    for route, one in OPERATIONS.items():
        method, path = route.split()
        parameters = [
            {"name": name, "in": where, "required": where == "path" or kind is str, "schema": schema(kind)}
            for where, kinds in (
                ("path", dict.fromkeys(re.findall(r"{(\w+)}", path), one.path)),
                ("query", one.query or {}),
            )
            for name, kind in kinds.items()
        ]
        answers = {
            str(status): {"description": "Done." if status != 202 else "Kafka has it.", **content(one.gives)}
            for status in one.statuses
        }
        answers["4XX"] = {"description": "Refused. After 423 or 429, try again later.", **content(Problem)}
        answers["503"] = {"description": "Not ready: try again.", **content(Problem)}
        described = {"summary": one.summary, "parameters": parameters, "responses": answers}
        body = {"requestBody": {"required": one.needs_body, **content(one.takes)}} if one.takes else {}
        paths.setdefault(path, {})[method.lower()] = described | body | ({"security": []} if one.public else {})
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Podmate",
            "version": version("podmate"),
            "description": "The token names the pod and the member.",
        },
        "security": [{"member": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"member": {"type": "http", "scheme": "bearer"}}},
    }
