"""Comparing a save only with the workspaces that it can reach changes no event."""

import random

import pytest
from msgspec.structs import replace

from schemas import signals
from schemas.codec import decode, encode
from schemas.domain.mutes import Scope
from schemas.domain.work import Changes, Parked, Since, Work
from schemas.events import Record
from streams.rules.ledger import Ledger
from streams.rules.state import episode_index
from streams.rules.state.pod import Pod
from streams.rules.work import reach, reports
from tests.rules.log.test_properties import assume, decided
from tests.support.given import START, edit, hashed, report, reported, signal

MEMBERS = ("alice", "bob", "carol", "dave")
PATHS = ("a.py", "A.py", "b.py", "c.py", "d", "d/e.py", "d/f.py", "g/e.py", "h.py", "i.py")
DAY = 86_400


class Chance(random.Random):
    """`edits` weighs plain edits against six odd changes."""

    edits = 12


def some_file(chance):
    file = edit(chance.randint(1, 6), chance.randint(1, 4), chance.choice(PATHS), chance.choice([None, "f"]))
    other = chance.choice(PATHS)
    since = (Since(chance.choice("cd"), other, hashed(other), file.hunks),)
    odd = [{"status": "added"}, {"status": "deleted"}, {"status": "renamed", "old_path": other}, {"main_path": other}]
    return replace(file, **chance.choice([{}] * chance.edits + odd + [{"since": since}, {"status": "added"}]))


def saved(chance, work):
    files = {file.path: file for file in work.changes.files}
    if files and chance.random() < 0.35:
        del files[chance.choice(sorted(files))]
    else:
        file = some_file(chance)
        files[file.path] = file
    return replace(work, changes=Changes(tuple(files.values()), work.changes.moved_dirs))


def with_git(chance, work):
    """A commit, a fetch, a change of branch or a stash."""
    commits, few = chance.choice([(), ("c",), ("d",)]), Changes((some_file(chance),) * chance.randint(0, 1))
    checkout = chance.choice(
        [
            {"branch": chance.choice("xy")},
            {"commits": commits, "received": commits * chance.randint(0, 1)},
            {"tip": chance.choice("ab"), "base": chance.choice(["aa", "bb"])},
            {"touched_at": chance.choice([None, START])},
        ]
    )
    rest = chance.choice(
        [
            {},
            {"main": few},
            {"landed": work.changes, "changes": Changes()},
            {"parked": (Parked("branch", work.checkout, work.changes),), "changes": few},
            {"parked": ()},
            {"changes": Changes(work.changes.files, chance.choice([(), (("d", "g"),)]))},
        ]
    )
    return replace(work, checkout=replace(work.checkout, **checkout), **rest)


def retyped(chance, work):
    """Other text in a hunk, which is often a text that someone else has, or had."""
    if not work.changes.files:
        return saved(chance, work)
    file = chance.choice(work.changes.files)
    text, longer = chance.choice([*range(1, 5), *(chance.random() for _ in range(8))]), chance.choice([0, 0, 1])
    (hunk,) = file.hunks
    hunks = (replace(hunk, digest=hashed(text), new_end=hunk.new_end + longer),)
    since = tuple(replace(one, hunks=hunks) for one in file.since)
    digest = chance.choice([hashed((hunk.start, text))] * 20 + [file.base_digest, *(one.digest for one in since)])
    after = replace(file, digest=digest, hunks=hunks, since=since)
    files = tuple(after if one is file else one for one in work.changes.files)
    return replace(work, changes=Changes(files, work.changes.moved_dirs))


def history(seed, length=250, edits=12, typing=0):
    chance, ledger, works, seconds, cards = Chance(seed), Ledger(), {}, 0, []
    chance.edits = edits
    for position in range(length):
        member, roll = chance.choice(MEMBERS), chance.random()
        seconds += chance.choice([0, 1, 5, 20] * 10 + [3 * DAY])
        if position < len(MEMBERS):
            body = signals.Invited(MEMBERS[position])
        elif roll < 0.85:
            empty = report(position, workspace=chance.choice(["laptop"] * 3 + ["agent"]), branch="x")
            work = works.get(key := (member, empty.workspace)) or Work(empty.work.checkout)
            step = retyped if typing and chance.random() < typing else with_git if roll < 0.15 else saved
            works[key] = None if roll < 0.01 else step(chance, work)
            body = reported(member, replace(empty, work=works[key]))
        elif roll < 0.95 and cards:
            card = chance.choice(cards[-6:])
            body = signals.Answered(chance.choice(card.engineers), card.id, chance.choice(["accepted", "dismissed"]))
        else:
            lessons = [signals.ForgetAsked(member, one.lesson) for one in ledger.pods["pod"].owners.values()]
            muting = signals.MuteAsked(member, Scope("path", "a.py"), 60)
            body = chance.choice([muting, signals.PauseAsked(member, 10), *lessons[:1]])
        yield (made := signal(body, seconds))
        if value := assume(ledger, position, made):
            cards += decode(value, Record).interventions()


@pytest.mark.parametrize("seed", range(8))
def test_comparing_with_everyone_gives_the_same_log(seed, monkeypatch):
    made, reach_of, reached = [*history(seed)], reports.reach_of, []
    monkeypatch.setattr(reports, "reach_of", lambda *asked: reached.append(reach_of(*asked)) or reached[-1])
    narrow = decided(made, range(len(made)))
    assert sum(some is not None and len(some) < 3 for some in reached) > 10

    monkeypatch.setattr(reports, "reach_of", lambda *_: None)
    monkeypatch.setattr(reports, "whole_reach", lambda pod, _: set(pod.workspaces))
    for ours, whole in zip(narrow, decided(made, range(len(made))), strict=True):
        assert decode(ours, Record).events == decode(whole, Record).events


@pytest.mark.parametrize("seed", range(4))
def test_comparing_a_save_only_at_its_paths_gives_the_same_log(seed, monkeypatch):
    made, paths_of, narrowed = [*history(seed, edits=60)], reports.paths_of, []
    whole = decided(made, range(len(made)))
    monkeypatch.setattr(reach, "MANY_FILES", 0)
    monkeypatch.setattr(reports, "paths_of", lambda *asked: narrowed.append(paths_of(*asked)) or narrowed[-1])
    assert decided(made, range(len(made))) == whole
    assert any(narrowed)


@pytest.mark.parametrize("seed", range(6))
def test_comparing_after_every_save_gives_the_same_log(seed, monkeypatch):
    made, is_inert, passed = [*history(seed, length=500, edits=40, typing=0.7)], reports.is_inert, []
    monkeypatch.setattr(reports, "is_inert", lambda *asked: passed.append(is_inert(*asked)) or passed[-1])
    quick = decided(made, range(len(made)))
    assert any(passed) and not all(passed)
    monkeypatch.setattr(reports, "is_inert", lambda *_: False)
    for ours, whole in zip(quick, decided(made, range(len(made))), strict=True):
        assert decode(ours, Record).events == decode(whole, Record).events


@pytest.mark.parametrize("seed", range(3))
def test_a_ledger_that_runs_ahead_of_the_log_is_the_fold_of_it_and_has_every_episode_filed(seed):
    ahead, reader = Ledger(), Ledger()
    for position, made in enumerate(history(seed, typing=0.3)):
        if value := assume(ahead, position, made):
            reader.fold(reader.cursor.offset, value)
            pod, again = reader.pods["pod"], Pod()
            for episode in pod.episodes.values():
                episode_index.file(again, episode)
            assert {party: set(ids) for party, ids in pod.filed.items()} == {
                party: set(ids) for party, ids in again.filed.items()
            }
            assert pod.easing == again.easing
    assert encode(ahead) == encode(reader)
