"""The main branch has gained what seems to be a workspace's change, made by someone else."""

from schemas.domain.collisions import Card, Collision, side_names
from schemas.domain.sketches import as_number, likeness
from streams.rules.detectors.duplicate import collision_for, lead
from streams.rules.detectors.interface import Detector, Evidence, key_with
from streams.rules.prediction.collisions import held_back
from streams.rules.prediction.lines import is_borrowed
from streams.rules.prediction.workspace import Workspace


def with_main(workspace: Workspace, evidence: Evidence) -> list[Collision]:
    for ours in (workspace, *workspace.parked):
        sketch = ours.work.sketch
        if (twin := sketch.twin) is None:
            continue
        files = {path: file for file in ours.work.changes.files for path in {file.path, file.origin} & {*twin.paths}}
        found = likeness(sketch.number, as_number(twin.bits))
        verdict = evidence.judged(ours.line, (twin.commit, None))
        if files and found.is_alike and verdict != "distinct":
            file = files[lead(files)]
            sides = (ours.side(file, file.hunks),)
            collision = collision_for("main_duplicate", found, ours.work.checkout, sides, bool(verdict), twin.commit)
            is_review = ours.work.checkout.received and is_borrowed(file, (), evidence.borrowed(ours))
            return [held_back(collision, "review" if is_review else "parked" if ours.is_parked else None)]
    return []


def _card(collision: Collision) -> Card:
    assert collision.alike
    name = side_names(collision.sides)[0]
    has = "already has" if collision.alike.confirmed else "seems to have"
    message = (
        f"{collision.target or 'main'} {has} the change that {name} is making in {collision.path}, "
        f"as commit {collision.alike.commit}: {collision.alike.why}."
    )
    return Card(message, "If it is the same, this work can be dropped.", "", "rebase_on_main")


DETECTOR = Detector(_card, lambda collision: key_with(collision, ""), alone=with_main)
