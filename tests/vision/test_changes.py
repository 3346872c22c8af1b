"""The change gate, on drawn screens: one frame a second."""

import io
import random
from functools import cache

import pytest
from PIL import Image, ImageDraw, ImageFont

from streams.vision.changes import DRIFT_SECONDS, ChangeGate

FONT = ImageFont.load_default(14)
WORDS = "total price item return self order count if for in round = ( ) [ ] discount"


@cache
def screen(name="cart.py", text="cart", typed="", scrolled=0, named_in="title", video=None):
    picture = Image.new("L", (1280, 720), 30)
    draw, chance = ImageDraw.Draw(picture), random.Random(text)
    lines = [" ".join(chance.choices(WORDS.split(), k=chance.randrange(2, 12))) for _ in range(120)]
    lines[10] += typed
    for row, line in enumerate(lines[scrolled : scrolled + 32]):
        draw.text((10, 70 + 19 * row), f"{scrolled + row + 1:3}    {line}", 210, FONT)
    draw.text((560, 4), f"{name} - shop - Editor" if named_in == "title" else "Terminal", 230, FONT)
    draw.text((10, 700), name if named_in == "status" else "main", 230, FONT)
    draw.text((1100, 700), f"Ln 11, Col {len(lines[10])}", 230, FONT)
    if video is not None:
        picture.paste(
            Image.frombytes("L", (16, 12), random.Random(video).randbytes(192)).resize((400, 300)), (800, 200)
        )
    return picture


def read_at(frames):
    gate = ChangeGate()
    return [second for second, frame in enumerate(frames) if gate.wants(frame, second)]


def compressed(picture, quality):
    picture.save(out := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(out)


def test_an_idle_screen_is_read_once_whatever_the_codec_does_to_it():
    assert read_at([compressed(screen(), quality) for quality in (80, 30, 50)] * DRIFT_SECONDS) == [0]


def test_a_new_resolution_is_read_once():
    assert read_at([screen()] + [screen().resize((960, 540))] * 3) == [0, 1]


def test_typing_is_not_read():
    assert read_at([screen(typed=" plus the tax on it"[:length]) for length in range(0, 20, 4)]) == [0]


def test_scrolling_is_not_read():
    assert read_at([screen(scrolled=lines) for lines in (0, 3, 4, 14, 9)]) == [0]


@pytest.mark.parametrize("named_in", ["title", "status"])
@pytest.mark.parametrize(
    "other", [{"text": "order"}, {}, {"scrolled": 3}], ids=["other text", "the same text", "the same text, moved"]
)
def test_another_tab_is_read_at_once_and_so_is_the_way_back(named_in, other):
    first, second = screen(named_in=named_in), screen("order.py", named_in=named_in, **other)
    assert read_at([first, first, second, second, first]) == [0, 2, 4]


def test_quick_switches_are_each_read_and_of_endless_ones_the_last_even_if_typing_follows():
    flicking = [screen(f"{name}.py", name) for name in ("order", "cart") * 8]
    typing = [screen(typed=" plus tax"[:length]) for length in range(2, 9)]
    assert read_at(flicking + typing) == [*range(11), 17]


def test_a_video_is_read_when_it_stops_and_hides_no_switch():
    playing = [screen(video=second) for second in range(10)]
    switched = [screen("order.py", "order", video=second) for second in range(10, 15)]
    assert read_at(playing + switched + switched[-1:] * 5) == [0, 1, 2, 3, 10, 16]


def test_what_was_let_pass_is_read_in_the_end():
    assert read_at([screen()] + [screen(typed=" plus tax")] * 3 * DRIFT_SECONDS) == [0, DRIFT_SECONDS]


def test_a_clock_that_is_set_back_does_not_put_that_off():
    gate = ChangeGate()
    assert gate.wants(screen(), 5000) and gate.wants(screen(typed=" plus tax"), 1000)


def test_a_working_day_needs_a_tenth_of_the_readings_and_misses_no_switch():
    kinds = ["idle"] * 180 + ["typing"] * 90 + ["scrolling"] * 21 + ["switch"] * 9
    random.Random(1).shuffle(kinds)
    frames, tab, letters, top = [screen()], 0, 0, 0
    for kind in kinds:
        tab, letters, top = tab ^ (kind == "switch"), letters + (kind == "typing"), top ^ 3 * (kind == "scrolling")
        name = ("cart.py", "order.py")[tab]
        frames.append(screen(name, name, " tax" * (letters % 4), top))
    read = read_at(frames[1:])
    assert {second for second, kind in enumerate(kinds) if kind == "switch"} <= set(read)
    assert len(read) <= len(kinds) / 10
