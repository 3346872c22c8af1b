"""A merge that breaks, from the save to the card and its end, through real sidecars and the real rules."""

import pytest

from connectors.git.personal_settings import Personal
from connectors.git.plumbing.repository import locate
from connectors.git.work.reader import Reader
from connectors.sidecar.worktree import Follower
from schemas.codec import encode
from tests.breaks.merging import SHOP, rename, use
from tests.support.office import Office
from tests.support.repos import KEYED, reported

ONCE = {"alice": ["shop/views.py"], "bob": ["shop/views.py"]}
OPEN = [("shop/views.py", "alice+bob", "critical", "")]


@pytest.fixture
def office(origin):
    return Office(origin, SHOP)


@pytest.fixture
def breaking(office):
    alice, bob = office.hire("alice", "bob")
    rename(alice), use(bob)
    office.sync()
    assert (office.told(), office.standing()) == (ONCE, OPEN)
    return alice, bob


def test_one_cause_is_one_card_which_names_each_sides_own_lines(office, breaking):
    (card,) = office.cards
    assert card.message == (
        "parse_date is renamed to parse_day by alice (shop/dates.py:1); bob's new code at shop/views.py:5 uses the old "
        "name. Git will merge it, and the build will break."
    )
    assert [(side.path, side.lines) for side in card.sides] == [
        ("shop/dates.py", ((1, 1),)),
        ("shop/views.py", ((5, 5),)),
    ]
    assert (card.kind, card.cause, card.conflict) == ("build", "renamed_name", False)
    breaking[1].write("shop/api.py", "from shop.dates import parse_date\n")
    office.sync()
    assert (len(office.cards), len(office.standing())) == (1, 1)


@pytest.mark.parametrize("who", ["alice", "bob"])
def test_it_clears_when_either_side_adapts(office, breaking, who):
    alice, bob = breaking
    if who == "alice":
        alice.replace("shop/dates.py", "def today", "parse_date = parse_day\n\n\ndef today")
    else:
        bob.replace("shop/views.py", "parse_date", "parse_day")
    office.sync(who)
    assert (office.told(), office.episodes()) == (ONCE, set())


def test_a_file_that_does_not_parse_neither_raises_nor_clears(office):
    alice, bob = office.hire("alice", "bob")
    use(bob), rename(alice).replace("shop/dates.py", "return 1", "return (1,")
    office.sync()
    assert office.standing() == []
    alice.replace("shop/dates.py", "(1,", "1")
    office.sync("alice")
    episodes = office.episodes()
    alice.replace("shop/dates.py", "def parse_day(text):", "def parse_date(")
    bob.replace("shop/dates.py", "return 1", "return [")
    office.sync()
    bob.replace("shop/views.py", "dates.parse_date(text)", "dates.(")
    office.sync("bob")
    assert OPEN[0] in office.standing() and episodes <= office.episodes()


@pytest.mark.parametrize(("lands", "stays", "path"), [(rename, use, "shop/views.py"), (use, rename, "shop/dates.py")])
def test_what_the_main_branch_gained_is_told_to_one_member_until_they_adapt(office, lands, stays, path):
    (bob,) = office.hire("bob")
    lands(office.origin.seed), office.origin.land()
    stays(bob).commit().git("fetch", "-q")
    office.sync()
    (card,) = office.cards
    assert (card.kind, card.path, card.action) == ("main_build", path, "rebase_on_main")
    assert "origin/main" in card.message and "at shop/views.py:5 uses the old name" in card.message
    bob.git("rebase", "-q", "origin/main")
    bob.replace("shop/views.py", "parse_date", "parse_day")
    office.sync()
    assert office.standing() == []


def test_a_break_that_lands_stays_open_until_the_other_adapts_and_does_not_interrupt_again(office, breaking):
    alice, bob = breaking
    alice.commit().git("push", "-q", "origin", "HEAD:main")
    office.sync("alice")
    landed = [("shop/views.py", "alice+bob", "critical", "landed")]
    bob.replace("shop/views.py", "def show", "def display")
    office.sync()
    assert office.standing() == landed
    bob.git("fetch", "-q")
    office.sync()
    assert (office.told(), office.standing()) == (ONCE, landed)
    bob.replace("shop/views.py", "parse_date", "parse_day")
    office.sync()
    assert office.episodes() == set()


def test_a_branch_that_has_the_use_and_brought_it_up_to_date_breaks_nothing(origin):
    alice, bob = origin.pair(SHOP)
    use(bob).commit()
    alice.git("pull", "-q", bob.root, "bob")
    rename(alice).replace("shop/views.py", "parse_date", "parse_day")
    assert [one for one in reported(alice, bob) if one.breaks] == []
    bob.replace("shop/views.py", "from shop import dates\n", "from shop import dates\n\nPARSE = dates.parse_date\n")
    assert [one.sides[1].lines for one in reported(alice, bob) if one.breaks] == [((3, 3),)]


def test_a_half_typed_re_export_raises_nothing_though_it_was_never_seen_whole(origin):
    alice, bob = origin.pair(SHOP | {"shop/__init__.py": "from .dates import parse_date\n"})
    bob.write("main.py", "from shop import parse_date\n")
    rename(alice).write("shop/__init__.py", "from .dates import parse_day as parse_date, (\n")
    assert reported(alice, bob) == []


def test_lines_that_git_will_conflict_on_have_only_that_card(origin):
    alice, bob = origin.pair(SHOP)
    rename(alice).replace("shop/views.py", "return text", "return dates.parse_day(text)"), use(bob)
    # Both have put the same call on that line, which the conflict's card says too.
    assert [one.cause for one in reported(alice, bob)] == ["same_lines", "same_change"]


def test_a_report_has_no_name_that_is_only_used_no_version_and_nothing_of_a_private_path(origin):
    secret = {"secret/keys.py": "def unlock(code):\n    return code\n", "secret/requirements.txt": "hush\n"}
    alice, _ = origin.pair(SHOP | secret)
    use(alice).write("requirements.txt", "-r secret/requirements.txt\nattrs>=23.77\n")
    alice.write("shop/door.py", "from secret.keys import unlock\n\nunlock(code=1)\n")
    alice.replace("shop/dates.py", "def today():\n    return 1\n", "")

    def sent():
        return Reader(locate(alice.root), KEYED, personal=Personal(ignore=(("secret/",),))).work()

    before = sent()
    alice.write("secret/keys.py", "def today():\n    return 1\n")
    assert sent().changes == before.changes
    assert [file.path for file in before.changes.files if file.names] == [
        "requirements.txt",
        "shop/dates.py",
        "shop/views.py",
    ]
    names = encode([file.names for file in before.changes.files])
    assert [word for word in (b"secret", b"unlock", b"parse_date", b"23.77") if word in names] == []


def test_a_running_sidecar_reports_what_a_new_one_would(origin):
    alice, _ = origin.pair(SHOP)
    follower = Follower(alice.root, KEYED)
    follower.read()
    for path, old, new in [
        ("shop/views.py", "return text", "return dates.parse_date(text)"),
        ("shop/dates.py", "text.split()", "text.strip()"),
        ("shop/dates.py", "parse_date(text)", "parse_date(text, zone)"),
        ("shop/dates.py", "def today", "def now"),
        ("shop/clock.py", "", "def today():\n    return 1\n"),
        ("shop/dates.py", "def now():\n    return 1\n", ""),
        ("shop/clock.py", "today", "yesterday"),
        ("shop/dates.py", ", zone", ""),
    ]:
        alice.replace(path, old, new) if old else alice.write(path, new)
        follower.saved(path)
        if "now" in new or "yesterday" in new:
            alice.commit(), follower.forget()
        names = [{file.path: file.names for file in work.changes.files} for work in (follower.read(), alice.work())]
        assert names[0] == names[1], (path, new)


def test_a_card_says_what_two_migrations_share(office):
    alice, bob = office.hire("alice", "bob")
    for repo, name in ((alice, "2024_a"), (bob, "2024_b")):
        repo.write(f"alembic/versions/{name}.py", f"revision = '{name}'\ndown_revision = 'start'\n")
    office.sync()
    assert "both add a migration with the same parent to alembic/versions" in office.cards[0].message
