"""A pod's metrics, and where it stands in the learning loop. Pure."""

from projections.folds.records import Document
from projections.views.risk_paths import Records, RiskPath, card_id
from schemas.http.graph import LoopStep, Metric, Stage
from schemas.text import counted


def metrics(records: Records) -> list[Metric]:
    totals = records.model["totals"]
    answers = totals["accepted"] + totals["dismissed"]
    rate = f"{totals['accepted'] / answers:.0%}" if answers else "n/a"
    accepted = f"{totals['accepted']:,} of {counted(answers, 'answer')}" if answers else "No answers yet"
    risks = f"Not counted: {records.uncompared.in_words}" if records.uncompared else "Open conflicts and warnings"
    return [
        Metric("learned_owners", "Learned owners", f"{totals['owner']:,}", "Files with a known owner"),
        Metric("open_risk_paths", "Open risk paths", f"{records.counts['risks']:,}", risks),
        Metric("accept_rate", "Accept rate", rate, accepted),
        Metric("interventions", "Interventions", f"{totals['interventions']:,}", f"{totals['quieted']:,} held back"),
    ]


def steps(records: Records, paths: list[RiskPath]) -> list[LoopStep]:
    """The active step is the last that anything but a save has reached."""
    totals = records.model["totals"]
    files = sum(workspace["file_count"] for workspace in records.workspaces)
    lessons = f"{counted(totals['owner'], 'owner')}, {totals['quiet']:,} quieted"
    waiting = _waiting(paths)
    answers = f"{totals['accepted']:,} accepted, {totals['dismissed']:,} dismissed"
    table: list[tuple[Stage, int, str]] = [
        ("observe", len(records.workspaces), f"Checkouts, with {counted(files, 'changed file')}"),
        ("store", totals["saves"], "Changes in the log"),
        ("predict", totals["collisions"], f"Collisions, {records.counts['collisions']:,} still open"),
        ("outcome", totals["accepted"] + totals["dismissed"], answers + (f", {waiting:,} waiting" if waiting else "")),
        ("adapt", totals["owner"] + totals["quiet"], f"Lessons: {lessons}"),
    ]
    active = records.model["stage"] or ("store" if totals["saves"] else "observe" if records.workspaces else None)
    if active == "adapt" and not table[-1][1]:
        active = "outcome"
    return [
        LoopStep(
            stage, stage.title(), f"{value:,}", detail, "active" if stage == active else "complete" if value else "idle"
        )
        for stage, value, detail in table
    ]


def saves_counted(model: Document) -> Document:
    """The one field of the stored steps that another save changes."""
    return {"steps.1.value": f"{model['totals']['saves']:,}"}


def _waiting(paths: list[RiskPath]) -> int:
    """The cards that no one has answered, however many files each has."""
    answered = {card_id(path.cards[-1]) for path in paths if path.cards and path.cards[-1]["answers"]}
    return len({card_id(path.cards[-1]) for path in paths if path.waiting} - answered)
