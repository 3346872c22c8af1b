"""A repository that has joined no pod."""

import getpass
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from connectors.gateway.links import Links, workspace_id
from connectors.git.keyed_hashes import as_text
from connectors.git.personal_settings import Personal, PersonalFiles
from connectors.git.plumbing.repository import git_in
from connectors.nearby.pod_updates import for_agents, viewer
from connectors.nearby.store import Nearby
from connectors.sidecar.landings import Landings
from connectors.sidecar.merge_facts import MergeFacts
from connectors.sidecar.repository import Sidecar
from podmate.laptop.background import Worktrees
from podmate.laptop.comparing.readers import KEYED
from podmate.laptop.serverless.client import LocalClient
from podmate.laptop.serverless.pod import LocalPod
from podmate.laptop.serverless.pushed import PushedFollower
from podmate.laptop.watch_lock import WatchLock
from podmate.terminal import warn
from schemas.codec import plain
from schemas.domain.work import Work
from schemas.names import as_member

LOG = "log.db"


class Solo:
    keyed = KEYED

    def __init__(self, common_dir: Path, links: Links) -> None:
        self.common_dir = common_dir
        self.links = links
        self.folder = links.folder(common_dir)
        self.lock = WatchLock(self.folder)
        self.problems = list[str]()

    @cached_property
    def pod(self) -> LocalPod:
        return LocalPod(self.folder / LOG, self._name)

    @property
    def member(self) -> str:
        return self.pod.member

    def workspace(self, root: Path) -> str:
        return workspace_id(self.links.machine(), root)

    def pod_client(self) -> LocalClient:
        return LocalClient(self.pod, self.refresh, lambda client: keep_for_hooks(self.folder, client))

    def sidecar(self, on_work: Callable[[dict[Path, Work | None]], None]) -> Sidecar:
        def landings(root: Path) -> Landings:
            return Landings(self.folder / "worked" / f"local-{self.workspace(root)}.json", True)

        # Nothing is sent, so the private list hides nothing.
        personal = _OnlyTargets(self.links.home, self.common_dir)
        facts = MergeFacts(self.folder / "worked" / "local-merges.json")
        return Sidecar(self.common_dir, KEYED, on_work, warn, personal, landings, facts)

    def follower(self) -> PushedFollower:
        return PushedFollower(self.common_dir, self.folder, KEYED, warn)

    def take(self, worktrees: Worktrees) -> None:
        self.pod.take({self.workspace(root): work for root, work in worktrees.items()}, pushed=False)

    def refresh(self) -> None:
        """Does once what `watch` would, unless that is running. In turn, so that no older reading lands last."""
        if self.lock.is_held():
            return
        with FileLock(self.folder / "reading.lock"):
            (sidecar := self.sidecar(lambda _: None)).read_once()
            self.problems = [*sidecar.problems.values()]
            (follower := self.follower()).follow(sidecar.work)
            self.pod.take(follower.works, pushed=True, elsewhere=follower.elsewhere)
            self.take(sidecar.work)
            keep_for_hooks(self.folder, self.pod_client())
            # A hook needs the ids, to tell whether a worktree is muted.
            with suppress(sqlite3.Error, OSError), closing(Nearby(str(self.folder))) as nearby, nearby.writing():
                for root, work in sidecar.work.items():
                    if work:
                        nearby.set_viewer(str(root), viewer(f"{self.member}/{self.workspace(root)}", work.checkout))

    def _name(self) -> str:
        given = git_in(self.common_dir).lines("config", "user.name", ok=(0, 1))
        with suppress(OSError, KeyError):
            given.append(getpass.getuser())
        return as_member(as_text(next(iter(given), "")))


class _OnlyTargets(PersonalFiles):
    def read(self) -> Personal:
        return Personal(targets=self.targets())


def keep_for_hooks(folder: Path, client: LocalClient | None) -> None:
    """A local pod's mutes, updates and verdicts."""
    mutes, updates, judged = (client.mutes(), client.updates(), client.judged()) if client else ([], [], [])
    with suppress(sqlite3.Error, OSError), closing(Nearby(str(folder))) as nearby:
        nearby.own_mutes = plain(mutes)
        nearby.own_updates = for_agents(updates)
        nearby.own_judged = plain(judged)
