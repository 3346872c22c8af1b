"""What spares a git process or a parse gives the answer that it would have."""

import random

import pytest

from connectors.git.diff import hunks
from connectors.git.plumbing import reflogs, scratch_diff
from connectors.git.plumbing.command import Git
from connectors.git.plumbing.repository import locate
from connectors.git.sized_cache import Recent
from connectors.git.syntax import symbols
from connectors.git.work.reader import Reader
from connectors.git.work.worktrees import Checkouts
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import Named
from tests.support.repos import KEYED, numbered


def test_worktrees_read_together_are_as_each_read_alone(origin):
    alice, _ = origin.pair()
    alice.line(1, "one").commit().write("new.txt", numbered(9, "new")).commit()
    stacked = alice.worktree("stacked").move("new.txt", "moved.txt").commit().line(9, "uncommitted")
    origin.seed.line(30, "landed"), origin.land(), alice.git("fetch")
    alice.worktree("fresh", start="origin/main").line(1, "other").commit().commit("empty")
    alice.worktree("merged").git("merge", "-q", "--no-edit", "origin/main")
    alice.worktree("untouched", start="origin/main")
    alice.worktree("detached", start="stacked").line(2, "two").commit().git("switch", "-q", "--detach")
    siblings = Checkouts.around(stacked.root)
    together = [Reader(siblings.locate(root), KEYED, common=siblings.common) for root in siblings.roots]
    for reader in together:
        assert reader.work() == Reader(locate(reader.location.root), KEYED).work()
    chains = siblings.common.refs.chains
    chained = {one.branch for one in together if chains.between(one.listing.head, one.base)}
    assert chained >= {"alice", "stacked", "fresh"} and "merged" not in chained


def test_each_further_worktree_costs_check_few_processes(origin, monkeypatch, pytestconfig):
    alice, _ = origin.pair()
    started, counts, run, start = [], [], Git.run, Git.start
    monkeypatch.setattr(Git, "run", lambda git, *words, **more: started.append(words) or run(git, *words, **more))
    monkeypatch.setattr(Git, "start", lambda git, *words: started.append(words) or start(git, *words))
    for number in range(3):
        alice.worktree(f"tree{number}").line(1, f"first {number}").commit().line(9, "second")
        started.clear()
        checked = check(Named(Checkouts.around(alice.root)))
        counts.append(len(started))
    assert [collision.cause for collision in checked.collisions] == ["same_lines"] * 3
    # Only git can read HEAD and the reflog out of reftable.
    assert counts[2] - counts[1] == (5 if pytestconfig.getoption("git") == "reftable" else 3)


def test_reflogs_read_from_files_are_those_that_git_lists(origin, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "files")
    alice, _ = origin.pair()
    tree = alice.worktree("topic/ü").line(1, "one").commit("a > b 1 +0000\tc")
    tree.git("commit", "--amend", "-m", "again", env={"GIT_COMMITTER_DATE": "1700000000 -0700"})
    tree.git("update-ref", "HEAD", "HEAD~"), tree.git("branch", "-m", "renamed")
    git, location = Git(tree.root), locate(tree.root)
    listed = reflogs.own_steps(git, "renamed")
    monkeypatch.setattr(Git, "run", None)
    assert len(listed) > 6 and sorted(reflogs.own_steps(git, "renamed", location)) == sorted(listed)


def python_source(chance):
    def function(name, indent=""):
        lines = [*["@decorated"] * chance.randrange(2), f"def {name}(value):", *["    value += 1"] * 4, ""]
        return "".join(f"{indent}{line}".rstrip() + "\n" for line in lines)

    kinds = [
        lambda n: function(f"f{n}"),
        lambda n: f"class C{n}:\n" + "".join(function(f"m{m}", "    ") for m in range(chance.choice([2, 60]))),
        lambda n: 'TEXT = """\n\n' + "".join(function(f"quoted{m}") for m in range(9)) + '"""\n\n',
    ]
    return "".join(chance.choices(kinds, [8, 1, 1])[0](number) for number in range(40)).encode()


@pytest.mark.parametrize("seed", range(24))
def test_parsing_part_of_a_file_names_what_parsing_all_of_it_does(seed, monkeypatch):
    chance = random.Random(seed)
    old = python_source(chance)
    lines = old.split(b"\n")
    starts = [number for number, line in enumerate(lines) if b"def " in line or b"@" in line]
    for at in sorted(chance.sample(starts[: chance.choice([20, 1000])], 2), reverse=True):
        indent = lines[at][: -len(lines[at].lstrip())]
        # `f39` is often defined further down already.
        name = chance.choice([b"fresh", b"f39"])
        lines[at : at + 1] = chance.choice(
            [[lines[at] + b"  # why"], [b"%sdef %s(): pass" % (indent, name), lines[at]]]
        )
    new = b"\n".join(lines)
    (edits,) = scratch_diff.edits([(old, new)])
    partly = hunks.make_hunks("a.py", old, new, edits, KEYED, False)
    monkeypatch.setattr(hunks, "heads", lambda path, old, new, edits: (old, new))
    monkeypatch.setattr(hunks, "definitions", lambda path, old, edits=None: symbols.definitions(path, old))
    monkeypatch.setattr(hunks, "edited_definitions", lambda path, old, new, edits: symbols.definitions(path, new))
    assert partly == hunks.make_hunks("a.py", old, new, edits, KEYED, False)


def test_the_least_recently_used_make_room():
    recent = Recent(10)
    recent.add("a", 1, 4), recent.add("b", 2, 4), recent.get("a"), recent.add("c", 3, 4)
    assert [recent.get(key) for key in "abc"] == [1, None, 3]
    recent.add("d", 4, 11)
    assert [recent.get(key) for key in "acd"] == [None, None, 4]
