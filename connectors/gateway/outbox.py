"""Sends each workspace's latest state, and keeps it for as long as the gateway cannot be reached.

A report's `seq` rises only when its content changes, and is saved before it is sent. It also never falls behind the
clock in microseconds, so it keeps rising even if the saved numbers are lost, or a full disk cannot take them.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Event, Lock

from msgspec import Struct

from connectors.files.full_disk import cannot_write
from connectors.files.home import write_private
from connectors.gateway.client import Client, Paused, Refused, SignedOut
from connectors.gateway.connection import Unreachable
from connectors.gateway.links import workspace_id
from connectors.gateway.remote_pause import refuse_while_paused
from schemas.codec import decode, encode
from schemas.domain.work import Report, Work
from schemas.errors import Undecodable

HEARTBEAT_SECONDS = 300
MAX_RETRY_SECONDS = 5.0

_OUTDATED = 0
"""The saved numbers' file time once later ones could not be saved: a mark that takes no room."""


class _Numbered(Struct, frozen=True):
    seq: int
    digest: str


class Outbox:
    """`offer` and `run` may be called from different threads. Nothing is sent while `is_paused`."""

    def __init__(
        self,
        folder: Path,
        machine: str,
        is_paused: Callable[[], bool] = lambda: False,
        on_disk_notice: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._is_paused = is_paused
        self._on_disk_notice = on_disk_notice
        self._is_unsaved = False
        self._path = folder / "reports.json"
        self._machine = machine
        self._numbers: dict[str, _Numbered] = {}
        with suppress(FileNotFoundError, Undecodable):
            self._numbers = decode(self._path.read_bytes(), dict[str, _Numbered])
            if self._path.stat().st_mtime == _OUTDATED:
                self._numbers = {workspace: _Numbered(last.seq, "") for workspace, last in self._numbers.items()}
        self._latest: dict[str, Report] = {}
        self._sent_at: dict[str, float] = {}
        self._lock = Lock()
        self._wake = Event()

    def offer(self, worktrees: dict[Path, Work | None], remember: bool = True) -> None:
        """Workspaces that were reported before and are not among these are withdrawn. None means no news."""
        present = {workspace_id(self._machine, root): work for root, work in worktrees.items()}
        with self._lock:
            for workspace in {**present, **self._numbers}:
                work = present.get(workspace)
                latest = self._latest.get(workspace)
                if (work or workspace not in present) and not (latest and latest.work is work):
                    self._number(workspace, work)
            if remember:
                self._save()
        self._wake.set()

    def resend(self) -> None:
        """After a pause, the server has none of it."""
        with self._lock:
            self._sent_at.clear()
        self._wake.set()

    def waiting(self) -> list[Report]:
        """The reports that are new, or due to be repeated as a heartbeat. By the wall clock, which runs in sleep."""
        with self._lock:
            return [
                report
                for workspace, report in self._latest.items()
                if abs(time.time() - self._sent_at.get(workspace, 0)) >= HEARTBEAT_SECONDS
            ]

    def sent(self, report: Report) -> None:
        with self._lock:
            if self._latest.get(report.workspace) is report:
                self._sent_at[report.workspace] = time.time()
                if report.work is None:
                    del self._latest[report.workspace], self._numbers[report.workspace]

    def flush(self, client: Client) -> None:
        """A refused report is given up, so that it cannot hold back the others, and raised at the end."""
        refusal = None
        for report in self.waiting():
            if report.work and self._is_paused():
                continue
            try:
                client.report(report)
            except SignedOut:
                raise
            except Refused as error:
                refusal = error
            self.sent(report)
        if refusal:
            raise refusal

    def run(self, client: Client, stop: Event, on_notice: Callable[[str], None]) -> None:
        """Sends until stopped. Raises `SignedOut`, and outlasts everything else."""
        delay = 0.0
        is_refused = False
        while not stop.is_set():
            self._wake.clear()
            with self._lock:
                if self._is_unsaved:
                    self._save()
            try:
                if is_refused:
                    refuse_while_paused(client)
                is_refused = False
                self.flush(client)
            except Unreachable as error:
                is_refused |= isinstance(error, Paused)
                if not delay:
                    kept = "" if isinstance(error, Paused) else " Your latest work is kept, and sent when it is back."
                    on_notice(f"{error}{kept}")
                delay = min(2 * delay or 0.25, MAX_RETRY_SECONDS)
                stop.wait(delay)
                continue
            except SignedOut:
                raise
            except Refused as error:
                on_notice(f"The server refused a report: {error}")
            if delay:
                on_notice("Connected again.")
            delay = 0
            self._wake.wait(MAX_RETRY_SECONDS)

    def _save(self) -> None:
        try:
            write_private(self._path, encode(self._numbers))
        except OSError as error:
            with suppress(OSError):
                os.utime(self._path, (_OUTDATED, _OUTDATED))
            if not self._is_unsaved:
                self._on_disk_notice(f"{cannot_write(self._path.parent, error)} Still trying.")
            self._is_unsaved = True
        else:
            if self._is_unsaved:
                self._on_disk_notice(f"Writing to {self._path.parent} again.")
            self._is_unsaved = False

    def _number(self, workspace: str, work: Work | None) -> None:
        digest = sha256(encode(work)).hexdigest()
        last = self._numbers.get(workspace, _Numbered(0, ""))
        if digest != last.digest:
            self._numbers[workspace] = _Numbered(max(last.seq + 1, time.time_ns() // 1000), digest)
        # Reports go in the order in which they were offered, since each is compared with those before it.
        self._latest.pop(workspace, None)
        self._latest[workspace] = Report(workspace, self._numbers[workspace].seq, work)
        self._sent_at.pop(workspace, None)
