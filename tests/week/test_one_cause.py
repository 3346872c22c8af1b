from schemas import signals
from schemas.domain.collisions import as_cards
from tests.support.given import Given, edit

ONCE = {"alice": ["app.txt"], "bob": ["app.txt"]}


def reformat(repo, *paths):
    for path in paths:
        repo.write(path, (repo.root / path).read_text().upper())


def test_a_formatter_run_is_one_card_for_each_person_and_an_intervention_for_each_path(office):
    alice, bob, carol = office.hire("alice", "bob", "carol")
    alice.line(5, "a").line(5, "a", "b.txt")
    bob.line(30, "b", "c.txt").line(30, "b", "d.txt")
    office.sync()
    reformat(carol, "app.txt", "b.txt", "c.txt", "d.txt")
    office.sync("carol")

    assert sorted(card.path for card in office.cards) == ["app.txt", "b.txt", "c.txt", "d.txt"]
    assert office.told() == {"alice": ["app.txt"], "bob": ["c.txt"], "carol": ["app.txt"]}
    assert [len(parts) for parts in as_cards(office.cards, "carol")] == [4]
    assert [card.path for card in office.cards if card.voice] == ["app.txt", "c.txt"]
    first = office.cards[0]
    assert first.message.endswith("collides in 3 more files: b.txt, c.txt and d.txt. It also involves bob.")
    assert first.voice.endswith("collides in 3 more files. It also involves bob.")


def test_a_slow_formatter_is_one_card_too_but_a_later_conflict_is_news(office):
    alice, bob = office.hire("alice", "bob")
    for path in ("app.txt", "b.txt", "c.txt", "d.txt"):
        alice.line(5, "a", path)
    office.sync()
    for path, pause in (("app.txt", 1.5), ("b.txt", 1.5), ("harmless.txt", 1.5), ("c.txt", 2.5), ("d.txt", 0)):
        bob.write(path, "reformatted")
        office.sync("bob", then=pause)

    assert office.told() == {"alice": ["app.txt", "d.txt"], "bob": ["app.txt", "d.txt"]}


def test_two_agents_changes_at_one_moment_are_two_causes():
    given = Given("alice")
    for workspace, path in (("one", "a.py"), ("two", "b.py"), ("three", "a.py"), ("four", "b.py")):
        given.reports("alice", edit(10, workspace, path), workspace=workspace, branch=workspace)
    assert [[part.path for part in parts] for parts in as_cards(given.cards, "alice")] == [["a.py"], ["b.py"]]


def test_two_peoples_changes_at_one_moment_are_two_causes(office):
    alice, bob, carol = office.hire("alice", "bob", "carol")
    alice.line(5, "a").line(5, "a", "b.txt")
    bob.line(5, "b")
    carol.line(5, "c", "b.txt")
    office.sync(then=0)
    assert office.told()["alice"] == ["app.txt", "b.txt"]


def test_a_conflict_right_after_a_warning_interrupts_again(office):
    alice, bob = office.hire("alice", "bob")
    alice.write("Notes.md", "hers").line(5, "a")
    bob.write("notes.md", "his")
    office.sync(then=1)
    bob.line(5, "b")
    office.sync("bob")
    assert office.told()["alice"] == ["Notes.md", "app.txt"]


def test_a_third_person_is_told_once_and_the_first_two_are_not_told_again(office, conflicting):
    (carol,) = office.hire("carol")
    carol.line(10, "theirs")
    office.sync()

    assert office.told() == ONCE | {"carol": ["app.txt"]}
    assert len(office.cards) == 3
    for name in ("alice", "bob", "carol"):
        assert len(as_cards([card for card in office.cards if name in card.engineers], name)) == 1


def test_a_third_person_in_other_lines_of_the_file_is_another_conflict(office, conflicting):
    conflicting[0].line(30, "hers too")
    (carol,) = office.hire("carol")
    carol.line(30, "theirs")
    office.sync()
    assert office.told() == {"alice": ["app.txt", "app.txt"], "bob": ["app.txt"], "carol": ["app.txt"]}


def test_a_conflict_with_main_is_on_the_same_card_and_not_in_its_words(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(5, "a")
    office.origin.seed.line(5, "landed", "b.txt")
    office.origin.land()
    bob.git("fetch", "-q")
    office.sync()
    reformat(bob, "app.txt", "b.txt")
    office.sync()

    assert office.told() == ONCE
    assert [(card.kind, card.path) for card in office.cards] == [("file", "app.txt"), ("main", "b.txt")]
    assert "b.txt" not in office.cards[0].message


def test_an_answer_is_for_one_file_unless_it_is_for_the_whole_card(office):
    alice, bob = office.hire("alice", "bob")
    alice.line(5, "a").line(5, "a", "b.txt")
    reformat(bob, "app.txt", "b.txt")
    office.sync()
    first = office.cards[0].id

    assert office.when(signals.Answered("alice", first, "dismissed")).count("outcome_recorded") == 1
    assert office.when(signals.Answered("bob", first, "accepted", whole=True)).count("outcome_recorded") == 2
