import pytest

from schemas import signals
from schemas.codec import encode
from schemas.domain.collisions import as_cards
from schemas.domain.mutes import MAX_MUTES, Scope
from schemas.errors import PodmateError
from streams.rules.state.decision import Undecidable
from tests.support.commands import podmate, refusal
from tests.support.given import hashed
from tests.support.office import DAY

ONCE = {"alice": ["app.txt"], "bob": ["app.txt"]}


@pytest.mark.parametrize(
    ("kind", "value", "is_muted"),
    [
        ("teammate", "bob", True),
        ("teammate", "carol", False),
        ("path", "app.txt", True),
        ("path", "*.txt", True),
        ("path", "b.txt", False),
        ("branch", "b*", True),
        ("branch", "alice", True),
        ("branch", "spike/*", False),
        ("worktree", "alice", True),
        ("worktree", "bob", False),
    ],
)
def test_a_mute_quiets_even_a_conflict_and_only_for_me(office, kind, value, is_muted):
    alice, bob = office.hire("alice", "bob")
    value = hashed(office.repos[value].root) if kind == "worktree" else value
    office.when(signals.MuteAsked("alice", Scope(kind, value)))
    alice.line(10, "hers")
    bob.line(10, "his")
    office.sync()
    assert office.told() == ({"bob": ["app.txt"]} if is_muted else ONCE)
    assert office.standing() == [("app.txt", "alice+bob", "critical", "")]


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("docs", "a/docs/x.md", True),
        ("docs/", "docs/x.md", True),
        ("src/api", "src/api/v1/x.py", True),
        ("src/api", "src/api2/x.py", False),
        ("src/api", "lib/src/api/x.py", False),
        ("**/gen/*.py", "gen/x.py", True),
        ("pages/[id].tsx", "pages/[id].tsx", True),
    ],
)
def test_a_muted_path_covers_what_is_under_it(pattern, path, matches):
    assert Scope("path", pattern).matches("alice", [path], []) == matches


def test_a_mute_in_another_repository_does_not_apply(office):
    alice, bob = office.hire("alice", "bob")
    office.when(signals.MuteAsked("alice", Scope("path", "app.txt", repo="other", marks=("ab",))))
    alice.line(10, "hers")
    bob.line(10, "his")
    office.sync()
    assert office.told() == ONCE


@pytest.mark.parametrize("ending", ["undone", "expired"])
def test_what_no_one_was_told_of_fires_when_the_mute_ends(office, ending):
    (alice,) = office.hire("alice")
    scope = Scope("branch", "spike")
    office.when(signals.MuteAsked("alice", scope, 3_600))
    alice.line(10, "one way").worktree("spike").line(10, "another")
    office.sync()
    assert (len(office.standing()), office.cards) == (1, [])
    office.when(signals.UnmuteAsked("alice", scope.id_for("alice"))) if ending == "undone" else office.later(3_600)
    assert office.told() == {"alice": ["app.txt"]}


def test_no_one_can_undo_a_teammates_mute_or_have_too_many(office):
    office.hire("alice", "bob")
    for number in range(MAX_MUTES):
        office.when(signals.MuteAsked("alice", Scope("path", str(number))))
    assert office.when(signals.UnmuteAsked("bob", Scope("path", "0").id_for("alice"))) == []
    assert office.when(signals.MuteAsked("alice", Scope("path", "0"), 60)) == ["mute_set"]
    with pytest.raises(Undecidable, match="limit"):
        office.when(signals.MuteAsked("alice", Scope("path", "one more")))


def test_a_pause_withdraws_work_and_screen_and_resuming_tells_no_one_again(office, conflicting):
    episodes = office.episodes()
    office.sees("alice", "editing", file="b.txt")
    office.when(signals.PauseAsked("alice", 2 * DAY))
    office.sees("alice", "editing", file="c.txt")
    office.sync(then=DAY)
    assert [one.member for one in office.state.workspaces.values()] == ["bob"]
    assert (office.state.screens, office.standing()) == ({}, [])

    office.later(2 * DAY)
    office.heartbeat()
    assert (len(office.standing()), office.episodes(), office.told()) == (1, episodes, ONCE)


def test_a_conflict_that_ended_during_a_pause_closes_after_it(office, conflicting):
    office.when(signals.PauseAsked("alice"))
    conflicting[0].git("reset", "-q", "--hard", "main")
    office.when(signals.ResumeAsked("alice"))
    office.sync()
    assert office.episodes() == set()


def test_a_private_path_is_in_no_part_of_a_report(office):
    (alice,) = office.hire("alice")
    alice.write("Diary/day.txt", "one").line(3, "x").commit()
    office.read("alice")
    alice.git("push", "-q", "origin", "HEAD:main")
    alice.write("Diary/day.txt", "two").line(4, "x").commit().branch("next", "origin/main")
    alice.write("Diary/day.txt", "three").line(5, "x").git("stash", "-q")
    alice.move("Diary/day.txt", "public.txt").write("Diary/new.txt", "four")
    office.read("alice")
    alice.write(".podmate.toml", 'ignore = ["!Diary/"]')
    assert b"Diary" in encode([*office.read("alice").values()])

    office.personal("alice").everywhere.write_bytes(b"\xef\xbb\xbf# mine\r\n.\\diary\\\r\n")
    (work,) = office.read("alice").values()
    assert b"Diary" not in encode(work)
    assert len(work.parked) == 2


def test_a_private_list_that_cannot_be_read_stops_the_reading(office):
    office.hire("alice")
    personal = office.personal("alice")
    personal.everywhere.parent.mkdir()
    personal.everywhere.write_bytes(b"caf\xe9/\n")
    with pytest.raises(PodmateError, match="save it as UTF-8"):
        personal.read()


def test_ignore_works_before_joining_and_takes_odd_names_as_they_are(office):
    (alice,) = office.hire("alice")
    for path in ("src/[id].tsx", "#notes", "kept.txt"):
        alice.write(path, "new")

    def sent():
        return podmate("watch", "--dry-run", cwd=alice.root).stdout

    podmate("ignore", "[id].tsx", "../#notes", cwd=alice.root / "src")
    assert [name for name in ("[id]", "#notes", "kept") if name in sent()] == ["kept"]
    podmate("ignore", "--remove", "#notes", cwd=alice.root)
    assert podmate("ignore", cwd=alice.root).stdout == "src/[[]id].tsx\n"
    assert "not on the list" in refusal("ignore", "--remove", "other", cwd=alice.root)
    assert "one place" in refusal("ignore", "--global", alice.root / "kept.txt", cwd=alice.root)
    assert "outside this checkout" in refusal("ignore", "../elsewhere", cwd=alice.root)
    assert alice.git("status", "--short", "--ignored").count("\n") == 2


def test_what_a_mute_kept_back_comes_as_one_card(office):
    alice, bob = office.hire("alice", "bob")
    office.when(signals.MuteAsked("bob", Scope("teammate", "alice")))
    for path in ("app.txt", "b.txt", "c.txt"):
        alice.line(10, "hers", path)
        bob.line(10, "his", path)
    office.sync()
    assert (office.told(), len(as_cards(office.cards, "bob"))) == ({"alice": ["app.txt"]}, 1)


@pytest.mark.parametrize(
    "typed", ["priv/*.txt", "src/priv/", "/src/priv", "priv\\a.txt", "*.txt", "./priv", r"priv/\[*\]"]
)
def test_a_pattern_typed_in_a_subfolder_holds_back_what_it_seems_to(office, tmp_path, typed):
    (alice,) = office.hire("alice")
    alice.write("src/priv/[a]" if "]" in typed else "src/priv/a.txt", "x").write("src/kept", "x")
    options = {"cwd": alice.root / "src", "env": {"PODMATE_HOME": str(tmp_path / "home-alice")}}
    podmate("ignore", typed, **options)
    assert [file.path for work in office.read("alice").values() for file in work.changes.files] == ["src/kept"]
