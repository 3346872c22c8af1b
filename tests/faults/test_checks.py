"""The checker passes what the real rules and folds make of the load, and each of its checks can fail."""

import json
from collections import defaultdict
from random import Random

import pytest

from projections.folds import fold
from schemas import signals
from schemas.codec import encode
from schemas.log import hash_of
from streams.rules.ledger import Ledger
from tests.faults.checks import EVENTS, INTERVENTIONS, REJECTED, SIGNALS, Evidence, gist, violations
from tests.faults.load import MEMBERS, Laptop
from tests.support.given import signal

JUNK = b"junk"


def rehearsal(seed=1, reports=150):
    """One pod's run with no servers, and with some reports repeated or late."""
    random, laptops = Random(seed), [Laptop(seed, "pod", member) for member in MEMBERS]
    bodies = [*map(signals.Invited, MEMBERS), signals.Configured(settle_seconds=2)]
    for _ in range(reports):
        bodies.append(random.choice(bodies) if random.random() < 0.1 else random.choice(laptops).next_report())
    evidence, ledger, documents = Evidence([], set(), {gist(JUNK)}, shown={"pod": []}), Ledger(), {}

    def append(topic, value):
        evidence.add(topic, 0, offset := len(evidence.topics[topic]), value)
        if topic == SIGNALS:
            evidence.tried.add(gist(value))
            evidence.acknowledged.append((0, offset, gist(value)))
        return offset

    for number, body in enumerate(bodies):
        sent = signal(body, number / 4 + random.uniform(0, 1))
        if decided := ledger.assume(append(SIGNALS, encode(sent)), sent):
            value, record = decided
            fold.apply(documents, append(EVENTS, value), record)
            for card in map(encode, record.interventions()):
                append(INTERVENTIONS, card)
                evidence.shown["pod"].append(json.loads(card))
    append(REJECTED, encode({"topic": SIGNALS, "partition": 0, "offset": append(SIGNALS, JUNK)}))
    evidence.live, evidence.rebuilt = defaultdict(dict), defaultdict(dict)
    for (collection, id_), document in documents.items():
        evidence.live[collection][id_] = evidence.rebuilt[collection][id_] = document
    return evidence


def add(evidence, topic, value):
    evidence.topics[topic][0, 10**6] = value


def republish(evidence, **changes):
    add(evidence, INTERVENTIONS, encode(json.loads(evidence.topics[INTERVENTIONS][0, 0]) | changes))


def log_again(evidence):
    """As a reader with no chain check would have it: the same signal decided twice."""
    last = list(evidence.topics[EVENTS].values())[-1]
    add(evidence, EVENTS, encode(json.loads(last) | {"prev": hash_of(last)}))


def reopen(evidence):
    cards = evidence.live["interventions"]
    id_ = next(id_ for id_, card in cards.items() if card["status"] == "resolved")
    cards[id_] = cards[id_] | {"status": "open"}


DAMAGE = {
    "acknowledged signal lost": lambda e: e.topics[SIGNALS].pop((0, 9)),
    "signal that no one sent": lambda e: add(e, SIGNALS, encode(signal(signals.Invited("eve")))),
    "unusable signal not rejected": lambda e: e.topics[REJECTED].clear(),
    "good signal rejected": lambda e: add(e, REJECTED, encode({"topic": SIGNALS, "partition": 0, "offset": 9})),
    "acknowledged token lost": lambda e: setattr(e, "lost_tokens", 1),
    "signal missing from the log": lambda e: e.topics[EVENTS].popitem(),
    "log record spurious or repeated": log_again,
    "intervention missing": lambda e: e.topics[INTERVENTIONS].popitem(),
    "intervention spurious, or repeated under a new id": lambda e: republish(e, id="ab"),
    "intervention repeated with other content": lambda e: republish(e, message="other words"),
    "intervention shown twice": lambda e: e.shown["pod"].append(e.shown["pod"][0]),
    "intervention shown but not published": lambda e: e.shown["pod"].append(e.shown["pod"][0] | {"id": "ab"}),
    "open intervention never shown": lambda e: e.shown["pod"].clear(),
    "missing from Mongo": lambda e: e.live["interventions"].popitem(),
    "spurious in Mongo": reopen,
    "live projection differs from a rebuild": lambda e: e.live["activity"].clear(),
}


@pytest.mark.parametrize("seed", range(3))
def test_the_model_agrees_with_the_rules(seed):
    evidence = rehearsal(seed, 1000)
    told = {(card.severity, card.status) for card in evidence.model.cards}
    assert {("warn", "superseded"), ("warn", "resolved"), ("critical", "resolved")} <= told
    assert violations(evidence) == {}


@pytest.mark.parametrize("check", DAMAGE)
def test_each_check_can_fail(check):
    evidence = rehearsal()
    assert violations(evidence) == {}
    DAMAGE[check](evidence)
    assert check in violations(evidence)


def test_an_exact_copy_of_an_intervention_or_a_log_record_is_no_violation():
    evidence = rehearsal()
    for topic in (INTERVENTIONS, EVENTS):
        add(evidence, topic, evidence.topics[topic][0, 0])
    assert violations(evidence) == {}
