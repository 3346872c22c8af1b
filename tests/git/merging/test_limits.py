"""Past what a report can hold, `check` still gets git's answer, and nothing that was not compared passes for clear."""

import pytest

from connectors.git.plumbing import contents
from connectors.git.work import candidates
from connectors.git.work.worktrees import Checkouts
from podmate.laptop.comparing.check import check
from podmate.laptop.comparing.naming import Named
from schemas.fields import MAX_FILES, MAX_HUNKS
from tests.support.commands import podmate
from tests.support.repos import causes, collisions, foreseen, numbered


def conflicts(*repos, kind="file"):
    return {one.path: one.cause for one in collisions(*repos, kind=kind) if one.conflict or one.cause == "unknown"}


def test_the_last_of_more_files_than_a_report_holds_is_compared(origin):
    files = {f"f{number:04}": numbered(5) for number in range(MAX_FILES + 10)}
    oak, elm = origin.found(files).seed.worktree("oak"), origin.seed.worktree("elm")
    for path in files:
        oak.line(1, "hers", path), elm.line(5, "his", path)
    elm.line(1, "his", max(files))
    assert conflicts(oak, elm) == {max(files): "same_lines"}
    assert oak.work().checkout.omitted == 10


@pytest.fixture
def littered(origin):
    """Each has more untracked files than a report holds, and the one that they have in common is left out."""
    oak, elm = origin.found({"lib/old": numbered()}).seed.worktree("oak"), origin.seed.worktree("elm")
    for repo in (oak, elm):
        for number in range(1_010):
            repo.write(f"out/{repo.root.name}{number}", "")
        repo.write("out/zz", repo.root.name)
    return oak, elm


def test_untracked_files_that_a_report_leaves_out_are_compared(littered, monkeypatch):
    oak, elm = littered
    oak.move("lib/old", "out/old"), elm.line(5, "his", "lib/old")
    (oak.root / "out/old").rename(oak.write("out/z/keep", "").root / "out/z/old")
    oak.write("lib/stays", "")
    assert foreseen(oak, elm) == {"lib/old": "unknown"}
    assert conflicts(oak, elm) == {"out/zz": "both_added"}
    monkeypatch.setattr(candidates, "MAX_TAKEN", 0)
    assert [
        bool(one.work.checkout.notes) for one in check(Named(Checkouts.named([oak.root, elm.root]))).workspaces
    ] == [
        True,
        True,
    ]


@pytest.mark.parametrize("line", [1, 3])
def test_a_file_with_more_hunks_than_a_report_holds_is_compared(origin, line):
    oak, elm = origin.found({"app.txt": numbered(5 * MAX_HUNKS)}).seed.worktree("oak"), origin.seed.worktree("elm")
    lines = numbered(5 * MAX_HUNKS).splitlines(keepends=True)
    oak.write("app.txt", "".join("hers\n" if place % 4 == 0 else text for place, text in enumerate(lines)))
    assert foreseen(oak, elm.line(line, "his")) == {"app.txt": "unknown"}
    assert causes(oak, elm) == {"app.txt": "same_lines" if line == 1 else "same_file"}


@pytest.mark.parametrize("committed", [False, True])
def test_a_file_with_a_huge_line_is_compared(origin, committed):
    files = {"app.txt": numbered() + "x" * 5 * 2**20}
    oak, elm = origin.found(files).seed.worktree("oak").line(5, "hers"), origin.seed.worktree("elm").line(30, "his")
    if committed:
        oak.commit(), elm.commit()
    assert causes(oak, elm) == {"app.txt": "same_file"}
    assert causes(oak, elm.line(6, "his")) == {"app.txt": "same_lines"}
    origin.seed.line(4, "landed"), origin.land()
    assert foreseen(oak, kind="main") == {"app.txt": "unknown"}
    assert causes(oak, kind="main") == {"app.txt": "same_lines"}


def test_a_file_too_large_to_merge_is_not_compared(origin, monkeypatch):
    monkeypatch.setattr(contents, "MAX_MERGED_BYTES", 2**20)
    alice, bob = origin.pair()
    assert causes(alice.write("app.txt", "x" * 5 * 2**20), bob.line(5, "his")) == {"app.txt": "unknown"}


def test_what_could_not_be_compared_is_counted_and_fails_the_check(origin):
    shop = origin.found({"app.txt": numbered(), "secret": numbered()}).seed
    shop.write(".git/info/attributes", "secret filter=crypt").git("config", "filter.crypt.clean", "cat")
    oak, elm = (shop.worktree(name).line(5, name, "secret") for name in ("oak", "elm"))
    last = podmate("check", cwd=shop.root, code=2).stdout.splitlines()[-1]
    assert last == "3 checkouts compared: 1 file could not be compared, so a conflict could go unseen."
    assert podmate("check", "--json", cwd=shop.root, code=2).stderr == "1 file could not be compared.\n"
    oak.line(5, "a"), elm.line(5, "b")
    last = podmate("check", cwd=shop.root, code=1).stdout.splitlines()[-1]
    assert last == "3 checkouts compared: git will conflict in 1 place, and 1 file could not be compared."
