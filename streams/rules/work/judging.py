"""An answer may say whether the two sides of a card are the same change, and which of them to keep."""

from schemas.domain.kinds import KINDS, SEEN_IN_GIT
from schemas.domain.tasks import Verdict
from schemas.domain.verdicts import Judged, pair_key
from schemas.signals import Answered
from streams.rules.memory import verdicts
from streams.rules.state.decision import Decision
from streams.rules.state.pod import Episode
from streams.rules.work import reports


def follow(decision: Decision, answer: Answered) -> None:
    """After the answer's plan has been recorded. Of a card among three, it is about the part that was named."""
    pod = decision.pod
    episode = pod.episodes.get(pod.interventions[answer.intervention].episode)
    if (
        episode is None
        or episode.collision.kind not in SEEN_IN_GIT
        or (lines := verdicts.lines_of(episode.collision)) is None
    ):
        return
    known = pod.judged.get(pair_key(*lines))
    if verdict := _verdict(answer, episode) or (known and known.verdict):
        plan = episode.course.plan
        kept = plan.workspace if plan and plan.keep and verdict == "duplicate" else None
        first, second = sorted(lines, key=lambda line: line[0] != kept)
        verdicts.record(decision, answer.member, Judged((first, second), verdict, bool(kept)))
        reports.reconcile_workspace(decision, episode.collision.sides[-1].workspace)


def _verdict(answer: Answered, episode: Episode) -> Verdict | None:
    if answer.verdict or answer.keep:
        return answer.verdict or "duplicate"
    return "distinct" if answer.real is False and KINDS[episode.collision.kind].is_duplicate else None
