"""How cards and `podmate status` read, and ids as people type them."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from connectors.gateway.unanswered import waiting_for_me
from podmate.cli.arguments.ids import completed, the_only
from podmate.laptop.status import print_status
from podmate.terminal import print_card
from schemas.codec import convert
from schemas.domain.collisions import Collision, Intervention, Precedent, Side
from schemas.domain.pod_settings import PodSettings
from schemas.errors import PodmateError
from schemas.http.status import CollisionStatus, PodStatus, WorkspaceStatus
from streams.rules.cards.wording import card_for

NOW, BOTH = datetime.now(UTC), ("alice", "bob")
OPEN = CollisionStatus("file", "shop", "z.py", "critical", "same_lines", BOTH, "open")
CARD = Intervention(
    **{name: getattr(OPEN, name) for name in ("kind", "repo", "path", "severity", "cause", "engineers")},
    **dict.fromkeys(("id", "pod", "message", "why", "next_step", "episode"), "words"),
    sides=tuple(Side(name, f"{name}/1", "shop", f"{name}-fix", "z.py", "modified") for name in BOTH),
    at=NOW,
    action="ping_teammate",
    conflict=True,
    symbols=(),
    replay=False,
)


def status(member, *collisions, workspaces=()):
    return PodStatus("pod", member, False, PodSettings(), (*BOTH, "carol"), workspaces, collisions, (CARD,))


@pytest.mark.parametrize(
    ("collisions", "asked"),
    [
        ([OPEN], ["alice", "bob"]),
        ([], ["alice", "bob"]),
        ([replace(OPEN, status="settling")], []),
        ([replace(OPEN, severity="info", cause="same_file")], []),
        ([replace(OPEN, landed=True)], ["bob"]),
        ([OPEN, replace(OPEN, status="settling")], ["alice", "bob"]),
    ],
)
def test_a_card_waits_only_for_those_who_have_something_left_to_do(collisions, asked):
    assert [member for member in (*BOTH, "carol") if waiting_for_me(status(member, *collisions))] == asked


def test_a_conflict_comes_before_a_shared_function_that_memory_made_critical():
    remembered = replace(CARD, conflict=False, seen_before=Precedent("alice", "ping_teammate"))
    assert waiting_for_me(replace(status("bob"), interventions=(remembered, CARD))) == [CARD, remembered]


@pytest.mark.parametrize(
    ("members", "owner", "start"),
    [(BOTH, "alice", "bob: check with alice,"), (BOTH, "carol", "Check with carol,"), (("bob", "bob"), "bob", "Do ")],
)
def test_no_owner_is_told_to_check_with_themselves(members, owner, start):
    sides = tuple(replace(side, member=member) for side, member in zip(CARD.sides, members, strict=True))
    known = Precedent(owner, "ping_teammate")
    collision = Collision("file", "shop", "1", "z.py", "critical", "same_lines", True, sides, seen_before=known)
    assert card_for(collision).next_step.startswith(start)


def test_a_card_names_both_branches_and_a_cleared_collision_is_last_and_not_critical(capsys):
    print_status(status("bob", replace(OPEN, path="a.py", status="settling"), OPEN))
    shown = capsys.readouterr().out
    assert "  critical  z.py  alice and bob  same lines\n  cleared   a.py  alice and bob  no longer collides" in shown
    assert "  On:   alice-fix (alice) and bob-fix (bob)\n" in shown


def test_a_contested_file_is_never_among_those_left_out_and_a_teammates_fresh_fetch_goes_unsaid(capsys):
    files = [{"path": f"{name}.py", "status": "modified", "lines": []} for name in "abcdefghijz"]
    fields = dict.fromkeys(("workspace", "checkout", "repo", "branch", "target"), "main") | {"operation": None}
    fields |= {"member": "alice", "notes": [], "reported_at": NOW, "fetched_at": NOW, "file_count": 11, "files": files}
    fresh = convert(fields, WorkspaceStatus)
    print_status(status("carol", OPEN, workspaces=(fresh, replace(fresh, fetched_at=NOW - timedelta(hours=3)))))
    shown = capsys.readouterr().out
    assert "modified  z.py" in shown and shown.count("fetched") == 1 and "main fetched 3 hours ago" in shown


def test_an_id_is_never_guessed():
    assert completed("AB", ["abc", "bcd"], "none") == the_only({"abc": "a.py"}, "card") == "abc"
    with pytest.raises(PodmateError, match="could be abc and abd"):
        completed("ab", ["abc", "abd"], "none")
    with pytest.raises(PodmateError, match="none"):
        completed("", ["abc"], "none")
    with pytest.raises(PodmateError, match=r"abc \(a.py\) and abd \(b.py\)"):
        the_only({"abc": "a.py", "abd": "b.py"}, "card")


@pytest.mark.parametrize(
    ("count", "parts", "taught"),
    [
        (0, [], "that alice owns this file"),
        (1, [replace(CARD, sides=CARD.sides[::-1])], "that alice owns this file"),
        (1, [replace(CARD, path="a.py")], "that alice owns these files"),
        (1, [replace(CARD, path="a.py", sides=CARD.sides[::-1])], "that alice owns z.py, and who owns any other file"),
        (1, [], "that alice owns z.py, and who owns any other file"),
    ],
)
def test_a_card_says_whom_accepting_makes_the_owner(capsys, count, parts, taught):
    print_card(replace(CARD, parts=count), True, parts)
    assert f"Accepting also teaches {taught}" in capsys.readouterr().out
