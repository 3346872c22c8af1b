"""A new kind of collision is one file, and one line in the table. This adds one to a copy of the source."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINE = '    "twins": Traits("git", {"same_stem": "Two files differ only in their ending."}),\n'
DETECTOR = """
from schemas.domain.collisions import Card, Collision
from streams.rules.detectors.interface import Detector, key_with


def stem(path):
    return path.rpartition(".")[0]


def stems(work):
    return frozenset(stem(file.path) for file in work.changes.files)


def between(first, second, evidence):
    return [
        Collision("twins", "shop", "shop", a.path, "warn", "same_stem", False, (first.side(a, ()), second.side(b, ())))
        for a in first.work.changes.files
        for b in second.work.changes.files
        if a.path != b.path and stem(a.path) == stem(b.path)
    ]


def card(collision):
    return Card(f"Two files are called {stem(collision.path)}.", "", "Keep one.", "ping_teammate")


DETECTOR = Detector(card, lambda one: key_with(one, stem(one.path)), between, claims=stems, contests=stems)
"""
STORY = """
import json
from projections.folds import fold
from schemas import signals
from schemas.codec import decode
from schemas.events import Record
from tests.support.given import Given, edit

given = Given("alice", "bob")
others = [edit(1, "x", f"other{number}.py") for number in range(60)]
given.reports("alice", edit(1, "a", "cart.js"), *others)
given.reports("bob", edit(1, "b", "elsewhere.py"))
steps = [given.reports("bob", edit(1, "b", "cart.ts"), edit(1, "b", "elsewhere.py"))]
steps.append(given.reports("alice", edit(2, "more", "cart.js"), *others))
steps.append(given.when(signals.Answered("bob", given.cards[0].id, "dismissed")))
steps.append(given.reports("alice", *others))
steps.append(given.later(60))
documents = {}
for offset, value in enumerate(given.log):
    fold.apply(documents, offset, decode(value, Record))
stored = [(one["kind"], one["status"]) for (name, _), one in documents.items() if name == "collisions"]
print(json.dumps({"steps": steps, "cards": [card.message for card in given.cards], "stored": stored}))
"""


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for folder in ("schemas", "streams", "projections", "tests/support"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "tests/__init__.py").touch()
    table = copy / "schemas/domain/kinds.py"
    table.write_text(table.read_text().replace("\nKINDS = {\n", "\nKINDS = {\n" + LINE))
    (copy / "streams/rules/detectors/twins.py").write_text(DETECTOR)
    done = subprocess.run([sys.executable, "-c", STORY], cwd=copy, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_raises_one_card_in_its_own_words(told):
    assert told["cards"] == ["Two files are called cart."]
    assert told["steps"][0] == ["work_changed", "episode_opened", "intervention_raised"]


def test_it_is_answered_cleared_and_stored_like_any_other(told):
    assert told["steps"][2:] == [
        ["outcome_recorded", "quiet_learned", "update_sent"],
        ["work_changed", "collision_cleared", "side_moved"],
        ["card_ended", "intervention_ended", "episode_closed"],
    ]
    assert told["stored"] == [["twins", "resolved"]]
