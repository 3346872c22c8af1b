"""`podmate eval frames`."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from podmate.tools.evaluation.frames import evaluate
from schemas.errors import PodmateError
from tests.support.commands import json_lines, podmate

HERE = Path(__file__).parent
UNREAD = {"mode": "other", "file": None, "source": None, "topic": None, "sensitive": False}


def label(folder, *rows):
    (folder / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_json_needs_no_labels_and_a_bad_image_costs_only_its_own_row(tmp_path):
    shutil.copy(HERE / "editor.jpg", tmp_path / "a.JPG")
    (tmp_path / "b.jpg").write_text("not a picture")
    Image.open(HERE / "mail.jpg").save(tmp_path / "c.png")
    done = podmate("eval", "frames", tmp_path, "--json", code=2)
    assert json_lines(done.stdout) == [
        UNREAD | {"image": "a.JPG", "mode": "editing", "file": "cart.py"},
        UNREAD | {"image": "c.png", "sensitive": True},
    ]
    assert "b.jpg. The frame is not a JPEG or PNG" in done.stderr


def test_the_score_names_each_miss_and_each_image_that_is_absent(tmp_path, capsys):
    for name in ("a.png", "b.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    editing = {"image": "b.png", "mode": "editing", "file": "cart.py"}
    label(tmp_path, {"image": "a.png", "mode": "other"}, editing, {"image": "gone.png", "mode": "other"})
    evaluate(tmp_path, as_json=False)
    out, err = capsys.readouterr()
    lines = {" ".join(line.split()) for line in out.splitlines()}
    assert {"b.png: wrong file, read as other", "mode 1 of 2 50%", "file 0 of 1 0%"} <= lines
    assert "gone.png" in err


def test_what_is_missing_is_named(tmp_path):
    with pytest.raises(PodmateError, match="no JPEG or PNG files"):
        evaluate(tmp_path, as_json=True)
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    with pytest.raises(PodmateError, match=r"labels\.jsonl to score against"):
        evaluate(tmp_path, as_json=False)
    label(tmp_path, {"image": "a.png", "mode": "reading"})
    with pytest.raises(PodmateError, match="line 1"):
        evaluate(tmp_path, as_json=False)
