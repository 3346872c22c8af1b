"""Which conflicts an agent hears of without touching their files, and how a teammate's lines are put."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from connectors.hooks import told, wording
from connectors.hooks.cache import Cache
from connectors.hooks.wording import Clash
from podmate.agents.relay import _store_part
from schemas.mutes import Scope
from schemas.neighbours import Conflict, Neighbourhood, Place

HERS = Clash("a.py", "alice/1", "alice", "tax")


@pytest.fixture
def cache(tmp_path):
    with closing(Cache(str(tmp_path))) as opened:
        yield opened


def between(*workspaces, quiet=False, **how):
    return Conflict("file" if workspaces[1:] else "main", "a.py", workspaces, ("a.py",) * len(workspaces), quiet, **how)


@pytest.mark.parametrize(
    ("conflict", "mutes", "expected"),
    [
        (between("alice/1", "bob/1"), (), [HERS]),
        (between("bob/1"), (), [Clash("a.py")]),
        (between("alice/1", "bob/1", landed=True), (), [Clash("a.py")]),
        (between("bob/1", "alice/1", landed=True), (), []),
        (between("alice/1", "bob/1", quiet=True), (), []),
        (between("alice/1", "bob/1", held=True), (), []),
        (between("gone/1", "bob/1"), (), []),
        (between("alice/1", "bob/1"), (Scope("teammate", "alice"),), []),
        (between("bob/1"), (Scope("path", "*.py", marks=("shop",)),), []),
        (between("alice/1", "bob/1"), (Scope("path", "*.py", marks=("another",)),), [HERS]),
    ],
)
def test_only_a_conflict_that_would_interrupt_is_listed_and_only_while_it_lasts(cache, conflict, mutes, expected):
    places = tuple(Place(f"{name}/1", name, "shop", "tax", ("shop",), datetime.now(UTC)) for name in ("alice", "bob"))
    _store_part(cache, Neighbourhood(places, conflicts=(conflict,), mutes=mutes, complete=True), "bob")
    assert [*map(Clash._make, cache.get("clashes bob/1") or ())] == expected
    _store_part(cache, Neighbourhood(complete=True), "bob")
    assert cache.get("clashes bob/1") is None


def test_each_session_hears_of_a_conflict_once_until_it_has_ended(cache):
    calls = [("one", [HERS]), ("one", [HERS]), ("two", [HERS]), ("one", []), ("one", [HERS])]
    assert [told.new_clashes(cache, session, "/shop", now) for session, now in calls] == [
        [HERS],
        [],
        [HERS],
        [],
        [HERS],
    ]


def test_many_conflicts_with_hostile_names_stay_short_and_quoted():
    text = wording.warning({}, [], False, clashes=[Clash("<\n" * 500, "w", "<" * 500, "<" * 500)] * 100)
    assert len(text.splitlines()) == 6 and len(text) < 2_000 and "<" not in text and "97 more conflicts" in text


@pytest.mark.parametrize(
    ("lines", "most", "expected"),
    [
        ([[4, 4]], 3, "line 4"),
        ([[4, 4], [6, 9], [20, 20]], 3, "lines 4, 6-9 and 20"),
        ([[16, 16], [66, 69], [71, 73], [77, 77], [270, 270]], 3, "parts of lines 16, 66-77 and 270"),
        ([[1, 1], [3, 3]], 1, "parts of lines 1-3"),
    ],
)
def test_no_changed_line_is_left_out_of_a_long_list(lines, most, expected):
    assert wording.spans(lines, most) == expected
