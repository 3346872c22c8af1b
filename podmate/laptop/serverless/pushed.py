"""Keeps a local pod up to date with the pushed branches that could meet this machine's work."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from connectors.files.home import fingerprint
from connectors.git.keyed_hashes import Keyed, as_text
from connectors.git.plumbing.refs import Common
from connectors.git.plumbing.repository import locate
from connectors.nearby.pod_work import reported_branches
from connectors.pushed.names import Sought
from connectors.pushed.reading import PushedBranches, entries_in
from podmate.laptop.nearby.pushed import KEPT_SECONDS, refs_stamp
from schemas.domain.work import Work
from schemas.errors import PodmateError


class PushedFollower:
    """Asks git nothing while the refs, and the files and names that are being changed, stay as they are."""

    def __init__(self, common_dir: Path, folder: Path, keyed: Keyed, on_notice: Callable[[str], None]) -> None:
        self._common_dir = common_dir
        self._folder = folder
        self._keyed = keyed
        self._on_notice = on_notice
        self._stamp: object = None
        self._sought: Sought | None = None
        self._told = set[str]()
        self.works: dict[str, Work | None] = {}
        """By id."""
        self.elsewhere: dict[str, str] = {}
        """By id, the tips of the other branches that have not landed."""

    def follow(self, worktrees: Mapping[Path, Work | None]) -> None:
        own = {root: work for root, work in worktrees.items() if work}
        entries = entries_in(own.values())
        reported = reported_branches(str(self._folder))
        local = [work.checkout for work in own.values()]
        heads = {(one.branch, one.head) for one in local}
        stamp = refs_stamp(str(self._common_dir)), {*entries}, heads, reported, time.time() // KEPT_SECONDS
        sought = Sought.by(own.values())
        if (stamp == self._stamp and self._sought in (None, sought)) or not own:
            return
        root, first = next(iter(own.items()))
        try:
            branches = PushedBranches(locate(root), Common.read(root), str(self._folder), local, reported)
            works, problems, elsewhere = branches.near(entries, self._keyed, first.checkout.repo, None, sought)
            self._sought = sought if branches.have_names else None
            self.works = {fingerprint(f"pushed {work.checkout.name}"): work for work in works}
            self.elsewhere = {fingerprint(f"pushed {as_text(one.name)[:255]}"): one.tip for one in elsewhere}
        except PodmateError as error:
            problems = [f"The pushed branches could not be read: {error}"]
        self._stamp = stamp
        for problem in {*problems} - self._told:
            self._on_notice(problem)
        self._told = {*problems}
