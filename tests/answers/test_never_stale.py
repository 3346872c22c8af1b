"""A kept answer is the one that a full check would give at that moment, or there is none."""

import os
import random
import shutil
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from connectors.files import stamps
from connectors.git.plumbing import command as plumbing
from connectors.nearby.store import Nearby
from podmate.cli.member import check as command
from podmate.laptop.answers import keeping, kept
from podmate.laptop.comparing import check as checking
from schemas.codec import plain
from schemas.domain.verdicts import Judged
from tests.answers.scene import CHANGES, HARMLESS, a_save, a_save_that_keeps_the_size_and_the_time
from tests.support.repos import numbered
from tests.support.seeds import seeds

DAY = 86_400


@pytest.mark.parametrize("seed", seeds(1, 9))
def test_whatever_happens_just_before_a_check_shows_in_its_answer(scene, ask, seed):
    chance = random.Random(seed)
    flags = [(), ("--json",), ("--local",)][seed % 3]
    acts = [*CHANGES, *HARMLESS]
    answers = [ask.full(*flags)]
    for act in chance.sample(acts, len(acts)):
        assert ask.kept(*flags) == answers[-1], f"nothing was kept before {act.__name__}"
        scene.tree = chance.choice([scene.me, scene.other])
        act(scene)
        at_once = ask.kept(*flags)
        # An ignored folder that changes just as a check begins leaves its answer in doubt.
        time.sleep(stamps.TICK_NS / 1e9)
        answers.append(ask.full(*flags))
        assert at_once == (answers[-1] if act in HARMLESS else None), act.__name__
    assert len({*answers}) > 5


def test_a_save_during_a_check_voids_its_answer(scene, ask, monkeypatch):
    merge = checking.merge_for_real
    monkeypatch.setattr(checking, "merge_for_real", lambda *given: (merge(*given), a_save(scene))[0])
    ask.full()
    assert ask.kept() is None


def test_a_stamp_waits_for_the_end_of_the_tick(scene):
    """A second save of the same size would otherwise get the same stamp, wherever the clock ticks slowly."""
    a_save_that_keeps_the_size_and_the_time(scene)
    stamps.Stamps(10).entry(os.fsencode(file := scene.me.root / "app.txt"))
    assert time.time_ns() - file.stat().st_ctime_ns >= stamps.TICK_NS


def test_a_fresh_file_has_no_stamp_where_times_are_whole_seconds(scene, monkeypatch):
    monkeypatch.setattr(stamps, "_stamp", lambda status: (int(status.st_ctime) * 10**9, 0, status.st_size, 0))
    a_save(scene)
    with pytest.raises(stamps.CannotStamp):
        stamps.Stamps(10).entry(os.fsencode(scene.me.root / "app.txt"))


@pytest.mark.parametrize(
    ("age", "left"),
    [
        (185, 55),
        (2 * 3_600 - 100, 100),
        *(pytest.param(*case, marks=pytest.mark.long) for case in ((5, 55), (3 * DAY - 500, 500), (3 * DAY, 3_600))),
    ],
)
def test_an_answer_ends_when_an_age_in_it_would_read_otherwise(scene, ask, monkeypatch, age, left):
    pushed = time.time()
    scene.push(age)
    answer = ask.full("--json")
    assert at(monkeypatch, ask, pushed + left - 2, "--json") == answer
    assert at(monkeypatch, ask, time.time() + left, "--json") is None
    assert at(monkeypatch, ask, pushed - 1, "--json") is None


def test_an_answer_ends_when_work_goes_dormant(scene, ask, monkeypatch):
    """The time of a worktree's work is known to the hour."""
    hour = time.time() // 3_600 * 3_600 + 3_600
    for name in ("app.txt", "loose/deep/new.txt"):
        os.utime(scene.other.root / name, (hour - 14 * DAY,) * 2)
    ask.full("--json")
    assert ask.kept("--json") or time.time() >= hour
    assert at(monkeypatch, ask, hour, "--json") is None


def test_an_answer_ends_when_the_last_fetch_is_an_hour_old(scene, ask, monkeypatch):
    """That time is known to ten minutes."""
    cloned = time.time() // 600 * 600
    assert ask.full() == at(monkeypatch, ask, cloned + 2_999)
    assert at(monkeypatch, ask, cloned + 3_600) is None


def at(monkeypatch, ask, moment, *flags):
    with monkeypatch.context() as patch:
        patch.setattr(kept, "time", SimpleNamespace(time=lambda: moment))
        return ask.kept(*flags)


def test_a_verdict_on_the_same_change_voids_the_answer_and_other_news_in_the_store_does_not(scene, ask):
    for tree in (scene.me, scene.other):
        tree.write("src/b.txt", numbered() + numbered(30, "retry_the_upload_after"))
    with closing(Nearby(str(scene.memory))) as nearby:
        assert b'"duplicate":true' in (answer := ask.full("--json"))[1]
        nearby.local_at = time.time()
        assert ask.kept("--json") == answer
        lines = (str(scene.me.root), "mine"), (str(scene.other.root), "other")
        nearby.own_judged = plain([Judged(lines, "distinct")])
        assert ask.kept("--json") is None
        assert b'"duplicate":true' not in ask.full("--json")[1]


def test_a_commit_in_a_submodule_voids_the_answer(scene, ask):
    scene.me.git("submodule", "add", "-q", scene.origin.url, "inner")
    assert ask.full() == ask.kept()
    scene.me.git("-C", "inner", "commit", "-q", "--allow-empty", "-m", "moved")
    assert ask.kept() is None


def test_attributes_in_a_folder_that_this_worktree_ignores_void_the_answer(scene, ask):
    for tree in (scene.other, scene.me.worktree("third")):
        tree.write("cache/deep/work.txt", scene.word()).git("add", "-f", "cache/deep/work.txt")
    time.sleep(stamps.TICK_NS / 1e9)
    assert ask.full() == ask.kept()
    scene.me.write("cache/.gitattributes", "* -merge\n")
    assert ask.kept() is None


@pytest.mark.parametrize("has_folder", [True, False])
def test_new_settings_of_the_system_void_the_answer_wherever_git_keeps_them(scene, ask, monkeypatch, has_folder):
    """A wrapper plays a git that was built for another place."""
    system = scene.user.root / "opt" / "settings"
    system.parent.mkdir()
    has_folder and system.mkdir()
    script = f'#!/bin/sh\nGIT_CONFIG_SYSTEM="{system}/gitconfig" exec "{shutil.which("git")}" "$@"\n'
    (wrapper := scene.user.write("bin/git", script).root / "bin/git").chmod(0o755)
    monkeypatch.setattr(plumbing, "_program", lambda: str(wrapper))
    assert ask.full() == ask.kept()
    scene.user.write("opt/settings/gitconfig", "[merge]\nrenames = false\n")
    assert ask.kept() is None


def test_an_upgrade_voids_the_answer_and_the_old_code_keeps_no_other(scene, ask, monkeypatch):
    module = scene.user.write("module.py", "").root / "module.py"
    loaded = keeping.loaded_code()
    assert checking.__file__ in loaded and os.path.samefile(keeping._COMMAND, command.__file__)
    monkeypatch.setattr(keeping, "loaded_code", lambda: [*loaded, str(module)])
    monkeypatch.setattr(keeping, "LOADED_NS", time.time_ns() + stamps.TICK_NS)
    assert ask.full() == ask.kept()
    module.write_text("new")
    assert ask.kept() is None
    ask.full()
    assert ask.kept() is None


def test_what_could_not_be_compared_is_not_kept(scene, ask):
    scene.other.write(".podmate.toml", "not toml")
    assert (ask.full()[0], ask.kept()) == (2, None)


def test_a_repository_with_too_many_files_is_checked_in_full(scene, ask, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_FILES", 20)
    assert (ask.full()[0], ask.kept()) == (1, None)
