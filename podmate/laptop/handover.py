"""Takes what was set up with no server into the pod that the repository has joined."""

from datetime import UTC, datetime

from msgspec.structs import asdict, replace

from connectors.git.plumbing.repository import locate, worktrees
from connectors.git.work.reader import Reader
from podmate.laptop import told_twice
from podmate.laptop.joined import Joined
from podmate.laptop.serverless.beside_pod import pushed_pod
from podmate.laptop.serverless.client import LocalClient
from podmate.laptop.serverless.solo import LOG, Solo, keep_for_hooks
from schemas.domain.mutes import Mute
from schemas.domain.tasks import Task
from schemas.errors import PodmateError
from schemas.http.bodies import MuteRequest, StartRequest, TaskRequest
from schemas.text import counted, listed


def hand_over(joined: Joined) -> str:
    """Says what was done, if anything. Each item ends here only once the pod has it, so this can be repeated."""
    if not (joined.folder / LOG).exists() or joined.pause.holds_back():
        return ""
    try:
        solo = Solo(joined.common_dir, joined.links)
        local = solo.pod_client()
        with solo.pod.documents() as documents:
            cards = documents.cards(solo.member)
        tasks = local.tasks()[::-1]
        mutes = local.mutes()
        answers = [(card.intervention, card.answers[0].answer if card.answers else None) for card in cards]
        told_twice.note(joined.folder, answers, by_server=False)
        # The pod tells of these from now on.
        for pushed in (False, True):
            solo.pod.take({}, pushed)
        for mute in mutes:
            _mute(joined, mute)
            local.unmute(mute.id)
        keep_for_hooks(joined.folder, _for_authors(joined) if joined.pushed_log.exists() else None)
        for task in tasks:
            _declare(joined, task)
            local.end_task(task.id, "cancel")
    except PodmateError as error:
        return f"Your open tasks and mutes are not in the pod yet, and `podmate watch` will try again: {error}"
    parts = [counted(len(tasks), "open task") * bool(tasks), counted(len(mutes), "mute") * bool(mutes)]
    return f"Brought along {listed([part for part in parts if part])}." if tasks or mutes else ""


def _mute(joined: Joined, mute: Mute) -> None:
    scope = mute.scope
    seconds = max((mute.until - datetime.now(UTC)).total_seconds(), 1) if mute.until else None
    if scope.marks:
        # They are hashes, and the pod has its own key.
        location = locate(worktrees(joined.common_dir)[0])
        scope = replace(scope, marks=Reader(location, joined.keyed).checkout.repo.marks)
    if scope.kind == "teammate":
        # That is the author of pushed branches, as git names them.
        _for_authors(joined).mute(MuteRequest(scope, seconds))
    else:
        joined.client().mute(MuteRequest(scope, seconds))


def _for_authors(joined: Joined) -> LocalClient:
    return LocalClient(pushed_pod(joined), lambda: None, lambda _: None)


def _declare(joined: Joined, task: Task) -> None:
    """Work that has begun is not held, whatever the pod's tasks are. The overlap is still recorded."""
    client = joined.client()
    request = TaskRequest(**asdict(task.text), workspace=task.workspace and task.workspace.rpartition("/")[2])
    answer = client.open_task("plan" if task.status == "planned" else "start", request)
    if task.status == "started" and answer.task and answer.status != "started":
        client.start_task(answer.task.id, StartRequest(override=True))
