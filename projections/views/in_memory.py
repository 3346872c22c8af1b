"""One pod's documents, folded in memory, and the answers that a gateway would take from MongoDB."""

from collections.abc import Iterator
from datetime import datetime

from projections.folds import fold
from projections.folds.fold import POSITION, Key
from projections.folds.records import Document
from projections.views.open_cards import answered, cards_for, unanswered, worst_first
from projections.views.updates import current
from schemas.codec import convert
from schemas.domain.collisions import Intervention
from schemas.domain.lessons import Lesson
from schemas.domain.mutes import Mute
from schemas.domain.tasks import Task
from schemas.domain.updates import Update
from schemas.events import Record
from schemas.http.page import OpenCard
from schemas.http.presence import Uncompared
from schemas.http.status import PodStatus

FINISHED_ROWS = 100


class InMemory:
    def __init__(self) -> None:
        self._documents: dict[Key, Document] = {}

    def apply(self, offset: int, record: Record) -> None:
        fold.apply(self._documents, offset, record)

    def intervention(self, id_: str) -> Document | None:
        return next(self._found("interventions", id=id_), None)

    def mutes(self) -> list[Mute]:
        return [convert(mute, Mute) for mute in self._found("mutes", status="active")][::-1]

    def lessons(self) -> list[Lesson]:
        return [convert(lesson, Lesson) for lesson in self._found("lessons", status="active")]

    def tasks(self, finished: bool = False) -> list[Task]:
        ended = [*self._found("tasks", open=False)][:FINISHED_ROWS] if finished else []
        return [convert(task, Task) for task in (*self._found("tasks", open=True), *ended)]

    def cards(self, member: str) -> list[OpenCard]:
        return cards_for(member, self._found("interventions", status="open"), self.mutes())

    def waiting(self, member: str) -> list[Intervention]:
        return unanswered(member, self.cards(member))

    def updates(self, now: datetime) -> list[Update]:
        still_open = [*self._found("interventions", status="open"), *self._found("interventions", status="shelved")]
        return current(self._found("updates"), still_open, now)

    def since(self, collection: str, moment: datetime) -> list[Document]:
        return [one for one in self._found(collection) if one["at"] >= moment]

    def status(self, member: str, now: datetime) -> PodStatus:
        (pod,) = self._found("pods")
        collisions = [*self._found("collisions", status="open"), *self._found("collisions", status="settling")]
        files = [*self._found("observations", current=True)]
        states = sorted(self._found("engineer_states", status="active"), key=lambda state: state["checkout"])
        unknown = {one["path"] for one in collisions if (one["status"], one["cause"]) == ("open", "unknown")}
        fields = {
            "member": member,
            "replay": False,
            "workspaces": [
                state | {"files": [file for file in files if file["workspace"] == state["workspace"]]}
                for state in states
            ],
            "collisions": worst_first(collisions),
            "uncompared": Uncompared(len(unknown), sum(bool(state["notes"]) for state in states)),
            "interventions": self.waiting(member),
            "answered": answered(member, self.cards(member)),
            "updates": self.updates(now),
            "tasks": self.tasks(),
        }
        return convert(pod | fields, PodStatus)

    def _found(self, collection: str, **wanted: object) -> Iterator[Document]:
        """The last changed first."""
        found = (
            one for (name, _), one in self._documents.items() if name == collection and wanted.items() <= one.items()
        )
        return iter(sorted(found, key=lambda one: (-one[POSITION], one["_id"])))
