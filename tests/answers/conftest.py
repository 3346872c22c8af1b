import gc
import os

import pytest

from podmate.cli.main import podmate
from podmate.laptop.answers.kept import kept_answer, printed
from podmate.laptop.answers.question import question_for
from tests.answers.scene import Scene


@pytest.fixture
def scene(origin, tmp_path, monkeypatch):
    if os.name != "posix":
        pytest.skip("Answers are not kept on Windows.")
    return Scene(origin, tmp_path, monkeypatch)


@pytest.fixture
def ask(capfdbinary, monkeypatch):
    """Each way of answering gives the exit code and both streams. `kept` gives None if it has no answer."""
    monkeypatch.setattr(gc, "freeze", lambda: None)

    class Ask:
        def full(self, *flags):
            return podmate.main(["check", *flags], standalone_mode=False), *capfdbinary.readouterr()

        def kept(self, *flags, through=kept_answer):
            if answer := through(question_for("--local" in flags, "--json" in flags)):
                assert printed(answer)
                return answer[0], *capfdbinary.readouterr()
            return None

    return Ask()
