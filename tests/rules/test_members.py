"""Members' names, and what goes with a member who leaves."""

from unicodedata import normalize

import pytest

from schemas import signals
from schemas.codec import convert
from schemas.errors import Undecodable
from schemas.fields import MemberId
from schemas.names import BadName, as_member, checked, name_key, spelled
from tests.rules.test_learning import CONFLICT, Learning

CURLY = "O\u2019Brien"
NAMES = [CURLY, "O'Brien", "प्रिया", "Zoë", "น้ำ", "தமிழ்", "김민준", "نیک\u200cبخت", "ジョン・ス", "a+b@c.d", "_", "Jr."]
UNSAFE = [
    "",
    " a",
    "a ",
    "a\n",
    "a/b",
    "a\\b",
    "<b>",
    "-a",
    "a\u202eb",
    "a\x9bb",
    "\u0301a",
    "a" * 65,
    "a" * 9999 + "/",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_in_any_script_is_one_name_however_it_is_composed(name):
    apart = normalize("NFD", name)
    assert checked(apart) == as_member(apart) == convert(name, MemberId) == name
    assert spelled(apart, ["bob", name]) == name
    assert spelled(name, ["bob", apart]) == apart


@pytest.mark.parametrize("name", [*UNSAFE, "a🙂", "a\u2019", "a\udcff", "a\u3000b"], ids=range(len(UNSAFE) + 4))
def test_any_other_is_refused_with_the_rule_and_git_gets_the_nearest(name):
    with pytest.raises(BadName, match="cannot be a member's name: use up to 64 letters"):
        checked(name)
    assert convert(checked(as_member(name)), MemberId) == as_member(name)


def test_no_record_can_hold_a_name_that_would_break_an_id_or_a_line():
    for name in UNSAFE:
        with pytest.raises(Undecodable):
            convert(name, MemberId)


def test_names_that_read_the_same_are_the_same():
    assert spelled("O'Brien", [CURLY]) == CURLY
    assert spelled("O'Brien", [CURLY, "O'Brien"]) == "O'Brien"
    assert spelled("Bob", ["bob"]) == "Bob"
    assert {name_key(name) for name in ("bob", "Bob", "bo\u200db", "bob\ufe0f")} == {"bob"}


@pytest.fixture
def pod():
    made = Learning("alice", "bob", "carol")
    made.collide(CONFLICT)
    return made


def test_an_owner_who_leaves_is_forgotten_and_leaving_twice_changes_nothing(pod):
    pod.answer("bob", "accepted", owner="carol")
    assert pod.when(signals.Removed("carol")) == ["member_removed", "lesson_ended"]
    assert (pod.state.members, pod.owners()) == (("alice", "bob"), [])
    assert pod.when(signals.Removed("carol")) == []
    assert pod.when(signals.Invited("carol")) == ["member_added"]


def test_a_late_answer_does_not_make_an_owner_of_one_who_has_left(pod):
    pod.when(signals.Removed("alice"))
    pod.answer("bob", "accepted")
    assert [owner for _, owner, _ in pod.owners()] == ["bob"]


def test_taking_an_answer_back_does_not_bring_back_an_owner_who_has_left(pod):
    pod.answer("bob", "accepted", owner="carol")
    pod.collide(CONFLICT)
    pod.answer("bob", "accepted", owner="alice")
    pod.when(signals.Removed("carol"))
    pod.answer("bob", "dismissed")
    assert pod.owners() == []
