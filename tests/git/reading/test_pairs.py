"""The keys of a pairs file."""

import json

import pytest

from podmate.tools.backtest.pairs import Pair, read_pairs
from schemas.errors import PodmateError

ROW = {"left": "oak", "right": "elm"}


def read(*rows):
    return read_pairs("\n".join(map(json.dumps, rows)).encode(), "pairs.jsonl")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "base") for typed in ("Base", "BASE", "base ", "bsae", "bases", "bse", "bade")),
        *((typed, "left_base") for typed in ("leftBase", "left-base", "Left Base", "base_left", "left_bas")),
        *((typed, "conflicts") for typed in ("Conflicts", "conflict", "conflcit", "conflicted")),
        ("rigth_base", "right_base"),
        ("leftVsMain", "left_vs_main"),
        ("undecidded", "undecided"),
    ],
)
def test_a_key_that_is_nearly_a_known_one_is_refused(typed, meant):
    with pytest.raises(PodmateError, match=f"Line 2 of pairs.jsonl has the key `{typed}`: did you mean `{meant}`"):
        read(ROW, ROW | {typed: "x"})


def test_a_misspelt_key_is_named_in_an_array_and_where_it_is_required():
    with pytest.raises(PodmateError, match=r"Pair 2 of it has the key `Left`: did you mean `left`"):
        read_pairs(json.dumps([ROW, {"Left": "oak", "right": "elm"}]).encode(), "it")


def test_two_spellings_of_one_key_are_refused():
    with pytest.raises(PodmateError, match="`Base`"):
        read(ROW | {"base": "one", "Base": "two"})


def test_other_keys_are_passed_over(capsys):
    extra = ("merge", "sample", "skew", "both_changed", "naive_conflicts", "date", "left_date", "right_name", "case")
    row = ROW | {"base": "main", "conflicts": []} | dict.fromkeys(extra, "x")
    assert read(row) == [Pair("oak", "elm", "main", conflicts=frozenset())]
    assert read(ROW | {"left_date": "x", "right_name": "x", "note": "x"}) == [Pair("oak", "elm")]
    assert capsys.readouterr().err == ""


def test_a_key_that_may_stand_for_a_missing_one_is_pointed_out_once(capsys):
    assert read(*[ROW | {"merge_base": "x"}] * 2) == [Pair("oak", "elm")] * 2
    assert capsys.readouterr().err == "pairs.jsonl: the key `merge_base` is ignored. Rename it if it means `base`.\n"
