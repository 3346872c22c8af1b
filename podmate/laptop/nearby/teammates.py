"""One worktree's view of the work on other machines.

The server judges only what has been reported. So this worktree's files are compared here too, by the same rules, and
the server's verdict counts only for a file that is still as it was reported.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from connectors.gateway.links import Links
from connectors.git.names.relevance import has_names
from connectors.git.plumbing.repository import Location, locate, worktrees
from connectors.git.work.reader import Reader
from connectors.nearby import pod_updates
from connectors.nearby.findings import FileConflict, Gap, Neighbour
from connectors.nearby.pod_work import neighbour
from connectors.nearby.store import Nearby
from connectors.nearby.wording import age
from podmate.laptop.joined import Joined
from podmate.laptop.nearby.last_known import last_known
from podmate.laptop.nearby.worktrees import clashes_of
from podmate.settings import home_folder
from schemas.codec import decode, plain
from schemas.domain.mutes import Party
from schemas.domain.work import Changes, Checkout, FileChange, Work
from schemas.errors import PodmateError
from schemas.http.neighbours import Place, Touch
from schemas.http.presence import BEHIND_WORDS
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import between
from streams.rules.prediction.reviews import Reviews
from streams.rules.prediction.workspace import Workspace

EDIT_PATIENCE_SECONDS = 2


class Teammates:
    """`places` are this repository's workspaces elsewhere, and `near` are those that share our history."""

    def __init__(self, joined: Joined, location: Location, seconds: float) -> None:
        self.joined = joined
        self.member = joined.link.membership.member
        self.reader = Reader(location, joined.keyed, personal=joined.personal.read())
        self.checkout = self.reader.checkout
        self.workspace = self._id(location.root)
        ours = {self.workspace, *map(self._id, worktrees(location.common_dir))}
        self.found, self.trouble, self.known_at = last_known(joined, seconds)
        related = (place for place in self.found.places if {*place.marks} & {*self.checkout.repo.marks})
        self.places = {place.workspace: place for place in related if place.workspace not in ours}
        self.near = {key: place for key, place in self.places.items() if place.root == self.checkout.root}
        with suppress(sqlite3.Error, OSError), closing(Nearby(str(joined.folder))) as nearby, nearby.writing():
            if not nearby.is_watched:
                nearby.set_viewer(str(location.root), pod_updates.viewer(self.workspace, self.checkout))
                nearby.marks = [*self.checkout.repo.marks]
                nearby.own_workspaces = [*ours]

    def work(self, concerns: Callable[[str], bool]) -> list[Neighbour]:
        return [neighbour(plain(self.near[one.workspace]), plain(one)) for one in self._touches(concerns)]

    def clashes(self, concerns: Callable[[str], bool] = lambda path: True) -> list[FileConflict]:
        touches = self._touches(concerns)
        conflicts = [one for one in self.found.conflicts if self.workspace in one.workspaces]
        conflicts = [one for one in conflicts if any(map(concerns, (one.path, *one.paths)))]
        names = {name for one in touches for name in _names(one.path, one.old_path)}
        names.update(path for conflict in conflicts for path in conflict.paths)
        # A merge can break in any file that has names, and only all of those together show whether it does.
        named = [one for one in self._touches(lambda path: True) if '"names":' in (one.change or "")]
        self.reader.unmerged.sketches.is_on = False
        work = self.reader.work(
            lambda job: (
                bool(named and has_names(job.entry.path))
                or any(not names.isdisjoint(entry.paths) for entry in job.entries)
            )
        )
        ours = Workspace(self.workspace, self.member, work)
        reported = self._as_reported(work)
        found: dict[tuple[str, ...], FileConflict | None] = {}
        for key in {one.workspace for one in (*touches, *named)}:
            theirs = [one for one in dict.fromkeys((*touches, *named)) if one.workspace == key]
            for clash in self._compared(ours, self.near[key], theirs):
                if concerns(clash.path) or (not clash.breaks and clash.path in names):
                    found[clash.key] = clash
        everywhere = {place.workspace: place for place in self.found.places}
        for conflict in conflicts:
            if conflict.paths[conflict.workspaces.index(self.workspace)] in reported:
                places = [everywhere[key] for key in conflict.workspaces if key in everywhere]
                verdict = pod_updates.clash_in(conflict, self.workspace, places)
                other = next((key for key in conflict.workspaces if key != self.workspace), "")
                if conflict.breaks:
                    if verdict and (not other or other in self.near):
                        found[verdict.key] = verdict._replace(line=(found.get(verdict.key) or verdict).line)
                elif conflict.landed or not other or (other in self.near and verdict and verdict.workspace):
                    found[conflict.path, "" if conflict.landed else other] = verdict
                elif conflict.held:
                    found.pop((conflict.path, other), None)
        return [self._attributed(clash) for clash in found.values() if clash]

    def gaps(self) -> list[Gap]:
        noted = [Gap(" ".join(one.notes), one.checkout, one.member) for one in self.near.values() if one.notes]
        if not self.trouble:
            return [*noted, Gap(BEHIND_WORDS[self.found.behind])] if self.found.behind else noted
        state = f"is as it was {age(self.known_at)}" if self.known_at else "is unknown"
        return [Gap(f"Teammates' work {state}. {self.trouble}"), *noted]

    def mutes(self, clash: FileConflict) -> bool:
        parties = [Party(self.member, self.workspace, self.checkout.branch)]
        if clash.workspace:
            theirs = clash.workspace if clash.member else self._id(Path(clash.workspace))
            parties.append(Party(clash.member or self.member, theirs, clash.branch))
        scopes = (one for one in self.found.mutes if not one.marks or {*one.marks} & {*self.checkout.repo.marks})
        return any(scope.matches(self.member, [clash.path], parties) for scope in scopes)

    def _id(self, root: Path) -> str:
        return f"{self.member}/{self.joined.workspace(root)}"

    def _touches(self, concerns: Callable[[str], bool]) -> list[Touch]:
        """Without what we have as commits, and what they only have checked out."""
        known = {*self.checkout.commits, *self.checkout.former}
        return [
            one
            for one in self.found.touches
            if one.workspace in self.near
            and one.commit not in known
            and one.commit not in self.near[one.workspace].foreign
            and any(map(concerns, _names(one.path, one.old_path)))
        ]

    def _as_reported(self, work: Work) -> set[str]:
        now = {file.path: (file.digest, file.base_digest) for file in work.changes.files}
        own = (one for one in self.found.touches if one.workspace == self.workspace and one.path in now)
        files = ((one, _change(one)) for one in own)
        return {one.path for one, file in files if not one.change or now[one.path] == (file.digest, file.base_digest)}

    def _compared(self, ours: Workspace, place: Place, touches: list[Touch]) -> list[FileConflict]:
        changed = {name for file in ours.work.changes.files for name in _names(file.path, file.old_path)}
        files = tuple(
            file
            for file in map(_change, touches)
            if file.names or not changed.isdisjoint(_names(file.path, file.old_path))
        )
        commits = tuple({since.commit for file in files for since in file.since})
        checkout = Checkout(
            place.checkout, self.checkout.repo, place.branch, commits=commits, release=place.release, root=place.root
        )
        theirs = Workspace(place.workspace, place.member, Work(checkout, Changes(files)))
        return clashes_of(between(ours, theirs, Evidence(Reviews([ours]))), ours.id)

    def _attributed(self, clash: FileConflict) -> FileConflict:
        if (place := self.near.get(clash.workspace)) is None:
            return clash
        return clash._replace(member=place.member, checkout=place.checkout, reported_at=place.reported_at.timestamp())


def compared_with_teammates(root: Path, seconds: float) -> tuple[Teammates, list[FileConflict]]:
    teammates = _teammates_of(root, seconds)
    return teammates, teammates.clashes()


def catch_up(root: str) -> None:
    """Fills the hooks' cache in the sidecar's place."""
    with suppress(PodmateError):
        _teammates_of(Path(root), EDIT_PATIENCE_SECONDS)


def _teammates_of(root: Path, seconds: float) -> Teammates:
    location = locate(root)
    links = Links(home_folder())
    if (link := links.find(location.common_dir)) is None:
        raise PodmateError("This repository has not joined a pod.")
    return Teammates(Joined(link, links), location, seconds)


def _names(*paths: str | None) -> list[str]:
    return [path for path in paths if path]


def _change(touch: Touch) -> FileChange:
    if touch.change:
        return decode(touch.change, FileChange)
    return FileChange(touch.path, touch.status, old_path=touch.old_path, form="unknown", digest="?", base_digest="?")
