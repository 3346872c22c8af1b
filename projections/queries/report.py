"""The report on how a pod's cards ended."""

from datetime import datetime

from msgspec.structs import replace

from projections.mongo.store import Database
from projections.views.report import report, reported_cards
from schemas.codec import convert
from schemas.http.report import Missed, PodReport

MOST_READ = 50_000

_FIELDS = (
    "id at repo repo_id path kind severity conflict engineers to part_of status answers ending ends_with warned_seconds"
)


async def of(db: Database, pod_id: str, member: str, since: datetime, until: datetime) -> PodReport:
    where = {"pod": pod_id, "at": {"$gte": since}}
    newest = [("at", -1)]
    raised = await db.interventions.find(where, _FIELDS.split(), sort=newest, limit=MOST_READ).to_list()
    missed = await db.missed.find(where, sort=newest, limit=MOST_READ).to_list()
    begins = max((found[-1]["at"] for found in (raised, missed) if len(found) == MOST_READ), default=since)
    cards, unjudged = reported_cards(member, (one for one in raised if one["at"] >= begins))
    unforeseen = (convert(one, Missed) for one in missed if one["at"] >= begins)
    return replace(report(cards, unforeseen, begins, until, unjudged), cut=begins != since)
