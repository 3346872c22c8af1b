"""Seeded histories, decided under every kind of interruption."""

import os
import random
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta

import pytest
from msgspec.structs import replace

from projections.folds import fold
from schemas import signals
from schemas.codec import decode, encode
from schemas.domain.kinds import SEEN_IN_GIT
from schemas.domain.mutes import Scope
from schemas.domain.screens import Lead, Observation
from schemas.domain.tasks import TaskText
from schemas.domain.work import Changes, Parked, Stop, Work
from schemas.events import CardEnded, Record
from schemas.log import Cursor, advance
from streams.rules.decide import decide
from streams.rules.detectors.table import key_of
from streams.rules.ledger import Ledger
from streams.rules.state.decision import Undecidable
from streams.rules.state.evolve import evolve
from streams.rules.state.pod import Pod
from streams.rules.without_member import Without
from tests.support.given import START, edit, hashed, report, reported, signal
from tests.support.seeds import seeds

MEMBERS = ("alice", "bob", "carol")
SEEDS = range(20)


def history(seed, length=100):
    """Two pods' signals in one partition, with late reports, timers, settings and answers."""
    chance, ledger, made, seconds, cards = random.Random(seed), Ledger(), [], 0, []
    for position in range(length):
        pod, member, roll = chance.choice("pq"), chance.choice(MEMBERS), chance.random()
        seconds += chance.choice([0, 1, 5, 40])
        if position < 6:
            pod, body = "pq"[position % 2], signals.Invited(MEMBERS[position // 2])
        elif chance.random() < 0.1:
            body = switch(chance, member)
        elif chance.random() < 0.3:
            body = screen_or_task(chance, ledger.pods[pod], member, f"{position:x}")
        elif roll < 0.75:
            body = reported(member, some_report(chance, max(position - chance.choice([0, 0, 0, 20]), 1)))
        elif roll < 0.9 and cards:
            card = chance.choice(cards)
            pod, answer = card.pod, chance.choice(["accepted", "dismissed"])
            body = signals.Answered(member, card.id, answer, whole=roll < 0.8, first=(None, *MEMBERS)[position % 4])
            if roll > 0.89:
                body = signals.DiffWanted(hashed(position), member, hashed(member), "00", card.id, whole=True)
        elif roll < 0.91 and (owners := [*ledger.pods[pod].owners.values()]):
            body = signals.ForgetAsked(member, owners[0].lesson)
        elif roll < 0.94:
            body = signals.Configured(interrupt_at=chance.choice(["info", "warn", "critical"]))
        else:
            body = signals.TimerDue()
        made.append(signal(body, seconds, pod))
        if value := assume(ledger, position, made[-1]):
            cards += decode(value, Record).interventions()
    assert cards
    return made


def some_files(chance):
    paths = chance.sample(["a.py", "b.py", "c.py"], chance.randint(0, 3))
    return tuple(edit(chance.randint(1, 6), chance.randint(1, 9), path, chance.choice([None, "f"])) for path in paths)


def some_report(chance, seq):
    """From either of a member's two worktrees, now and then with work that is parked, on main or just landed."""
    made = report(
        seq, *some_files(chance), workspace=chance.choice(["laptop"] * 4 + ["agent"]), branch=chance.choice("xy")
    )
    checkout = replace(made.work.checkout, tip=chance.choice("abb"), release=chance.choice([None] * 9 + ["1.x"]))
    main, landed, parked = (Changes(some_files(chance) if chance.random() < 0.3 else ()) for _ in range(3))
    parked = (Parked("branch", replace(checkout, branch=chance.choice("xy")), parked),) if parked.files else ()
    work = Work(checkout, made.work.changes, main, parked, landed, **some_merges(seq, checkout))
    return replace(made, work=None if chance.random() < 0.05 else work)


def some_merges(seq, checkout):
    chance = random.Random(seq)
    stop = Stop(hashed(seq // 9), "merge", START, tuple(chance.sample(["a.py", "b.py"], 1)), resolved=seq % 3 > 0)
    return {"stops": (stop,) * (chance.random() < 0.3), "finished": (checkout.piece,) * (chance.random() < 0.2)}


def switch(chance, member):
    scope, seconds = Scope(*chance.choice([("path", "a.py"), ("teammate", "bob")])), chance.choice([None, 30])
    on = signals.MuteAsked(member, scope, seconds), signals.PauseAsked(member, 30)
    return chance.choice([*on, signals.UnmuteAsked(member, scope.id_for(member)), signals.ResumeAsked(member)])


def screen_or_task(chance, pod, member, request):
    seen = chance.choice([None, Observation("editing", "a.py"), Observation("research", topic="Tax")])
    text = TaskText(chance.choice(["Round the tax", "Round tax up", "Send invoices"]))
    bodies = [signals.Observed(member, hashed(member), seen), signals.TaskOpened(request, member, "start", text)]
    leads = tuple(Lead(workspace, "b.py", chance.choice([0.5, 0.9]), "alike") for workspace in pod.workspaces)
    bodies += [
        signals.ResearchScored(one.id, one.observation, leads) for one in pod.screens.values() if one.observation.topic
    ]
    bodies += [signals.TaskScored(waiting, dict.fromkeys(pod.tasks, 0.9)) for waiting in pod.waiting]
    for task in list(pod.tasks.values())[-1:]:
        bodies.append(signals.TaskJudged(request, task.member, task.id, chance.choice(["duplicate", "distinct"]), "So"))
        bodies.append(signals.TaskEnded(request, task.member, task.id, "done"))
    return chance.choice(bodies)


def assume(ledger, position, one):
    with suppress(Undecidable):
        if decided := ledger.assume(position, one):
            return decided[0]
    return None


def folded(log, ledger=None):
    ledger = ledger or Ledger()
    for offset, value in enumerate(log):
        ledger.fold(offset, value)
    return ledger


def decided(made, positions, log=()):
    log = list(log)
    ledger = folded(log)
    for position in positions:
        if value := assume(ledger, position, made[position]):
            log.append(value)
    return log


def accepted(log):
    cursor, kept = Cursor(), []
    for offset, value in enumerate(log):
        cursor, record = advance(cursor, offset, value)
        kept += [value] * bool(record)
    return kept


@pytest.mark.parametrize("seed", SEEDS)
def test_redelivery_from_any_point_changes_nothing(seed):
    made, chance = history(seed), random.Random(seed)
    positions = []
    for position in range(len(made)):
        positions += range(chance.randint(0, position), position + 1)
    assert decided(made, positions) == decided(made, range(len(made)))


@pytest.mark.parametrize("seed", seeds(1, 5))
def test_a_restart_at_every_point_gives_the_same_events(seed):
    made = history(seed)
    expected = decided(made, range(len(made)))
    for written in range(len(expected) + 1):
        assert decided(made, range(len(made)), expected[:written]) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_a_snapshot_at_any_point_folds_on_to_the_same_state(seed):
    log = decided(made := history(seed), range(len(made)))
    snapshot = encode(folded(log[: random.Random(seed).randrange(len(log))]))
    assert encode(folded(log, decode(snapshot, Ledger))) == encode(folded(log))


@pytest.mark.parametrize("seed", seeds(4, 20))
def test_rival_workers_and_lost_sends_leave_the_log_as_one_worker_would(seed):
    made, chance, log = history(seed), random.Random(seed), []
    workers = [[Ledger(), 0] for _ in range(3)]
    while max(position for _, position in workers) < len(made) or accepted(log) != decided(made, range(len(made))):
        worker = chance.choice(workers)
        # Each runs ahead on its own belief, as if all its sends had counted, and reads the log only now and then.
        for _ in range(chance.randint(1, 8)):
            ledger, position = worker
            if position < len(made):
                worker[1] += 1
                if value := assume(ledger, position, made[position]):
                    log += [value] * (chance.random() > 0.1)
        assert accepted(log) == decided(made, range(folded(log).position + 1))
        if chance.random() < 0.5:
            worker[:] = folded(log), folded(log).position + 1
    assert len(log) > len(accepted(log))


@pytest.mark.parametrize("seed", SEEDS)
def test_deciding_leaves_the_state_as_it_was(seed):
    made = history(seed)
    ledger = folded(decided(made, range(40)))
    before = encode(ledger)
    for position in range(40, len(made)):
        with suppress(Undecidable):
            decide(ledger.pods[made[position].pod], made[position], position)
    assert encode(ledger) == before


@pytest.mark.parametrize("seed", SEEDS)
def test_an_episode_yields_one_intervention_for_each_severity(seed):
    log = decided(made := history(seed), range(len(made)))
    cards = [card for value in log for card in decode(value, Record).interventions()]
    assert len({(card.episode, card.severity) for card in cards}) == len({card.id for card in cards}) == len(cards)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_collision_ever_has_two_episodes_and_every_part_is_of_a_card_that_its_member_got(seed):
    ledger, told = Ledger(), set()
    for offset, value in enumerate(decided(made := history(seed, 300), range(len(made)))):
        record = ledger.fold(offset, value)
        keys = [key_of(episode.collision) for episode in ledger.pods[record.pod].episodes.values()]
        assert len(set(keys)) == len(keys)
        for card in record.interventions():
            assert told >= set(card.part_of.items())
            told |= {(member, card.id) for member in card.engineers if card.interrupts(member) or member in card.muted}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_order_of_events_can_stop_a_reader(seed):
    made = history(seed)
    records = [decode(value, Record) for value in decided(made, range(len(made)))]
    random.Random(seed).shuffle(records)
    pod, documents = Pod(), {}
    for offset, record in enumerate(records):
        fold.apply(documents, offset, record)
        for event in record.events:
            evolve(pod, event, record.at)
    assert set(pod.members) == set(documents["pods", "p"]["members"]) | set(documents["pods", "q"]["members"])


def test_hash_order_plays_no_part():
    program = f"from {__name__} import *; print([decided(history(seed), range(70)) for seed in range(3)])"
    logs = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert len(logs) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_log_without_a_member_never_names_them_and_keeps_the_others_work(seed):
    made = history(seed)
    records = [decode(value, Record) for value in decided(made, range(len(made)))]
    whole, rest, without = Pod(), Pod(), Without("bob")
    for record in (record for record in records if record.pod == "p"):
        kept = without.events(record.events)
        assert b"bob" not in encode(kept)
        for pod, events in ((whole, record.events), (rest, kept)):
            for event in events:
                evolve(pod, event, record.at)
    assert rest.workspaces == {key: one for key, one in whole.workspaces.items() if one.member != "bob"}
    assert rest.episodes.keys() == {key for key, one in whole.episodes.items() if "bob" not in one.collision.engineers}
    assert b"bob" not in encode([without.signal(one.body) for one in made])


@pytest.mark.parametrize("seed", SEEDS)
def test_once_all_work_has_gone_every_card_about_changes_has_ended_and_no_update_came_twice(seed):
    made = history(seed)
    made += [
        replace(made[-1], pod=pod, at=START + timedelta(days=days), body=signals.TimerDue())
        for days in (9, 18)
        for pod in "pq"
    ]
    records = [decode(value, Record) for value in decided(made, range(len(made)))]
    events = [event for record in records for event in record.events]
    endings = {event.intervention: event.ending for event in events if isinstance(event, CardEnded)}
    cards = [card.id for record in records for card in record.interventions() if card.kind in SEEN_IN_GIT]
    assert cards and all(endings.get(card) for card in cards)
    told = [
        (one.id, one.to, one.workspaces, one.message) for record in records for one in record.updates() if one.final
    ]
    assert len(told) == len({*told})
