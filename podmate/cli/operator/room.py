"""The command that bridges LiveKit."""

from collections.abc import Callable

import click

from connectors.livekit.settings import REQUIRED, configured
from podmate.cli.arguments.names import pod_name
from podmate.server.backend import Backend, run
from podmate.server.service import run_service
from projections.queries.pods import pod as find_pod
from schemas.errors import PodmateError
from schemas.text import listed


def _pod_names(context: click.Context, parameter: click.Parameter, pods: tuple[str, ...]) -> list[str]:
    return [pod_name(context, parameter, pod) for pod in dict.fromkeys(pods)]


@click.command()
@click.argument("pod", nargs=-1, callback=_pod_names)
@click.option("--all", "every_pod", is_flag=True, help="Every pod but replays, new ones too.")
def room(pod: list[str], every_pod: bool) -> None:
    """Join each POD's LiveKit rooms until Ctrl-C: read the shared screens, and deliver cards and speech.

    Needs LIVEKIT_URL, LIVEKIT_API_KEY and LIVEKIT_API_SECRET, as the gateway does.
    """
    if bool(pod) == every_pod:
        raise PodmateError("Give either the pods to serve, or --all.")
    livekit = configured()
    if livekit is None:
        names = listed([setting.name for setting in REQUIRED])
        raise PodmateError(f"No LiveKit is set up: set {names}. Without one, `podmate screen` still works.")
    run(lambda backend: _check(backend, pod))
    try:
        from connectors.livekit.session import KeyRefused
    except ImportError:
        raise PodmateError("This command needs the `room` extra: install Podmate as 'podmate[room]'.") from None
    from podmate.server.bridge.run import bridge

    refusals: list[KeyRefused] = []

    async def job(backend: Backend, on_ready: Callable[[], None]) -> None:
        try:
            await bridge(backend, livekit, pod, on_ready)
        except KeyRefused as error:
            # Raised here, it would be logged as a crash.
            refusals.append(error)

    run_service(job, "room")
    if refusals:
        raise refusals[0]


async def _check(backend: Backend, pods: list[str]) -> None:
    for pod in pods:
        found = await find_pod(backend.db, pod)
        if found is None:
            raise PodmateError(f"There is no pod called {pod}: check the name, or create it with `podmate invite`.")
        if found["replay"]:
            raise PodmateError(f"{pod} is a replay, which can only be watched and has no room.")
