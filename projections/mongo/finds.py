"""Several finds in one request. Asking costs both sides more than a small answer does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pymongo.asynchronous.database import AsyncDatabase

from projections.folds.records import Document

BATCH = 10_000


class Find(NamedTuple):
    """With `counts`, the answer is one document with the `count`, or none if nothing matches."""

    collection: str
    where: Document
    sort: Sequence[tuple[str, int]] = ()
    limit: int = 0
    fields: Document | None = None
    counts: bool = False


async def find_all(db: AsyncDatabase[Document], finds: Mapping[str, Find]) -> dict[str, list[Document]]:
    """What each finds, under the same name."""
    found: dict[str, list[Document]] = {name: [] for name in finds}
    (name, first), *others = finds.items()
    pipeline = _stages(name, first)
    pipeline += [{"$unionWith": {"coll": db[one.collection].name, "pipeline": _stages(n, one)}} for n, one in others]
    for wrapped in await (await db[first.collection].aggregate(pipeline, batchSize=BATCH)).to_list():
        name, document = wrapped.popitem()
        found[name].append(document)
    return found


def _stages(name: str, find: Find) -> list[Document]:
    optional = {"$sort": dict(find.sort), "$limit": find.limit, "$project": find.fields}
    optional["$count"] = "count" if find.counts else None
    stages: list[Document] = [{stage: value} for stage, value in optional.items() if value]
    return [{"$match": find.where}, *stages, {"$replaceWith": {name: "$$ROOT"}}]
