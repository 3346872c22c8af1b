"""One member's research against another's edits. The match stage's part is played here with no model."""

import pytest

from schemas import signals
from schemas.domain.screens import UNNAMED_RESEARCH, Lead, Observation
from streams.rules.detectors import research
from streams.rules.likeness.research import overlap
from tests.support.given import Given, edit, hashed

LIVEKIT = {"topic": "LiveKit agent init", "source": "docs.livekit.io"}


def match(pod):
    for screen in list(pod.state.screens.values()):
        if reading := research.reading_of(screen.observation):
            scored = [(one, overlap(reading, one.edit, None)) for one in research.edits(pod.state)]
            pod.when(signals.ResearchScored(screen.id, screen.observation, research.leads(pod.state, screen, scored)))


def scored(pod, **scores):
    (screen,), (workspace,) = pod.state.screens.values(), pod.state.workspaces
    leads = tuple(Lead(workspace, f"{name}.py", score, "alike") for name, score in scores.items())
    return pod.when(signals.ResearchScored(screen.id, screen.observation, leads))


def turns_to(pod, topic, score):
    """The match stage names a topic that it had been given sealed."""
    (workspace,), screen = pod.state.workspaces, f"bob/screen-{hashed('bob')}"
    leads = (Lead(workspace, "livekit.py", score, "alike"),)
    return pod.when(signals.ResearchScored(screen, Observation("research", topic=topic), leads, replaces=True))


@pytest.fixture
def pod():
    given = Given("alice", "bob")
    given.reports("alice", *(edit(3, "hers", f"{name}.py") for name in ("audio", "livekit", "tax")))
    return given


def test_livekit_docs_against_livekit_py_fire_once_with_no_model(pod):
    pod.sees("bob", "research", **LIVEKIT), match(pod), match(pod)
    (card,) = pod.cards
    assert (card.kind, card.severity, card.path, card.engineers) == ("research", "warn", "livekit.py", ("alice", "bob"))
    assert card.message == (
        "🤝 bob is researching LiveKit agent init (docs.livekit.io) while alice edits livekit.py — "
        "sync up before duplicating effort."
    )
    assert card.voice == "bob is researching LiveKit agent init while alice works on livekit.py. Worth a quick sync."
    assert (card.action, card.conflict, card.to) == ("ping_teammate", False, None)


def test_one_engineer_on_both_sides_is_no_overlap(pod):
    pod.sees("alice", "research", **LIVEKIT), match(pod)
    assert pod.open() == []


def test_it_rearms_only_after_the_research_has_ended(pod):
    for away in (60, 301, 0):
        pod.sees("bob", "research", **LIVEKIT), match(pod)
        pod.sees("bob", "research", topic="LiveKit rooms"), match(pod)
        pod.sees("bob", None), pod.later(away)
    assert len(pod.cards) == 2


def test_a_same_file_collision_fires_beside_it(pod):
    pod.when(signals.Configured(interrupt_at="info"))
    pod.sees("bob", "research", **LIVEKIT), match(pod)
    pod.reports("bob", edit(40, "his", "livekit.py"))
    assert [(card.kind, card.path) for card in pod.cards] == [("research", "livekit.py"), ("file", "livekit.py")]


def test_a_researcher_has_one_file_and_keeps_it_while_it_matches(pod):
    pod.sees("bob", "research", **LIVEKIT)
    scored(pod, audio=0.7, livekit=0.8)
    scored(pod, audio=0.9, livekit=0.8)
    assert [card.path for card in pod.cards] == ["livekit.py"]
    scored(pod, audio=0.9, livekit=0.5)
    assert pod.open() == [("research", "audio.py", "warn")]


def test_a_weak_match_is_recorded_and_the_threshold_is_a_setting(pod):
    pod.sees("bob", "research", **LIVEKIT), scored(pod, audio=0.55)
    assert (pod.open(), pod.cards) == ([("research", "audio.py", "info")], [])
    pod.when(signals.Configured(research_at=0.55))
    assert [card.path for card in pod.cards] == ["audio.py"]


def test_scores_for_an_earlier_page_or_a_reverted_file_count_for_nothing(pod):
    pod.sees("bob", "research", **LIVEKIT)
    (screen,), (workspace,) = pod.state.screens.values(), pod.state.workspaces
    pod.sees("bob", "research", topic="Sourdough")
    late = signals.ResearchScored(screen.id, screen.observation, (Lead(workspace, "livekit.py", 1, "alike"),))
    assert pod.when(late) == []
    scored(pod, gone=1)
    assert pod.open() == []


def test_a_file_that_is_only_on_a_screen_counts_and_saving_it_is_no_news():
    pod = Given("alice", "bob")
    pod.sees("alice", "editing", file="livekit.py", unsaved=True)
    pod.sees("bob", "research", origin="agent", **LIVEKIT), match(pod)
    pod.reports("alice", edit(3, "hers", "voice/livekit.py")), match(pod)
    assert [card.path for card in pod.cards] == ["livekit.py"]
    assert pod.open() == [("research", "voice/livekit.py", "warn")]


def test_whoever_has_changed_the_file_is_named_before_whoever_only_has_it_open():
    given = Given("aaron", "bob", "zoe")
    given.sees("aaron", "editing", file="livekit.py")
    given.reports("zoe", edit(3, "hers", "voice/livekit.py"))
    given.sees("bob", "research", **LIVEKIT), match(given)
    assert [card.engineers for card in given.cards if card.kind == "research"] == [("zoe", "bob")]


def test_a_topic_is_logged_only_once_it_earns_a_card_and_until_the_page_changes(pod):
    pod.sees("bob", "research")
    assert turns_to(pod, "Layoffs", 0.59) == []
    turns_to(pod, "LiveKit rooms", 0.6)
    assert pod.sees("bob", "research") == []
    assert [card.topic for card in pod.cards] == ["LiveKit rooms"]
    turns_to(pod, "Layoffs", 0.59)
    assert ([one.observation for one in pod.state.screens.values()], pod.open()) == ([UNNAMED_RESEARCH], [])
    assert b"Layoffs" not in b"".join(pod.log)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda pod: pod.sees("bob", "other"),
        lambda pod: pod.sees("bob", None),
        lambda pod: pod.when(signals.PauseAsked("bob")),
        lambda pod: pod.reports("alice"),
    ],
    ids=["looked away", "stopped", "paused", "the work was undone"],
)
def test_a_match_that_comes_too_late_names_no_topic(pod, meanwhile):
    pod.sees("bob", "research")
    meanwhile(pod)
    assert turns_to(pod, "LiveKit rooms", 0.9) == []
