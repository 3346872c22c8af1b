"""What could be called, typed or requested in a release still can. See `interface.py`."""

import gzip
import inspect
import json
from pathlib import Path

import pytest

from tests.released.interface import FILE, interface


def signature(call):
    return inspect.signature(eval(f"lambda {call.removeprefix('async')[1:-1].replace('=', '=0')}: 0"))


def accepts(new, old):
    """Tries the shortest and the longest old call, by position and by name. Each value is its parameter's name."""
    if new == old or not old:
        return True
    if not new or new.startswith("async") != old.startswith("async"):
        return False
    today, released = signature(new), signature(old).parameters.values()
    open_ended = {it.kind for it in released} & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
    if not open_ended <= {it.kind for it in today.parameters.values()}:
        return False
    every = [it for it in released if it.kind not in open_ended]
    for given in (every, [it for it in every if it.default is it.empty]):
        for last_by_position in (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD):
            by_position = [it.name for it in given if it.kind <= last_by_position]
            try:
                bound = today.bind(*by_position, **{it.name: it.name for it in given if it.name not in by_position})
            except TypeError:
                return False
            if any(isinstance(value, str) and value != name for name, value in bound.arguments.items()):
                return False
    return True


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob(f"*/{FILE}")), ids=lambda file: file.parent.name)
def test_every_released_name_is_there_and_takes_the_released_calls(file, tmp_path, monkeypatch):
    # Looking up a server command reads the working folder's `.env`.
    monkeypatch.chdir(tmp_path)
    today = interface()
    released = json.loads(gzip.decompress(file.read_bytes()))
    gone = [f"{name} is gone" for name in released if name not in today]
    changed = [
        f"{name}{old} is now {today[name]}" for name, old in released.items() if not accepts(today.get(name, old), old)
    ]
    assert not gone + changed, "\n".join(gone + changed)


@pytest.mark.parametrize(
    ("new", "old", "accepted"),
    [
        ("(a, b=, c=, *, d=)", "(a, b=)", True),
        ("(a=, b=)", "(a, *, b)", True),
        ("(a, *rest, **more)", "(a, b)", True),
        ("(a, b)", "(a)", False),
        ("(a, *, b)", "(a)", False),
        ("(a, b)", "(a, b=)", False),
        ("(a)", "(a, b=)", False),
        ("(b, a)", "(a, b)", False),
        ("(a, c=, b=)", "(a, b=)", False),
        ("(a, *, b)", "(a, b)", False),
        ("(a, /)", "(a)", False),
        ("(a)", "(a, *rest)", False),
        ("async(a)", "(a)", False),
        ("", "(a)", False),
    ],
)
def test_a_call_may_only_gain_optional_parameters(new, old, accepted):
    assert accepts(new, old) is accepted
