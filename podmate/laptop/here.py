"""The repository that a command is run in, whether or not it has joined a pod."""

from pathlib import Path
from typing import TYPE_CHECKING

from connectors.gateway.interface import PodClient
from connectors.gateway.links import Links
from connectors.git.plumbing.repository import locate
from podmate.laptop.joined import Joined, find_joined
from podmate.settings import home_folder

if TYPE_CHECKING:
    from podmate.laptop.serverless.solo import Solo

    Here = Joined | Solo


def here(folder: Path | None = None) -> "Here":
    """The rules are imported only where they will run."""
    if joined := find_joined(folder):
        return joined
    from podmate.laptop.serverless.solo import Solo

    return Solo(locate(folder or Path.cwd()).common_dir, Links(home_folder()))


def client_of(repository: "Here") -> PodClient:
    if not isinstance(repository, Joined):
        return repository.pod_client()
    if not repository.pushed_log.exists():
        return repository.client()
    from podmate.laptop.serverless.beside_pod import WithPushed, pushed_pod

    return WithPushed(repository, pushed_pod(repository))
