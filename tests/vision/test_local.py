"""Real OCR on screenshots of real programs. The web pages in them are imitations, and the secrets are made up."""

import random
import socket
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from schemas.domain.screens import Observation
from streams.vision.ocr.boxes import Box
from streams.vision.ocr.browsers import address_in, topic_of
from streams.vision.ocr.status_lines import cursor_line
from streams.vision.ocr.titles import title_file
from streams.vision.ocr.windows import _shapes
from streams.vision.readers import local_reader
from streams.vision.reading import NOTHING, PRIVATE


def shot(name):
    return Image.open(Path(__file__).with_name(f"{name}.jpg"))


@pytest.fixture
def read(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: pytest.fail("The local reader used the network."))
    return local_reader().read


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("editor", Observation("editing", "api/cart.py", "total_price", "typing", unsaved=True)),
        ("vscode", Observation("editing", "InvoiceTable.tsx", unsaved=True)),
        ("emacs-split", Observation("editing", "pyproject.toml", unsaved=True)),
        ("helix", Observation("editing", "native/ring_buffer.cpp", "ring_push")),
        ("nano", Observation("editing", "native/lexer.rs", unsaved=True)),
    ],
)
def test_an_editor_gives_its_open_file_and_no_other(read, name, seen):
    assert read(shot(name)) == (seen, False)


@pytest.mark.parametrize(
    ("name", "domain", "words"),
    [
        ("firefox-floating", "docs.rs", "Module sync"),
        ("firefox-over-editor", "docs.djangoproject.com", "Sending email"),
    ],
)
def test_a_browser_in_front_gives_a_domain_and_a_topic_and_no_path(read, name, domain, words):
    seen = read(shot(name)).observation
    assert (seen.mode, seen.source) == ("research", domain)
    assert words in seen.topic
    assert "/" not in seen.topic


@pytest.mark.parametrize("name", ["mail", "chat", "bank", "passwords", "secret-file"])
def test_a_private_screen_gives_no_text(read, name):
    assert read(shot(name)) == PRIVATE


def test_a_shell_that_lists_files_is_not_an_editor(read):
    assert read(shot("shell")) == NOTHING


def test_a_picture_twice_the_size_reads_the_same(read):
    small = shot("helix")
    assert read(small.resize((2 * small.width, 2 * small.height))).observation.file == "native/ring_buffer.cpp"


@pytest.mark.parametrize("size", [(1, 1), (4000, 70), (64, 64), (640, 360)])
def test_a_picture_of_nothing_is_other(read, size):
    noise = Image.frombytes("L", size, random.Random(1).randbytes(size[0] * size[1]))
    assert [read(noise), read(Image.new("RGB", size))] == [NOTHING, NOTHING]


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("● cart.py - shop - Visual Studio Code", ("cart.py", True)),
        ("shop \u2013 Cart.Java", ("Cart.java", False)),
        ("cart.c + (~/shop/api) - GVIM", ("~/shop/api/cart.c", True)),
        (r"*C:\shop\cart.cs - Notepad++", ("C:/shop/cart.cs", True)),
        ("Makefile — Kate", ("Makefile", False)),
        ("cart.odin - Sublime Text", ("cart.odin", False)),
        ("Node.js streams — Mozilla Firefox", None),
        ("sam@laptop:~/shop$ cat cart.py", None),
    ],
)
def test_a_title_names_a_file(title, found):
    assert title_file(title) == found


@pytest.mark.parametrize(
    ("status", "line"), [("Ln 17, Col 4", 17), ("Top L7 (Python)", 7), ("13,70 All", 13), ("09:41 AM", None)]
)
def test_a_status_line_gives_the_cursor_and_a_clock_does_not(status, line):
    assert cursor_line(status) == line


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("C https//redis.io/docs/", "redis.io/docs/"),
        ("Not secure example.com/a ☆", "example.com/a ☆"),
        ("docs. python.org/3/", "docs.python.org/3/"),
        ("react.dev", "react.dev"),
        ("cart.py", None),
        ("order.total", None),
    ],
)
def test_an_address_is_told_from_code(text, address):
    assert address_in(text) == address


def test_a_tab_that_is_cut_short_is_completed_from_the_address():
    assert topic_of("Streams | Node.js Documenta", "", ["documentation"]) == "Streams | Node.js Documentation"


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_leaving_out_empty_rows_changes_no_shape_nor_their_order(share):
    chance = np.random.default_rng(0)
    marks = ((chance.random((201, 80)) < 0.4) & (chance.random((201, 1)) < share)).astype(np.uint8)
    whole = cv2.connectedComponentsWithStats(marks)[2][1:, :4].tolist()
    assert _shapes(marks) == [Box(left, top, left + width, top + height) for left, top, width, height in whole]
