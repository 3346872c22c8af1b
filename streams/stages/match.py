"""The match stage for one partition: follows the log, and returns the model's scores as signals.

A repeated score changes nothing, so it can stop anywhere. Tasks are scored at once, since someone is waiting. Research
is scored in the background, from the pod as it stands by then.

Topics do not come through the log, but sealed for this process. One leaves its memory only if it matches.
"""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Protocol

from schemas import events as e
from schemas.codec import encode
from schemas.domain.screens import Observation
from schemas.signals import Body, ResearchScored, Signal, TaskScored
from schemas.topics import EVENTS, SIGNALS, Topics
from streams.matching.model import Model
from streams.rules.detectors import research
from streams.rules.detectors.task import other_tasks
from streams.rules.ledger import Ledger
from streams.rules.likeness.research import Overlap, edit_texts, overlap, reading_text
from streams.rules.likeness.subjects import Edit, Reading
from streams.rules.likeness.tasks import task_text
from streams.rules.state.pod import Pod
from streams.rules.tasks import requests
from streams.runtime.handlers import Handler
from streams.runtime.snapshots import Snapshots

LOADING_SECONDS = 20

Scored = dict[Reading, dict[Edit, Overlap]]
PodScreen = tuple[str, str]


class Key(Protocol):
    """Neither call raises or waits for long: a stage goes on without it."""

    async def announce(self, partition: int) -> bool:
        """Asks that this partition's research be sealed for this key. False if that could not be said."""

    async def open(self, screens: Sequence[PodScreen]) -> dict[PodScreen, Observation]:
        """The latest research of those screens, where it was sealed for this key."""


class Matcher(Handler):
    def __init__(
        self, topics: Topics, partition: int, ledger: Ledger, snapshots: Snapshots, model: Model, key: Key
    ) -> None:
        self.topics = topics
        self.partition = partition
        self.ledger = ledger
        self.snapshots = snapshots
        self.model = model
        self.key = key
        self.is_announced = False
        self.opened: dict[PodScreen, Observation] = {}
        self.next_offset = ledger.cursor.offset
        self.changed = dict.fromkeys(ledger.pods)
        self.scored: dict[str, Scored] = {}
        self.had_model = False
        self.background: asyncio.Task[None] | None = None

    @classmethod
    async def resume(cls, snapshots: Snapshots, model: Model, key: Key, topics: Topics, partition: int) -> "Matcher":
        ledger = await snapshots.load(topics, partition)
        async for offset, value in topics.read(EVENTS, partition, ledger.cursor.offset):
            ledger.fold(offset, value)
        matcher = cls(topics, partition, ledger, snapshots, model, key)
        matcher.is_announced = await key.announce(partition)
        return matcher

    @property
    def is_idle(self) -> bool:
        return not (self.changed or any(pod.screens for pod in self.ledger.pods.values()))

    async def take(self, offset: int, value: bytes) -> None:
        record = self.ledger.fold(offset, value)
        self.next_offset = self.ledger.cursor.offset
        self.snapshots.offer(self.partition, self.ledger)
        if record and not record.replay:
            self.changed[record.pod] = None
            pod = self.ledger.pods[record.pod]
            for event in record.events:
                if isinstance(event, e.TaskRequested) and event.request not in requests.overdue(pod, datetime.now(UTC)):
                    await self._score_task(record.pod, pod, event)

    async def tick(self, audit: bool) -> None:
        if self.background and self.background.done():
            self.background.result()
            self.background = None
        if self.background is None and not self.model.is_due(LOADING_SECONDS):
            if self.model.is_loaded != self.had_model:
                self.had_model = self.model.is_loaded
                self.changed = dict.fromkeys(self.ledger.pods)
                self.scored = {}
            self.background = asyncio.create_task(self._look(audit))

    async def _score_task(self, pod_id: str, pod: Pod, requested: e.TaskRequested) -> None:
        others = other_tasks(pod, requested)
        cosines = await self.model.similarities(task_text(requested.text), [task_text(task.text) for task in others])
        by_id = None if cosines is None else {task.id: round(one, 5) for task, one in zip(others, cosines, strict=True)}
        await self._send(pod_id, TaskScored(requested.request, by_id))

    async def _open_research(self, audit: bool) -> None:
        screens = [
            (pod_id, screen.id)
            for pod_id, pod in self.ledger.pods.items()
            for screen in pod.screens.values()
            if screen.observation.mode == "research" and not pod.replay
        ]
        known = self.opened | (await self.key.open(screens) if screens else {})
        # A worker that was losing the partition may have announced its own key last.
        if audit and (screens or not self.is_announced):
            self.is_announced = await self.key.announce(self.partition)
        opened = {screen: known[screen] for screen in screens if screen in known}
        self.changed |= {screen[0]: None for screen, seen in opened.items() if seen != self.opened.get(screen)}
        self.opened = opened

    async def _look(self, audit: bool) -> None:
        await self._open_research(audit)
        pods = self.changed
        self.changed = {}
        for pod_id in pods:
            if not (pod := self.ledger.pods[pod_id].fork()).replay:
                await self._score_research(pod_id, pod)
                await self.model.warm([task_text(task.text) for task in (pod.tasks | pod.finished).values()])

    async def _score_research(self, pod_id: str, pod: Pod) -> None:
        """Only the pairs that are new since the last look are scored."""
        earlier = self.scored.pop(pod_id, {})
        screens = [screen for screen in pod.screens.values() if screen.observation.mode == "research"]
        edits = research.edits(pod) if screens else []
        for screen in screens:
            seen = self.opened.get((pod_id, screen.id), screen.observation)
            scored: list[tuple[research.Edited, Overlap]] = []
            if reading := research.reading_of(seen):
                theirs = [edited for edited in edits if edited.member != screen.member]
                known = earlier.get(reading, {})
                known |= await self._overlaps(reading, [edited.edit for edited in theirs if edited.edit not in known])
                scored = [(edited, known[edited.edit]) for edited in theirs]
                kept = self.scored.setdefault(pod_id, {}).setdefault(reading, {})
                kept.update((one.edit, found) for one, found in scored)
            if (shown := research.as_shown(pod, screen, seen, research.leads(pod, screen, scored))) != screen:
                replaces = shown.observation != screen.observation
                await self._send(pod_id, ResearchScored(screen.id, shown.observation, shown.leads, replaces))

    async def _overlaps(self, reading: Reading, edits: list[Edit]) -> dict[Edit, Overlap]:
        texts = {edit: edit_texts(edit) for edit in edits}
        cosines = await self.model.similarities(reading_text(reading), [text for own in texts.values() for text in own])
        rest = iter(cosines or ())
        return {
            edit: overlap(reading, edit, None if cosines is None else [*islice(rest, len(own))])
            for edit, own in texts.items()
        }

    async def _send(self, pod: str, body: Body) -> None:
        await self.topics.send(SIGNALS, self.partition, pod, encode(Signal(pod=pod, at=datetime.now(UTC), body=body)))
