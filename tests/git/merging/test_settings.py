"""Git's settings and attributes decide what conflicts. Each case is checked against a real `git merge`."""

import pytest

from connectors.git.plumbing.merge_settings import HONOURS_RENAMES, git_version
from tests.support.commands import json_lines, podmate
from tests.support.repos import Origin, Repo, agreed, foreseen, numbered, reported

CRLF = numbered().replace("\n", "\r\n")
FILES = {"app.txt": numbered(), "crlf.txt": CRLF, "lib/one": numbered(9, "one")}
SAME_LINE = lambda r: r.line(5, "a"), lambda r: r.line(5, "b")
APART = lambda r: r.line(5, "a"), lambda r: r.line(30, "b")
MOVED = lambda r: r.move("lib", "src"), lambda r: r.write("lib/new", "b")
NORMALIZED = (
    lambda r: r.write(".gitattributes", "* text=auto\n").write("crlf.txt", numbered()),
    lambda r: r.replace("crlf.txt", "line 30", "b"),
)

CASES = {
    "a driver that is not configured": ("app.txt merge=ours", {}, SAME_LINE, True),
    "and edits apart": ("app.txt merge=ours", {}, APART, False),
    "a driver with a name alone": ("app.txt merge=x", {"merge.y.name": "y"}, SAME_LINE, True),
    "a filter that is not configured": ("app.txt filter=x", {}, SAME_LINE, True),
    "a filter for checking out alone": ("app.txt filter=x", {"filter.x.smudge": "cat"}, SAME_LINE, True),
    "LFS that is not installed": ("app.txt filter=lfs merge=lfs -text", {}, APART, False),
    "union by default": ("", {"merge.default": "union"}, SAME_LINE, False),
    "binary by default": ("", {"merge.default": "binary"}, APART, True),
    "text against the default": ("app.txt merge", {"merge.default": "union"}, SAME_LINE, True),
    "union on one side": (
        "",
        {},
        (lambda r: r.write(".gitattributes", "app.txt merge=union").line(5, "a"), SAME_LINE[1]),
        True,
    ),
    "no directory renames": ("", {"merge.directoryRenames": "false"}, MOVED, False),
    "silent directory renames": ("", {"merge.directoryRenames": "true"}, MOVED, False),
    "silently moved onto a new file": (
        "",
        {"merge.directoryRenames": "true"},
        (lambda r: r.move("lib", "src").write("src/new", "a"), MOVED[1]),
        True,
    ),
    "line endings": ("", {}, NORMALIZED, True),
    "renormalized line endings": ("", {"merge.renormalize": "true"}, NORMALIZED, False),
}


def really_conflict(one, other):
    """In either direction."""
    one.commit("one"), other.commit("other")
    stopped = []
    for ours, theirs in ((one, other), (other, one)):
        ours.git("merge", "--no-commit", "--no-ff", theirs.root.name, check=False)
        stopped.append(bool(ours.git("ls-files", "--unmerged")))
        ours.git("reset", "--hard")
    return any(stopped)


def worktrees(origin, attributes, settings, files=FILES):
    shop = origin.found(files).seed
    shop.write(".git/info/attributes", attributes)
    for setting in settings.items():
        shop.git("config", *setting)
    return shop.worktree("oak"), shop.worktree("elm")


def conflicts(oak, elm):
    causes = set(agreed(oak, elm).values())
    assert "unknown" not in causes
    return bool(causes - {"same_file"})


@pytest.mark.parametrize("case", CASES)
def test_the_prediction_follows_the_settings(origin, case):
    attributes, settings, (hers, his), expected = CASES[case]
    oak, elm = worktrees(origin, attributes, settings)
    hers(oak), his(elm)
    assert conflicts(oak, elm) == expected == really_conflict(oak, elm)


@pytest.mark.parametrize("setting", ["merge.renames", "diff.renames"])
def test_renames_are_not_followed_where_git_is_told_not_to(origin, setting):
    oak, elm = worktrees(origin, "", {setting: "false"})
    oak.move("app.txt", "moved.txt"), elm.line(5, "b")
    assert conflicts(oak, elm) == (git_version() >= HONOURS_RENAMES) == really_conflict(oak, elm)


def test_a_rename_past_the_limit_is_a_deletion(origin):
    files = {name: numbered(20, name) for name in "abc"}
    oak, elm = worktrees(origin, "", {"merge.renameLimit": "1"}, files)
    for name in files:
        oak.replace(name, f"{name} 1\n", "hers\n").move(name, f"{name}2"), elm.replace(name, f"{name} 9\n", "his\n")
    assert conflicts(oak, elm) and really_conflict(oak, elm)


@pytest.mark.parametrize("line", [5, 30])
@pytest.mark.parametrize(
    ("attribute", "encoding"),
    [
        ("working-tree-encoding=UTF-16", "utf-16"),
        ("working-tree-encoding=UTF-16LE-BOM", "utf-16"),
        ("working-tree-encoding=ISO-8859-1", "latin-1"),
        ("ident", "utf-8"),
    ],
)
def test_a_converted_file_is_compared_as_git_stores_it(origin, attribute, encoding, line):
    oak, elm = worktrees(origin, f"app.txt {attribute}", {}, {"app.txt": numbered() + "caf\xe9 $Id$\n"})
    for repo, number in ((oak, 5), (elm, line)):
        text = (repo.root / "app.txt").read_text(encoding)
        repo.write("app.txt", text.replace(f"line {number}\n", f"{repo.root.name}\n").encode(encoding))
    assert [len(file.hunks) for file in oak.work().changes.files] == [1]
    assert conflicts(oak, elm) == (line == 5) == really_conflict(oak, elm)


def test_a_file_that_is_not_in_its_declared_encoding_is_not_compared(origin):
    oak, elm = worktrees(origin, "app.txt working-tree-encoding=UTF-16", {})
    oak.write("app.txt", b"odd"), elm.write("app.txt", "other".encode("utf-16"))
    assert agreed(oak, elm) == {"app.txt": "unknown"}


def test_under_a_real_driver_the_plain_merge_is_predicted_and_the_driver_is_named_but_not_run(origin, tmp_path):
    oak, elm = worktrees(origin, "* merge=tidy", {"merge.tidy.driver": f"touch {tmp_path}/ran"})
    assert agreed(oak.line(5, "a"), elm.line(30, "b")) == {"app.txt": "same_file"}
    assert [(one.cause, one.driver) for one in reported(oak, elm.line(5, "b"))] == [("same_lines", "tidy")]
    assert "app.txt: The merge driver tidy may settle it." in podmate("check", cwd=oak.root, code=1).stdout
    (row,) = json_lines(podmate("check", "--json", cwd=elm.remove("app.txt").root, code=1).stdout)
    assert (row["cause"], row["driver"]) == ("modify_delete", None)
    assert not (tmp_path / "ran").exists()


def test_the_attributes_file_of_the_user_counts(origin, tmp_path):
    (tmp_path / "attributes").write_text("app.txt merge=union")
    oak, elm = worktrees(origin, "", {"core.attributesFile": tmp_path / "attributes"})
    assert not conflicts(oak.line(5, "a"), elm.line(5, "b")) and not really_conflict(oak, elm)


def test_line_endings_that_main_normalized_are_no_conflict_for_who_renormalizes(origin):
    oak, _ = worktrees(origin, "", {"merge.renormalize": "true"})
    NORMALIZED[0](origin.seed), origin.land(), NORMALIZED[1](oak)
    assert agreed(oak, kind="main") == {}
    oak.commit().git("merge", "origin/main")


@pytest.mark.parametrize(("versions", "cause"), [((1, 2), "same_file"), ((0, 2), "submodule")])
def test_a_submodule_merges_if_both_moved_it_forward_along_one_line(origin, tmp_path, versions, cause):
    (tmp_path / "sub").mkdir()
    library = Origin(tmp_path / "sub").found()
    commits = [library.seed.git("rev-parse", "HEAD")]
    library.land()
    origin.found().seed.git("submodule", "add", library.url, "vendor")
    origin.land()
    commits += [library.land() or library.seed.git("rev-parse", "HEAD") for _ in range(2)]
    alice, bob = (origin.clone(name, "--recurse-submodules") for name in ("alice", "bob"))
    for repo, version in zip((alice, bob), versions, strict=True):
        Repo(repo.root / "vendor").git("checkout", commits[version])
    assert agreed(alice, bob) == foreseen(bob, alice) == {"vendor": cause}
    alice.commit().git("pull", "--no-rebase", bob.commit().root, check=False)
    assert bool(alice.git("ls-files", "--unmerged")) == (cause == "submodule")
