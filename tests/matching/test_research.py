"""The research predicate. The two data files are model-labelled."""

from pathlib import Path

import pytest

from podmate.tools.evaluation.research import Case, score, shuffled
from podmate.tools.evaluation.rows import read_rows
from streams.rules.likeness.research import THRESHOLD, edit_texts
from streams.rules.likeness.subjects import Edit

HERE = Path(__file__).parent


@pytest.fixture(params=["model", "no model"])
def either(request):
    return request.getfixturevalue("model") if request.param == "model" else None


def fires(model, topic, source, path, symbols="", imports=""):
    return score(Case(topic, path, source, tuple(symbols.split()), tuple(imports.split())), model).score >= THRESHOLD


@pytest.mark.parametrize(
    "case",
    [
        ("LiveKit agent init", "docs.livekit.io", "livekit.py"),
        ("Voice agents quickstart", "docs.livekit.io", "src/LiveKitRoom.tsx"),
        ("LiveKit rooms", None, "livekit.py"),
        ("Delayed exchanges", "rabbitmq.com", "jobs/main.py", "", "pika"),
        ("Luhn algorithm", "en.wikipedia.org", "src/utils.ts", "luhnCheck"),
        ("Choosing an argon2 cost", "owasp.org", "users.py", "hash_password"),
        ("Celery canvas chords", "someblog.net", "app/celery.py", "", "celery"),
    ],
)
def test_a_name_in_common_fires_with_a_model_or_without(either, case):
    assert fires(either, *case)


@pytest.mark.parametrize(
    "case",
    [
        ("Python utilities", "docs.python.org", "lib/utils.py"),
        ("React portals", "react.dev", "src/Footer.tsx", "Footer", "react"),
        ("Sorting in awk", "github.com", "integrations/github.py"),
        ("CSS margin collapsing", "developer.mozilla.org", "trading/margin.py", "margin_call collateral"),
        ("Postgres vacuum tuning", "postgresql.org", "robot/vacuum.py", "start_suction dock"),
        ("Morning playlist", "open.spotify.com", "music/spotify.py"),
    ],
)
def test_generic_words_other_senses_and_leisure_do_not_fire(either, case):
    assert not fires(either, *case)


def test_only_the_model_finds_a_rewording(model):
    case = "weighted moving average smoothing", "en.wikipedia.org", "metrics/util.py", "ewma rolling_mean"
    assert (fires(model, *case), fires(None, *case)) == (True, False)


def test_the_reason_names_the_evidence():
    assert score(Case("Quorum queues", "a.py", "rabbitmq.com", (), ("pika",)), None).reason == (
        "the file imports rabbitmq"
    )


def test_the_model_reads_little_of_a_huge_edit_and_nothing_of_a_nameless_one():
    names = tuple(f"name{number}" * 500 for number in range(1_000))
    texts = edit_texts(Edit("x" * 4_000 + ".py", names, names))
    assert 0 < len(texts) <= 4 and all(len(text) < 5_000 for text in texts)
    assert edit_texts(Edit("src/index.ts", (), ())) == ()


@pytest.mark.parametrize("name", ["research.jsonl", "research-later.jsonl"])
def test_the_labelled_cases_hold_85_recall_at_80_precision(model, name):
    cases = read_rows(HERE / name, Case)
    fired = [case.overlap for case in cases if score(case, model).score >= THRESHOLD]
    assert sum(fired) >= 0.85 * sum(case.overlap for case in cases)
    assert sum(fired) >= 0.80 * len(fired)


def test_fewer_than_one_in_a_hundred_unrelated_pairs_fire(model):
    pairs = shuffled(read_rows(HERE / "research-later.jsonl", Case))
    assert sum(score(pair, model).score >= THRESHOLD for pair in pairs) < len(pairs) / 100
