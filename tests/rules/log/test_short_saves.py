"""A save that is logged in short leads every reader to what the whole event would."""

import random

import pytest
from msgspec.structs import replace

from projections.folds import fold
from schemas.codec import decode
from schemas.domain.names import Names, Use
from schemas.domain.saves import Retyping, Saved
from schemas.domain.work import FileChange, Hunk, Since
from schemas.events import FileSaved, Record
from streams.rules.ledger import Ledger
from streams.rules.without_member import Without
from streams.rules.work import reports
from tests.support.given import Given, edit, hashed


def hunks(*places):
    """Each is a line of the base, with the number of lines that it became and their text."""
    made, shift = [], 0
    for line, length, text in places:
        made.append(Hunk(line, line + 1, line + shift, line + shift + length, hashed(text), hashed(line)[:8]))
        shift += length - 1
    return tuple(made)


def file_with(*places, path="app.py"):
    since = (Since("c0", path, "d0", hunks(*places)),)
    return FileChange(path, "modified", hashed(places), "ba", hunks=hunks(*places), since=since)


def documents(log, folded=None, start=0):
    folded = folded or {}
    for offset, value in enumerate(log[start:], start):
        fold.apply(folded, offset, decode(value, Record))
    return folded


def test_typing_in_one_hunk_logs_neither_it_nor_those_that_it_moves():
    pod = Given("alice")
    for text in "ab":
        pod.reports("alice", file_with((5, 1, "a"), (20, 2, text), (90, 1, "c")))
    pod.reports("alice", after := file_with((5, 1, "a"), (20, 5, "longer"), (90, 1, "c")))
    workspace = f"alice/{hashed('laptop')}"
    saved = FileSaved(Saved(workspace, "app.py", 3, after.digest), Retyping(1, hashed("longer"), 3))
    assert decode(pod.log[-1], Record).events == (saved,)
    assert pod.state.workspaces[workspace].work.changes.files == (after,)
    assert Without("alice").events([saved]) == () and Without("bob").events([saved]) == (saved,)


def test_saves_reach_a_document_that_the_first_release_stored_without_its_change():
    pod = Given("alice")
    pod.reports("alice", file_with((5, 1, "a")))
    stored, upgraded_at = documents(pod.log), len(pod.log)
    del stored["observations", f"pod/alice/{hashed('laptop')}/app.py"]["change"]
    for length in (2, 3):
        pod.reports("alice", file_with((5, length, length)))
    assert documents(pod.log, stored, upgraded_at) == documents(pod.log)


def played(seed):
    chance, pod = random.Random(seed), Given("alice", "bob")
    places = {(member, path): {10: (1, 0)} for member in ("alice", "bob") for path in ("a.py", "b.py")}
    files = {"alice": {}, "bob": {}}
    too_long = hunks(*[(line, 1, line) for line in range(1, 1600, 2)])
    for _ in range(120):
        member, path = key = chance.choice([*places])
        line = chance.choice([*places[key]]) if chance.random() < 0.8 else chance.randrange(10, 200, 10)
        places[key][line] = chance.randrange(4), chance.random()
        oddities = [
            *({"status": status} for status in ("added", "undone", "deleted")),
            {"names": Names(uses=(Use("ab" * 6, (chance.randint(1, 3),)),))},
            {"since": ()},
            {"hunks": ()},
            {"mode": "100755"},
            {"hunks": too_long},
        ]
        file = file_with(*[(line, *rest) for line, rest in sorted(places[key].items())], path=path)
        # Each lasts for a few saves.
        odd = random.Random(f"{seed} {key} {pod.position // 15}").randrange(2 * len(oddities))
        files[member][path] = replace(file, **oddities[odd]) if odd < len(oddities) else file
        pod.seconds += 1
        pod.reports(member, *files[member].values())
    return pod


@pytest.mark.parametrize("seed", range(4))
def test_state_cards_and_documents_are_those_of_whole_events(seed, monkeypatch):
    short = played(seed)
    monkeypatch.setattr(reports, "shortened", lambda *_: None)
    whole = played(seed)
    assert sum(b'"retyped"' in value for value in short.log) > 10
    read = Ledger()
    for offset, value in enumerate(short.log):
        read.fold(offset, value)
    assert read.pods == short.ledger.pods and short.state.workspaces == whole.state.workspaces
    assert short.cards == whole.cards and documents(short.log) == documents(whole.log)


@pytest.mark.parametrize("retyping", [Retyping(7, "ab", 1), Retyping(0, "ab", -50), Retyping(0, "ab", 2**31)])
def test_a_retyping_that_does_not_fit_leaves_the_hunks_alone(retyping):
    file = edit(5, "a")
    assert FileSaved(Saved("alice/ab", "app.py", 2, "cd"), retyping).applied_to(file) == replace(file, digest="cd")
