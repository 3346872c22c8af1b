"""Judges what a run left behind. Like the model, it shares no code with the product, not even the log's reader."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b

from tests.faults.model import Model, cause

SIGNALS, EVENTS, INTERVENTIONS, UPDATES, REJECTED = TOPICS = tuple(
    f"podmate.{name}" for name in ("signals", "events", "interventions", "updates", "rejected")
)


def parsed(value):
    try:
        fields = json.loads(value)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def gist(value):
    """Tells one signal from another, apart from what the gateway sets, and the empty fields that a release adds."""
    fields = parsed(value)
    if isinstance(body := fields.get("body"), dict):
        fields["body"] = {name: one for name, one in body.items() if one and name != "request"}
    return blake2b(
        json.dumps(fields | {"at": 0}, sort_keys=True).encode() if fields else value, digest_size=12
    ).digest()


@dataclass
class Evidence:
    """`topics` has each message by partition and offset, `live` and `rebuilt` each collection's documents by id.

    A send that was never acknowledged may have arrived all the same, and the workers send timers of their own. So the
    model folds the signals topic, and the receipts vouch for that: it holds all that was acknowledged, where it was
    acknowledged, and nothing that no one sent. The receipt for a step of a task has no offset.
    """

    acknowledged: list
    tried: set
    unusable: set
    model: Model
    topics: dict = field(default_factory=lambda: {topic: {} for topic in TOPICS})
    shown: dict = field(default_factory=dict)
    hooked: list = field(default_factory=list)
    delivered: list = field(default_factory=list)
    lost_tokens: int = 0
    live: dict = field(default_factory=dict)
    rebuilt: dict = field(default_factory=dict)

    def add(self, topic, partition, offset, value):
        self.topics[topic][partition, offset] = value
        if topic == SIGNALS and gist(value) not in self.unusable:
            self.model.take(partition, offset, json.loads(value))

    def log(self):
        """The records that form each partition's chain, by their place."""
        heads, records = defaultdict(str), {}
        for (partition, offset), value in self.topics[EVENTS].items():
            if (record := parsed(value)).get("prev") == heads[partition]:
                heads[partition] = blake2b(value, digest_size=12).hexdigest()
                records[partition, offset] = record["position"]
        return records

    def published(self):
        return {(card := json.loads(value))["id"]: card for value in self.topics[INTERVENTIONS].values()}

    def undelivered(self):
        """The cards and the updates that the webhooks of the `hooked` pods are still owed."""
        had = {sent["data"].get("key") or sent["data"]["id"] for sent in self.delivered}
        owed = [*self.published().values(), *map(json.loads, self.topics[UPDATES].values())]
        return sorted({one.get("key") or one["id"] for one in owed if one["pod"] in self.hooked} - had)

    def unshown(self):
        """A member who is cut off for a while is owed only the cards that are still open."""
        shown = {cause_of(card) for cards in self.shown.values() for card in cards}
        owed = (card for card in self.model.cards if card.pod in self.shown and card.status == "open")
        return [card.cause for card in owed if card.cause not in shown]


def violations(evidence):
    """Examples by the name of the check that they fail. Empty if all is well."""
    found = _signals(evidence) | _log(evidence) | _interventions(evidence) | _projections(evidence)
    found |= _teamwork(evidence)
    return {name: examples for name, examples in found.items() if examples}


def cause_of(card):
    at = datetime.fromisoformat(card["at"]) if isinstance(card["at"], str) else card["at"]
    return cause(card["pod"], at, card["path"], card["engineers"], card["severity"])


def _beyond(these, those):
    return list((Counter(these) - Counter(those)).elements())


def _is_a_workers(body):
    """A timer, a task's scores, the end of a silent screen, or what was read from a blank picture."""
    is_blank = body.get("type") == "observed" and body["observation"] in (None, {"mode": "other"})
    return is_blank or body.get("type") in ("timer_due", "task_scored")


def _signals(evidence):
    values = evidence.topics[SIGNALS]
    gists = {place: gist(value) for place, value in values.items()}
    held = {*((*place, one) for place, one in gists.items()), *((at[0], None, one) for at, one in gists.items())}
    foreign = (place for place in gists if gists[place] not in evidence.tried)
    notes = map(json.loads, evidence.topics[REJECTED].values())
    rejected = {(note["partition"], note["offset"]) for note in notes if note["topic"] == SIGNALS}
    unusable = {place for place in gists if gists[place] in evidence.unusable}
    return {
        "acknowledged signal lost": [one[:2] for one in evidence.acknowledged if one not in held],
        "signal that no one sent": [one for one in foreign if not _is_a_workers(parsed(values[one]).get("body", {}))],
        "unusable signal not rejected": sorted(unusable - rejected),
        "good signal rejected": sorted(rejected - unusable),
        "acknowledged token lost": ["a device"] * evidence.lost_tokens,
    }


def _log(evidence):
    logged = [(partition, position) for (partition, _), position in evidence.log().items()]
    return {
        "signal missing from the log": _beyond(evidence.model.logged, logged),
        "log record spurious or repeated": _beyond(logged, evidence.model.logged + evidence.model.perhaps_logged),
    }


def _interventions(evidence):
    """Delivery is at least once, so the topic may repeat a record, but only byte for byte."""
    expected, published = [card.cause for card in evidence.model.cards], evidence.published()
    causes = list(map(cause_of, published.values()))
    versions = Counter(json.loads(value)["id"] for value in set(evidence.topics[INTERVENTIONS].values()))
    shown = [(pod, card["id"]) for pod, cards in evidence.shown.items() for card in cards]
    return {
        "intervention missing": _beyond(expected, causes),
        "intervention spurious, or repeated under a new id": _beyond(causes, expected),
        "intervention repeated with other content": [id_ for id_, count in versions.items() if count > 1],
        "intervention shown twice": _beyond(shown, set(shown)),
        "intervention shown but not published": [
            one for one in shown if published.get(one[1], {}).get("pod") != one[0]
        ],
        "open intervention never shown": evidence.unshown(),
        "webhook never delivered": evidence.undelivered(),
    }


def _projections(evidence):
    def stored(collection):
        return evidence.live.get(collection, {}).values()

    wanted = [(*card.cause, card.status) for card in evidence.model.cards]
    for name, pod in evidence.model.pods.items():
        wanted += [(name, *key[:2], episode.severity) for key, episode in pod.episodes.items()]
        wanted += [(name, who, path, hunk["start"]) for who in pod.files for path, hunk in pod.files[who].items()]
    found = [(*cause_of(card), card["status"]) for card in stored("interventions")]
    for one in stored("collisions"):
        if one["status"] != "resolved":
            severity = one["severity"] if one["status"] == "open" else None
            found.append((one["pod"], one["path"], tuple(sorted(one["engineers"])), severity))
    current = (one for one in stored("observations") if one["current"])
    found += [(one["pod"], one["member"], one["path"], one["lines"][0][0]) for one in current]
    differing = []
    for collection in sorted(evidence.live.keys() | evidence.rebuilt.keys()):
        live, rebuilt = evidence.live.get(collection, {}), evidence.rebuilt.get(collection, {})
        differing += [(collection, id_) for id_ in sorted(live | rebuilt) if live.get(id_) != rebuilt.get(id_)]
    return {
        "missing from Mongo": _beyond(wanted, found),
        "spurious in Mongo": _beyond(found, wanted),
        "live projection differs from a rebuild": differing,
    }


def _teamwork(evidence):
    """Answers, plans, tasks and screens. A plan is known by its note, which Podmate's own proposals lack."""

    def stored(collection):
        return evidence.live.get(collection, {}).values()

    def plan_on(card):
        plan = card.get("plan") or {}
        return (plan["first"], plan["by"], plan["note"]) if plan.get("note") else None

    def differing(wanted, found):
        return [("missing", one) for one in _beyond(wanted, found)] + [("spurious", x) for x in _beyond(found, wanted)]

    pods, cards = evidence.model.pods.values(), evidence.model.cards
    updates = [*map(json.loads, set(evidence.topics[UPDATES].values()))]
    return {
        "answers differ in Mongo": differing(
            [(card.cause, *answer) for card in cards for answer in card.answers.items()],
            [(cause_of(card), x["member"], x["answer"]) for card in stored("interventions") for x in card["answers"]],
        ),
        "plans differ in Mongo": differing(
            [(card.cause, card.plan) for card in cards if card.plan],
            [(cause_of(card), plan_on(card)) for card in stored("interventions") if plan_on(card)],
        ),
        "plans differ among the updates": differing(
            [(pod.name, plan) for pod in pods for plan in pod.plans],
            {(update["pod"], plan_on(update)) for update in updates if plan_on(update)},
        ),
        "update repeated with other content": _beyond(keys := [update["key"] for update in updates], set(keys)),
        "tasks differ in Mongo": differing(
            [(pod.name, one.member, one.title, one.status) for pod in pods for one in pod.tasks.all if one.status],
            [(one["pod"], one["member"], one["text"]["title"], one["status"]) for one in stored("tasks")],
        ),
        "screens differ in Mongo": differing(
            [(pod.name, who, seen and seen.get("file")) for pod in pods for who, seen in pod.screens.items()],
            [(one["pod"], one["member"], (one["observation"] or {}).get("file")) for one in stored("screens")],
        ),
    }
