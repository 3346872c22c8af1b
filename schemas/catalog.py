"""JSON Schema for the records that other programs read or write, generated from the types."""

from typing import Any

import msgspec

from schemas.domain.collisions import Intervention
from schemas.domain.screens import Frame
from schemas.domain.tasks import TaskAnswer
from schemas.domain.updates import Update
from schemas.domain.work import Report
from schemas.events import Record
from schemas.http.graph import PodGraph
from schemas.signals import Signal
from schemas.topics import Rejection

CATALOG: dict[str, type] = {
    "intervention": Intervention,
    "update": Update,
    "event": Record,
    "signal": Signal,
    "rejection": Rejection,
    "report": Report,
    "graph": PodGraph,
    "frame": Frame,
    "task-answer": TaskAnswer,
}


def json_schema(name: str) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(CATALOG[name])}
