"""How `podmate status` words its verdict."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from podmate.laptop.status import print_status
from schemas.domain.collisions import Side
from schemas.domain.pod_settings import PodSettings
from schemas.http.presence import Uncompared, Unseen
from schemas.http.status import CollisionStatus, PodStatus

SIDES = tuple(Side(name, f"{name}/1", "shop", name, "app.py", "modified") for name in ("alice", "bob"))
CONFLICT = CollisionStatus("file", "shop", "app.py", "critical", "same_lines", ("alice", "bob"), "open", sides=SIDES)
UNKNOWN = replace(CONFLICT, path="big.sql", severity="info", cause="unknown")


def printed(capsys, *collisions, **uncompared):
    status = PodStatus("pod", "alice", False, PodSettings(), (), (), collisions, ())
    print_status(replace(status, uncompared=Uncompared(**uncompared)))
    return capsys.readouterr().out.splitlines()[2:]


@pytest.mark.parametrize(
    ("collisions", "uncompared", "verdict"),
    [
        ((), {}, "No collisions in the work reported."),
        ((), {"checkouts": 1}, "No collisions found, but 1 checkout has work that is not in its report."),
        ((UNKNOWN,), {"files": 1}, "No collisions found, but 1 file could not be compared."),
        (
            (CONFLICT, UNKNOWN),
            {"files": 1, "checkouts": 2},
            "Collisions (1 file could not be compared and 2 checkouts have work that is not in their reports)",
        ),
    ],
)
def test_the_verdict_counts_what_could_not_be_compared(capsys, collisions, uncompared, verdict):
    assert printed(capsys, *collisions, **uncompared)[0] == verdict


def test_the_ways_out_of_a_conflict_follow_the_table(capsys):
    sides = SIDES[0], replace(SIDES[1], rebase="git rebase --onto main abc")
    assert printed(capsys, replace(CONFLICT, driver="mergiraf", sides=sides))[2:] == [
        "  app.py: The merge driver mergiraf may settle it.",
        "  app.py: Some of bob's commits have landed already, and this leaves them out: git rebase --onto main abc",
    ]


def test_cleared_rows_say_what_cleared_and_never_repeat(capsys):
    gone = replace(CONFLICT, status="settling")
    others = replace(gone, cause="same_function"), replace(gone, kind="duplicate", cause="same_change")
    assert [row.partition("alice and bob  ")[2] for row in printed(capsys, gone, *others, gone)[1:]] == [
        "no longer collides (was: same lines), and will close if it stays so",
        "no longer collides (was: same function), and will close if it stays so",
        "their work no longer looks like the same change, and will close if it stays so",
    ]


def test_rows_for_tasks_say_which_tasks(capsys):
    sides = tuple(Side("bob", f"task:{task}", "", None, "Round the tax", "declared") for task in ("a1", "b2"))
    alike = CollisionStatus("task", "", "Round the tax", "warn", "similar_task", ("bob",), "open", sides=sides)
    assert "bob (task a1) and bob (task b2)" in printed(capsys, alike)[1]


def test_checkouts_that_are_named_alike_on_two_machines_are_told_apart(capsys):
    sides = tuple(replace(SIDES[0], workspace=f"alice/{name}") for name in ("0a1b2c3d", "4e5f6a7b"))
    row = printed(capsys, replace(CONFLICT, engineers=("alice",), sides=sides))[1]
    assert "alice (shop on alice, 0a1b2c) and alice (shop on alice, 4e5f6a)" in row


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(7_198, "2 hours"), (5_400, "1 hour and 30 minutes"), (172_000, "1 day and 23 hours"), (20, "1 minute")],
)
def test_a_pause_is_not_made_out_shorter_than_it_is(seconds, words):
    now = datetime.now(UTC)
    paused = Unseen("alice", "paused", until=now + timedelta(seconds=seconds))
    assert paused.state(now) == f"has paused sharing for another {words}"
