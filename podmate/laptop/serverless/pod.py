"""A pod of one member, decided and folded in this process."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from threading import Condition, RLock

from msgspec.structs import replace

from projections.views.in_memory import InMemory
from schemas import signals
from schemas.codec import decode
from schemas.domain.work import Report, Work
from schemas.errors import PodmateError
from schemas.events import Record
from streams.rules.state.pod import Pod
from streams.rules.work.reports import RENEW_AFTER
from streams.runtime.local_host import LocalHost

NAME = "local"
_DEVICE = "00"


class LocalPod:
    """May be used from several threads. `founder` names its member, if the log is new."""

    def __init__(self, file: Path, founder: Callable[[], str]) -> None:
        self._file = file
        self._lock = RLock()
        self._written = Condition()
        self._documents = InMemory()
        self._folded = 0, 0
        with self._using():
            self._host = LocalHost(file, NAME)
            if not self._host.state().members:
                self.submit(signals.Invited(founder()))
            self.member = self._host.state().members[0]

    def submit(self, *bodies: signals.Body) -> list[Record]:
        with self._using():
            records = self._host.submit(bodies, datetime.now(UTC))
        with self._written:
            self._written.notify_all()
        return records

    def rest(self, seconds: float) -> None:
        """Ends early when this process writes to the log."""
        with self._written:
            self._written.wait(seconds)

    @contextmanager
    def state(self) -> Iterator[Pod]:
        with self._using():
            yield self._host.state()

    @contextmanager
    def documents(self) -> Iterator[InMemory]:
        """As of now, with whatever has settled or expired closed."""
        with self._using():
            self._host.tick(datetime.now(UTC))
            generation, rows = self._host.since(*self._folded)
            if generation != self._folded[0]:
                self._documents = InMemory()
                self._folded = generation, 0
            for offset, value in rows:
                self._documents.apply(offset, decode(value, Record))
                self._folded = generation, offset + 1
            yield self._documents

    def history(self, since: datetime) -> InMemory:
        """With the cards since then that the log has dropped."""
        documents = InMemory()
        with self._using():
            self._host.tick(datetime.now(UTC))
            for offset, record in enumerate(self._host.history(since)):
                documents.apply(offset, record)
        return documents

    @property
    def version(self) -> tuple[int, int]:
        """Changes whenever the documents have."""
        with self.documents():
            return self._folded

    def take(self, works: Mapping[str, Work | None], pushed: bool, elsewhere: Mapping[str, str] | None = None) -> None:
        """All the checkouts, or all the pushed branches, by id. Any others are withdrawn, and None means no news.

        `elsewhere` has the tips of pushed branches that go on out of the way. One that has a card is not withdrawn.
        """
        with self.state() as pod:
            known = [id_ for id_, one in pod.workspaces.items() if bool(one.work.checkout.pushed) == pushed]
            works = dict(works)
            for id_ in known:
                tip = (elsewhere or {}).get(name := id_.rpartition("/")[2])
                if tip and any(episode.course.cards for episode in pod.episodes_of(id_)):
                    checkout = pod.workspaces[id_].work.checkout
                    works[name] = None if tip.startswith(checkout.head) else Work(checkout)
        for workspace, work in works.items():
            if work:
                self._report(workspace, _sorted(work))
        for workspace in (id_.rpartition("/")[2] for id_ in known):
            if workspace not in works:
                self._report(workspace, None)

    def _report(self, workspace: str, work: Work | None) -> None:
        with self.state() as pod:
            lease = pod.leases.get(id_ := f"{self.member}/{workspace}")
            is_same = id_ in pod.workspaces and pod.workspaces[id_].work == work
            if not (is_same and lease and datetime.now(UTC) - lease.at < RENEW_AFTER):
                seq = lease.seq + (not is_same) if lease else 1
                self.submit(signals.Reported(self.member, _DEVICE, Report(workspace, seq, work)))

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.OperationalError, OSError) as error:
            raise PodmateError(
                f"Cannot use {self._file} ({error}): see that its disk has room, and try again."
            ) from None
        except sqlite3.DatabaseError as error:
            fix = "move it away to start afresh, without its tasks, mutes and lessons"
            raise PodmateError(f"{self._file} is damaged ({error}): {fix}.") from None


def _sorted(work: Work) -> Work:
    """As the pod's state has it."""
    files = tuple(sorted(work.changes.files, key=lambda file: file.path))
    return replace(work, changes=replace(work.changes, files=files))
