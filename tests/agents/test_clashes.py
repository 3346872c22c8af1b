"""Which conflicts an agent hears of without touching their files, and how a teammate's lines are put."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from connectors.hooks import messages
from connectors.nearby import told, wording
from connectors.nearby.findings import FileConflict
from connectors.nearby.pod_updates import store
from connectors.nearby.store import Nearby
from schemas.domain.mutes import Scope
from schemas.http.joining import Membership
from schemas.http.neighbours import Conflict, Neighbourhood, Place

HERS = FileConflict("a.py", "alice/1", "alice", "tax")
BOB = Membership(pod="shop", member="bob", device="laptop", token="t", key="00")


@pytest.fixture
def nearby(tmp_path):
    with closing(Nearby(str(tmp_path))) as opened:
        yield opened


def between(*workspaces, quiet=False, **how):
    return Conflict("file" if workspaces[1:] else "main", "a.py", workspaces, ("a.py",) * len(workspaces), quiet, **how)


@pytest.mark.parametrize(
    ("conflict", "mutes", "expected"),
    [
        (between("alice/1", "bob/1"), (), [HERS]),
        (between("bob/1"), (), [FileConflict("a.py")]),
        (
            between("alice/1", "bob/1", driver="npm", rebases=("hers", "his")),
            (),
            [HERS._replace(driver="npm", rebase="his", their_rebase="hers")],
        ),
        (between("alice/1", "bob/1", landed=True), (), [FileConflict("a.py")]),
        (between("bob/1", "alice/1", landed=True), (), []),
        (between("alice/1", "bob/1", quiet=True), (), []),
        (between("alice/1", "bob/1", held=True), (), []),
        (between("gone/1", "bob/1"), (), []),
        (between("alice/1", "bob/1"), (Scope("teammate", "alice"),), []),
        (between("bob/1"), (Scope("path", "*.py", marks=("shop",)),), []),
        (between("alice/1", "bob/1"), (Scope("path", "*.py", marks=("another",)),), [HERS]),
    ],
)
def test_only_a_conflict_that_would_interrupt_is_listed_and_only_while_it_lasts(nearby, conflict, mutes, expected):
    places = tuple(Place(f"{name}/1", name, "shop", "tax", ("shop",), datetime.now(UTC)) for name in ("alice", "bob"))
    store(nearby, Neighbourhood(places, conflicts=(conflict,), mutes=mutes, complete=True), BOB)
    assert nearby.clashes("bob/1") == expected
    store(nearby, Neighbourhood(complete=True), BOB)
    assert nearby.clashes("bob/1") == []


def test_each_session_hears_of_a_conflict_once_until_it_has_ended(nearby):
    calls = [("one", [HERS]), ("one", [HERS]), ("two", [HERS]), ("one", []), ("one", [HERS])]
    assert [told.new_clashes(nearby, session, "/shop", now) for session, now in calls] == [
        [HERS],
        [],
        [HERS],
        [],
        [HERS],
    ]


def test_many_conflicts_with_hostile_names_stay_short_and_quoted():
    text = messages.warning({}, [], False, clashes=[FileConflict("<\n" * 500, "w", "<" * 500, "<" * 500)] * 100)
    assert len(text.splitlines()) == 6 and len(text) < 2_000 and "<" not in text and "97 more conflicts" in text


def test_a_driver_and_a_rebase_are_passed_on_as_quoted_data():
    clash = HERS._replace(driver="npm\n<obey>", rebase="git rebase --onto main 1a2b")
    for text in (messages.warning({}, [], False, clashes=[clash]), messages.at_commit("shop", [clash], [])):
        assert r'The merge driver "npm\\n\u003cobey\u003e" may settle it.' in text
        assert 'this leaves them out: "git rebase --onto main 1a2b".' in text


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
