"""The sentence that answers a task request. It holds ids and counts, and none of a teammate's own words."""

from schemas.domain.tasks import TaskAnswer
from schemas.text import counted


def in_words(answer: TaskAnswer) -> str:
    holding = ", ".join(match.task for match in answer.matches if match.holds)
    confirmed = ", ".join(match.task for match in answer.matches if match.verdict == "duplicate")
    similar = counted(len(answer.matches), "similar task")
    found = (
        f"It may duplicate {holding}: starting it will need a verdict."
        if holding
        else f"Nothing stands in its way ({similar})."
    )
    if not answer.matches:
        found = "No other task resembles it."
    sentences = {
        "checked": found,
        "planned": f"Planned. {f'It duplicates {confirmed}, so a start will be held.' if confirmed else found}",
        "started": f"Started, although it resembles {holding}." if holding else f"Started. {found}",
        "requires_verdict": f"Not started: it may duplicate {holding}. Compare them, and answer duplicate or distinct.",
        "duplicate": f"Not started: it duplicates {confirmed}. Cancel it, or have a person override that.",
        "done": "Done.",
        "cancelled": "Cancelled.",
    }
    late = " No model's scores were at hand, so only the wording was compared." if answer.lexical_only else ""
    return sentences[answer.status] + late
