"""The checker passes what the real rules and folds make of the load, and each of its checks can fail."""

import json
from collections import defaultdict
from random import Random

import pytest
from msgspec.structs import replace

from projections.folds import fold
from schemas import signals
from schemas.codec import encode, plain
from schemas.events import RequestAnswered
from schemas.log import hash_of
from streams.rules.ledger import Ledger
from tests.faults.checks import EVENTS, INTERVENTIONS, REJECTED, SIGNALS, UPDATES, Evidence, cause_of, gist, violations
from tests.faults.load import MEMBERS, SETTINGS, Laptop
from tests.faults.model import Model
from tests.faults.teammates import Teammate
from tests.support.given import Given, edit, report, reported, signal

JUNK = b"junk"


def rehearsal(seed=1, steps=400):
    """A pod of each sort with no servers, and with some signals repeated or late."""
    random, ledger, documents, meant, asking = Random(seed), Ledger(), {}, {}, {}
    evidence = Evidence([], set(), {gist(JUNK)}, Model(meant), shown={"pod": [], "team": []})
    laptops = [Laptop(seed, "pod", member) for member in MEMBERS]
    mates = {member: Teammate(seed, "team", member, evidence.shown["team"]) for member in MEMBERS}
    sent = [(pod, body) for pod in evidence.shown for body in (*map(signals.Invited, MEMBERS), SETTINGS)]

    def bodies():
        yield from sent
        for _ in range(steps):
            roll, mate = random.random(), mates[random.choice(MEMBERS)]
            if roll < 0.1:
                sent.append(random.choice(sent[-random.choice((5, 50, 500)) :]))
            elif roll < 0.2 and asking:
                sent.append(("team", signals.TaskScored(random.choice([*asking]), None)))
            elif roll < 0.5 or mate in asking.values():
                laptop = random.choice(laptops)
                sent.append(("pod", laptop.next_save() if random.random() < 0.2 else laptop.next_report()))
            else:
                sent.append(("team", mate.next_step().body))
                if isinstance(sent[-1][1], signals.TaskStep):
                    asking[f"{len(sent) - 1:x}"] = mate
            yield sent[-1]

    def append(topic, value):
        evidence.add(topic, 0, offset := len(evidence.topics[topic]), value)
        if topic == SIGNALS:
            evidence.tried.add(gist(value))
            evidence.acknowledged.append((0, offset, gist(value)))
        return offset

    for number, (pod, body) in enumerate(bodies()):
        body = replace(body, request=f"{number:x}") if isinstance(body, signals.TaskStep) else body
        timed = signal(body, number / 8 + random.uniform(0, 1), pod)
        if decided := ledger.assume(append(SIGNALS, encode(timed)), timed):
            value, record = decided
            fold.apply(documents, append(EVENTS, value), record)
            for card in map(plain, record.interventions()):
                append(INTERVENTIONS, encode(card))
                evidence.shown[pod].append(card)
                meant[card["id"]] = cause_of(card)
            for update in record.updates():
                append(UPDATES, encode(update))
            for event in record.events:
                if isinstance(event, RequestAnswered) and event.request in asking:
                    asking.pop(event.request).hear(plain(event.answer))
                    meant[event.answer.task.id] = event.answer.task.text.title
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


def amend_cards(evidence, **fields):
    evidence.live["interventions"] = {id_: card | fields for id_, card in evidence.live["interventions"].items()}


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
    "open intervention never shown": lambda e: [cards.clear() for cards in e.shown.values()],
    "webhook never delivered": lambda e: e.hooked.append("team"),
    "missing from Mongo": lambda e: e.live["interventions"].popitem(),
    "spurious in Mongo": reopen,
    "live projection differs from a rebuild": lambda e: e.live["activity"].clear(),
    "answers differ in Mongo": lambda e: amend_cards(e, answers=[]),
    "plans differ in Mongo": lambda e: amend_cards(e, plan=None),
    "plans differ among the updates": lambda e: e.topics[UPDATES].clear(),
    "update repeated with other content": lambda e: add(e, UPDATES, e.topics[UPDATES][0, 0] + b" "),
    "tasks differ in Mongo": lambda e: e.live["tasks"].popitem(),
    "screens differ in Mongo": lambda e: e.live["screens"].popitem(),
}


@pytest.mark.parametrize("seed", range(3))
def test_the_model_agrees_with_the_rules(seed):
    evidence = rehearsal(seed, 2500)
    told = {(card.severity, card.status) for card in evidence.model.cards}
    assert {("warn", "superseded"), ("warn", "resolved"), ("critical", "resolved")} <= told
    team = evidence.model.pods["team"]
    assert team.plans and {"warn", "critical"} == {card.severity for card in team.cards}
    assert {"done", "cancelled"} <= {task.status for task in team.tasks.all}
    assert violations(evidence) == {}


@pytest.mark.parametrize(("lines", "cards"), [((10, 20), ["critical", "warn"]), ((40, 30), ["critical"])])
def test_the_model_and_the_rules_tell_of_another_function_once_a_conflict_has_eased(lines, cards):
    given, model = Given(), Model({})
    edits = [("ann", 40, 0), ("ben", 40, 0), ("ben", 30, 0), ("ben", 30, 5), ("ann", lines[0], 5), ("ben", lines[1], 5)]
    steps = [(body, 0) for body in (*map(signals.Invited, MEMBERS), SETTINGS)]
    for seq, (member, line, seconds) in enumerate(edits, 1):
        steps.append((reported(member, report(seq, edit(line, member, symbol=f"function_{line > 20:d}"))), seconds))
    for offset, (body, given.seconds) in enumerate(steps):
        given.when(body)
        model.take(0, offset, json.loads(encode(signal(body, given.seconds))))
    assert [card.severity for card in given.cards] == [card.severity for card in model.cards] == cards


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
