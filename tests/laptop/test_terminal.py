"""What reaches a terminal."""

import json

import pytest

from podmate.cli import main
from podmate.terminal import print_json, print_table

DRIVING = "\x1b\x7f\x85\x9b\u061c\u200e\u200f\u2028\u202e\u2066"


@pytest.mark.parametrize("odd", DRIVING, ids=ascii)
def test_json_holds_no_raw_control_character_and_keeps_its_value(capfd, odd):
    value = {f"key{odd}": f"a\\{odd}b"}
    print_json(value)
    line = capfd.readouterr().out.removesuffix("\n")
    assert line.isprintable() and json.loads(line) == value


def test_json_leaves_other_text_as_it_is(capfd):
    print_json("café 🤝")
    assert capfd.readouterr().out == '"café 🤝"\n'


def test_one_long_cell_widens_no_other_row(capsys):
    print_table([("a.py", "line 1"), ("x" * 4000, "line 2"), ("longer.py", "line 3")])
    assert capsys.readouterr().out.splitlines() == ["a.py       line 1", "x" * 4000 + "  line 2", "longer.py  line 3"]


def test_a_usage_error_does_not_repeat_a_control_character(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["podmate", "status", DRIVING])
    with pytest.raises(SystemExit, match="2"):
        main.main()
    said = capsys.readouterr().err
    assert "\\u202e" in said and said.replace("\n", "").isprintable()
