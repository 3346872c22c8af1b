"""Each prediction is compared with git's own merge of the same two worktrees."""

import os
import random

import pytest

from podmate.tools.backtest.scoring import unmerged_paths
from streams.rules.detectors.interface import Evidence
from streams.rules.detectors.table import between
from streams.rules.prediction.workspace import Workspace
from tests.support.repos import Origin, agreed, collisions, merged_by_git, numbered

FILES = {
    "app.txt": numbered(),
    "lib/one.txt": numbered(20, "one"),
    "lib/deep/two.txt": numbered(20, "two"),
    "logo.png": b"\x89PNG\0base",
    "empty": "",
    "list.txt": numbered(),
    "data.csv": numbered(),
    ".gitattributes": "list.txt merge=union\n*.csv -merge\n",
}


def link(repo, path, target):
    (repo.root / path).unlink(missing_ok=True)
    os.symlink(target, repo.root / path)


def same(act):
    return act, act


CASES = {
    "same line": (lambda r: r.line(5, "a"), lambda r: r.line(5, "b"), {"app.txt": "same_lines"}),
    "adjacent lines": (lambda r: r.line(5, "a"), lambda r: r.line(6, "b"), {"app.txt": "same_lines"}),
    "one line apart": (lambda r: r.line(5, "a"), lambda r: r.line(7, "b"), {"app.txt": "same_file"}),
    "identical edit": (lambda r: r.line(5, "a"), lambda r: r.line(5, "a").line(20, "b"), {"app.txt": "same_file"}),
    "both append": (lambda r: r.line(40, "line 40\na"), lambda r: r.line(40, "line 40\nb"), {"app.txt": "same_lines"}),
    "no final newline": (
        lambda r: r.replace("app.txt", "line 40\n", "line 40"),
        lambda r: r.line(40, "line 40\nb"),
        {"app.txt": "same_lines"},
    ),
    "emptied": (lambda r: r.write("app.txt", ""), lambda r: r.line(9, "b"), {"app.txt": "same_lines"}),
    "filled": (lambda r: r.write("empty", "a\n"), lambda r: r.write("empty", "b\n"), {"empty": "same_lines"}),
    "same name elsewhere": (lambda r: r.line(5, "a"), lambda r: r.write("lib/app.txt", "b"), {}),
    "rename and edit": (lambda r: r.move("app.txt", "new.txt"), lambda r: r.line(5, "b"), {"new.txt": "same_file"}),
    "rename and clash": (
        lambda r: r.line(5, "a").move("app.txt", "new.txt"),
        lambda r: r.line(5, "b"),
        {"new.txt": "same_lines"},
    ),
    "same rename": (*same(lambda r: r.move("app.txt", "new.txt")), {"new.txt": "same_file"}),
    "two renames": (lambda r: r.move("app.txt", "a"), lambda r: r.move("app.txt", "b"), {"app.txt": "rename_rename"}),
    "rename and delete": (lambda r: r.move("app.txt", "a"), lambda r: r.remove("app.txt"), {"a": "rename_delete"}),
    "rename onto an add": (lambda r: r.move("app.txt", "a"), lambda r: r.write("a", "b\n"), {"a": "both_added"}),
    "modify and delete": (lambda r: r.line(5, "a"), lambda r: r.remove("app.txt"), {"app.txt": "modify_delete"}),
    "both delete": (*same(lambda r: r.remove("app.txt")), {"app.txt": "same_file"}),
    "both add": (lambda r: r.write("new", "a\n"), lambda r: r.write("new", "b\n"), {"new": "both_added"}),
    "both add the same": (*same(lambda r: r.write("new", "a\n")), {"new": "same_file"}),
    "one adds it empty": (lambda r: r.write("new", ""), lambda r: r.write("new", "b\n"), {"new": "same_file"}),
    "binary": (lambda r: r.write("logo.png", b"\0a"), lambda r: r.write("logo.png", b"\0b"), {"logo.png": "binary"}),
    "same binary": (*same(lambda r: r.write("logo.png", b"\0a")), {"logo.png": "same_file"}),
    "moved binary": (lambda r: r.move("logo.png", "l"), lambda r: r.write("logo.png", b"\0b"), {"l": "same_file"}),
    "unmergeable by attribute": (
        lambda r: r.line(1, "a", "data.csv"),
        lambda r: r.line(30, "b", "data.csv"),
        {"data.csv": "binary"},
    ),
    "union": (lambda r: r.line(5, "a", "list.txt"), lambda r: r.line(5, "b", "list.txt"), {"list.txt": "same_file"}),
    "mode and edit": (lambda r: (r.root / "app.txt").chmod(0o755), lambda r: r.line(5, "b"), {"app.txt": "same_file"}),
    "file becomes link": (lambda r: link(r, "app.txt", "empty"), lambda r: r.line(5, "b"), {"app.txt": "file_type"}),
    "two links": (lambda r: link(r, "to", "a"), lambda r: link(r, "to", "b"), {"to": "both_added"}),
    "file and directory": (lambda r: r.write("x", "a"), lambda r: r.write("x/y/z", "b"), {"x": "file_directory"}),
    "add to a moved directory": (
        lambda r: r.move("lib", "src"),
        lambda r: r.write("lib/new.txt", "b"),
        {"src/new.txt": "directory_rename"},
    ),
    "add deep in a moved directory": (
        lambda r: r.move("lib", "src"),
        lambda r: r.write("lib/deep/new.txt", "b"),
        {"src/deep/new.txt": "directory_rename"},
    ),
    "rename into a moved directory": (
        lambda r: r.move("lib", "src"),
        lambda r: r.move("app.txt", "lib/app.txt"),
        {"src/app.txt": "directory_rename"},
    ),
    "edit what is renamed into a moved directory": (
        lambda r: r.move("lib", "src").line(5, "a"),
        lambda r: r.line(5, "b").move("app.txt", "lib/app.txt"),
        {"src/app.txt": "directory_rename"},
    ),
    "rename within a moved directory": (
        lambda r: r.move("lib", "src"),
        lambda r: r.move("lib/one.txt", "lib/uno.txt"),
        {"lib/one.txt": "rename_rename", "src/uno.txt": "directory_rename"},
    ),
    "add only a directory to a moved directory": (
        lambda r: r.move("lib", "src"),
        lambda r: r.write("lib/new/new.txt", "b"),
        {},
    ),
    "edit in a moved directory": (
        lambda r: r.move("lib", "src"),
        lambda r: r.replace("lib/one.txt", "one 3", "b"),
        {"src/one.txt": "same_file"},
    ),
    "add to a half-moved directory": (
        lambda r: r.move("lib/one.txt", "src/one.txt"),
        lambda r: r.write("lib/new.txt", "b"),
        {},
    ),
}


def predicted(left, right):
    """From the whole reports, as the live pipeline has them."""
    found = between(*(Workspace(repo.root.name, repo.root.name, repo.work()) for repo in (left, right)), Evidence())
    return {path for collision in found for path in unmerged_paths(collision)}


@pytest.mark.parametrize("committed", [False, True], ids=["uncommitted", "committed"])
@pytest.mark.parametrize("case", CASES)
def test_the_prediction_is_what_git_does(origin, case, committed):
    alice, bob = origin.pair(FILES)
    hers, his, expected = CASES[case]
    hers(alice), his(bob)
    if committed:
        alice.commit("hers"), bob.commit("his")
    assert agreed(alice, bob) == agreed(bob, alice) == expected
    assert predicted(alice, bob) == merged_by_git(alice, bob)


def test_a_submodule_moved_two_ways_conflicts(origin, tmp_path):
    (tmp_path / "sub").mkdir()
    library = Origin(tmp_path / "sub").found()
    origin.found().seed.git("submodule", "add", library.url, "vendor")
    origin.land()
    alice, bob = (origin.clone(name, "--recurse-submodules") for name in ("alice", "bob"))
    inner = [type(repo)(repo.root / "vendor") for repo in (alice, bob)]
    inner[0].line(1, "a"), inner[1].line(1, "b")
    assert agreed(alice, bob) == {}
    inner[0].commit(), inner[1].commit()
    assert agreed(alice, bob) == {"vendor": "submodule"}
    assert merged_by_git(alice, bob) == {"vendor"}


@pytest.mark.parametrize("path", ["package-lock.json", "sub/Cargo.lock", "CHANGELOG.md", "AUTHORS", "api_pb2.py"])
def test_routine_files_conflict_quietly(origin, path):
    alice, bob = origin.pair({path: numbered()})
    alice.line(5, "a", path), bob.line(5, "b", path)
    assert [(found.severity, found.conflict) for found in collisions(alice, bob)] == [("info", True)]


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({"history.py": numbered()}, "critical"),
        ({"a.go": "// Code generated by stringer. DO NOT EDIT.\n" + numbered()}, "info"),
        ({"a.txt": numbered(), ".gitattributes": "a.txt linguist-generated\n"}, "info"),
    ],
)
def test_generated_files_are_known_by_their_marks(origin, files, severity):
    alice, bob = origin.pair(files)
    path = next(iter(files))
    alice.line(5, "a", path), bob.line(5, "b", path)
    assert [found.severity for found in collisions(alice, bob)] == [severity]


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_are_predicted_as_git_merges_them(origin, seed):
    chance = random.Random(seed)

    def text():
        return [
            chance.choice(["\n", "}\n", f"word {chance.random()}\n", f"word {chance.random()}\n"]) for _ in range(30)
        ]

    files = {f"file{number}": text() for number in range(60)}
    alice, bob = origin.pair({path: "".join(lines) for path, lines in files.items()})
    for repo in (alice, bob):
        for path, original in files.items():
            lines = list(original)
            for _ in range(chance.randint(1, 2)):
                start = chance.randrange(len(lines))
                lines[start : start + chance.randint(0, 3)] = text()[: chance.randint(0, 3)]
            repo.write(path, "".join(lines))
    real = merged_by_git(alice, bob)
    assert 0 < len(real) < len(files)
    assert predicted(alice, bob) == real
