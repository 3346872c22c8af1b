"""The route for reports. It is the busiest by far, so it asks Mongo for no more than the token where it can."""

from datetime import UTC, datetime

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from podmate.server.backend import Backend
from podmate.server.gateway.feeds.cards import Feed
from podmate.server.gateway.feeds.log_reader import Followed
from podmate.server.gateway.operations import Routes
from podmate.server.gateway.requests import backend_of, body_of, caller, json_response, refuse_paused, refuse_replay
from projections.folds.fold import POSITION
from projections.folds.records import Document
from projections.queries import pods
from schemas.domain.work import Report, Work
from schemas.fields import MAX_BODY_BYTES, is_in_range
from schemas.http.bodies import Acknowledged
from schemas.signals import Reported

REMEMBERED = 100_000

routes = Routes()


class Remembered:
    def __init__(self, backend: Backend, feed: Feed) -> None:
        self._backend = backend
        self._feed = feed
        self._pods: dict[str, tuple[Followed, Document]] = {}
        self._numbers: dict[tuple[str, str], int] = {}

    async def pod(self, pod_id: str) -> Document | None:
        """Saves change nothing that a report is refused for. A refusal always rests on Mongo's present word."""
        followed = await self._feed.log.serve(pod_id)
        # While its partition was not being read, anything may have happened.
        during, known = self._pods.get(pod_id, (None, {}))
        if (
            during is followed
            and not known.get("paused")
            and known[POSITION] >= self._feed.changes.news.get(pod_id, -1)
        ):
            return known
        if found := await pods.pod(self._backend.db, pod_id):
            self._pods[pod_id] = followed, found
        return found

    def is_new(self, device: str, report: Report) -> bool:
        """A report with a higher number than the last is logged with its time. Any other may be a heartbeat."""
        if len(self._numbers) > REMEMBERED:
            self._numbers.clear()
        last = self._numbers.get(key := (device, report.workspace), report.seq)
        self._numbers[key] = max(last, report.seq)
        return report.seq > last


@routes("POST /v1/reports", "Report a workspace's whole state", Acknowledged, statuses=(202,), takes=Report)
async def report(request: Request) -> Response:
    backend = backend_of(request)
    device = await caller(request)
    remembered = request.app.state.remembered
    body = await body_of(request, Report, MAX_BODY_BYTES)
    refuse_replay(pod := await remembered.pod(device.pod))
    if body.work:
        refuse_paused(pod, device)
        _check_work(body.work)
    position = await backend.kafka.signal(device.pod, Reported(device.member, device.id, body))
    request.app.state.feed.lag.accepted[device.pod].note(position, datetime.now(UTC))
    if not remembered.is_new(device.id, body):
        await backend.access.heard_from(device.pod, f"{device.member}/{body.workspace}")
    return json_response(Acknowledged(position), 202)


def _check_work(work: Work) -> None:
    for checkout in filter(None, (work.checkout, work.unpushed.checkout, *(one.checkout for one in work.parked))):
        if checkout.pushed:
            raise HTTPException(400, "Bad request: `pushed` names a commit's author, and stays on the laptop.")
        for name, moment in (("fetched_at", checkout.fetched_at), ("touched_at", checkout.touched_at)):
            if moment and not is_in_range(moment):
                raise HTTPException(400, f"Bad request: `{name}` must be between the years 1970 and 3000.")
