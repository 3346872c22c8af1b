"""The server reads screens in a process of its own."""

import os

import psutil
import pytest
from PIL import Image

from schemas.errors import PodmateError
from streams.vision.ocr.apart import NICENESS, ReaderApart
from streams.vision.reading import NOTHING

TINY = Image.new("RGB", (8, 8))


def test_it_gives_way_names_a_failure_and_comes_back_after_it_has_ended():
    reader = ReaderApart(idle_seconds=2)
    assert reader.read(TINY) == NOTHING
    with pytest.raises(PodmateError, match=r"^AttributeError$"):
        reader.read("what was on the screen")
    first = reader.process
    assert psutil.Process(first.pid).nice() == min(os.nice(0) + NICENESS, 19)
    assert first.wait(30) == 0
    assert reader.read(TINY) == NOTHING and reader.process is not first
    with reader.process:
        reader.process.stdin.close()
    assert reader.process.returncode == 0
