"""Checkouts as they really are: half-way through things, oddly configured, incomplete or enormous."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from schemas.codec import decode, encode
from schemas.domain.work import Work, spans
from tests.support.commands import json_lines, podmate, refusal
from tests.support.repos import Origin, Repo, causes, foreseen, numbered


def lines(repo):
    return {file.path: spans(file.hunks) for file in repo.work().changes.files}


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_an_operation_in_progress_leaves_the_work_as_it_was(origin, operation):
    alice, _ = origin.pair({"app.txt": numbered(), "moved": numbered(9, "m"), "other.txt": numbered()})
    alice.line(5, "hers").write("both", "hers").move("moved", "hers").commit().write("second", "x").commit()
    origin.seed.line(5, "landed").write("both", "landed").move("moved", "landed").write("theirs", "x")
    origin.land()
    alice.git("fetch")
    alice.line(9, "uncommitted", "other.txt").write("untracked", "x")
    before = alice.work()
    alice.git(operation, *["--autostash"] * (operation == "rebase"), "origin/main", check=False)
    assert {"AA", "DD", "UU"} <= {line[:2] for line in alice.git("status", "--porcelain").splitlines()}
    during = alice.work()
    assert (during.checkout.operation, during.checkout.branch) == (operation, "alice")
    assert during.changes == before.changes


def test_a_detached_head_has_work_and_no_branch(origin):
    alice, bob = origin.pair()
    alice.line(5, "hers").commit().git("switch", "--detach")
    assert alice.work().checkout.branch is None
    assert causes(alice, bob.line(5, "his")) == {"app.txt": "same_lines"}


def test_unborn_clones_of_an_empty_repository_collide(origin):
    Repo(origin.folder).git("init", "--bare", origin.url)
    alice, bob = origin.clone("alice").write("README", "hers"), origin.clone("bob").write("README", "his")
    alice.git("add", ".")
    assert causes(alice, bob) == {"README": "both_added"}


def test_a_shallow_clone_with_no_base_says_unknown_and_never_guesses(origin):
    origin.found().seed.branch("topic").write("committed", "x")
    origin.land(), origin.land()
    alice = origin.clone("alice", "--depth=1", "--no-single-branch", "--branch=topic").write("new", "hers")
    bob = origin.clone("bob").write("new", "his").write("committed", "y")
    assert alice.changed() == {"new": "added"}
    assert causes(alice, bob) == {"new": "unknown"}
    assert "Committed work is unknown" in podmate("check", alice.root, bob.root, code=2).stderr


def everything_in(folder, touched_objects=False):
    """With `touched_objects`, git may renew the time of an object that it finds is there already."""
    if touched_objects:
        found = everything_in(folder).items()
        return {path: seen[1] if path.is_file() and "objects" in path.parts else seen for path, seen in found}
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in [folder, *folder.rglob("*")]}


def test_a_partial_clone_says_unknown_and_never_fetches(origin):
    origin.found().seed.git("-C", origin.url, "config", "uploadpack.allowFilter", "true")
    origin.seed.branch("topic").line(5, "hers")
    origin.land()
    alice = origin.clone("alice", "--filter=blob:none", "--branch=topic")
    before = everything_in(alice.root / ".git")
    assert foreseen(alice, bob := origin.clone("bob").line(5, "his")) == {"app.txt": "unknown"}
    # The other clone has the file that this one lacks.
    assert causes(alice, bob) == {"app.txt": "same_lines"}
    assert everything_in(alice.root / ".git") == before


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_files_outside_a_sparse_checkout_are_not_deletions(origin, index):
    alice, _ = origin.pair({"in/a.txt": numbered(), "out/b.txt": numbered(), "out/c.txt": numbered()})
    alice.line(7, "committed", "out/c.txt").commit().git("sparse-checkout", "set", index, "in")
    assert not (alice.root / "out").exists()
    alice.line(5, "staged", "in/a.txt").git("add", "in")
    before = everything_in(alice.root / ".git", touched_objects=True)
    assert lines(alice) == {"in/a.txt": ((5, 5),), "out/c.txt": ((7, 7),)}
    assert everything_in(alice.root / ".git", touched_objects=True) == before


def test_check_finds_worktrees_from_a_subfolder_of_one_inside_the_main_checkout(origin):
    alice = origin.found({"src/app.txt": numbered()}).clone("alice").line(5, "a", "src/app.txt")
    inner = alice.worktree("agent", alice.root / ".worktrees" / "agent").line(5, "b", "src/app.txt")
    shutil.rmtree(alice.worktree("removed").root)
    assert alice.changed() == {"src/app.txt": "modified"}
    (row,) = json_lines(podmate("check", "--json", cwd=inner.root / "src", code=1).stdout)
    assert (row["path"], row["severity"], row["conflict"]) == ("src/app.txt", "critical", True)
    table = podmate("check", cwd=alice.root, code=1).stdout.splitlines()
    assert table[1].split("  ")[:2] == ["critical", "src/app.txt"]
    assert "alice (line 5) and agent (line 5)" in table[1]
    inner.git("checkout", ".")
    assert podmate("check", cwd=alice.root).stdout == "2 checkouts compared: no conflict found.\n"


def test_check_inside_a_submodule_compares_the_submodules_worktrees(origin, tmp_path):
    (tmp_path / "sub").mkdir()
    outer = origin.found().seed
    outer.git("submodule", "add", Origin(tmp_path / "sub").found().url, "vendor")
    vendor = Repo(outer.root / "vendor").line(5, "a")
    second = vendor.worktree("second", tmp_path / "second").line(5, "b")
    for repo in (vendor, second):
        assert len(json_lines(podmate("check", "--json", cwd=repo.root, code=1).stdout)) == 1


def test_a_broken_checkout_does_not_stop_the_others(origin):
    alice = origin.found().clone("alice").line(5, "a")
    alice.worktree("two").line(5, "b"), alice.worktree("broken")
    alice.write(".git/worktrees/broken/index", "garbage" * 10)
    done = podmate("check", "--json", cwd=alice.root, code=2)
    assert [row["conflict"] for row in json_lines(done.stdout)] == [True]
    assert "broken" in done.stderr


def test_check_says_when_checkouts_are_of_different_repositories(origin, tmp_path):
    (tmp_path / "other").mkdir()
    one, other = origin.found().seed.line(5, "a"), Origin(tmp_path / "other").found().seed.line(5, "b")
    done = podmate("check", "--json", one.root, other.root)
    assert (done.stdout, "different repository" in done.stderr) == ("", True)


def test_check_outside_a_repository_says_so(tmp_path):
    assert "not inside a git checkout" in refusal("check", cwd=tmp_path)
    assert "is not a folder" in refusal("check", tmp_path / "missing")


@pytest.mark.parametrize(
    "name",
    ["with space.txt", "qu\"o'te.txt", "naïve/日本語.txt", "-dash", "*.txt", ":(top)x", "a\nb\tc", "back\\slash"],
)
def test_any_name_is_only_a_name(origin, name):
    alice, bob = origin.pair({name: numbered(), "other.txt": numbered()})
    alice.line(5, "a", name).commit(), bob.line(5, "b", name)
    assert causes(alice, bob) == {name: "same_lines"}


def test_names_that_are_not_utf8_or_hold_escapes_are_spelled_out(origin):
    names = [os.fsdecode(b"caf\xe9"), "\x1b[2Jevil"]
    alice, bob = origin.pair(dict.fromkeys(names, numbered()))
    for name in names:
        alice.line(5, "a", name), bob.line(5, "b", name)
    assert decode(encode(alice.work()), Work) == alice.work()
    shown = podmate("check", alice.root, bob.root, code=1).stdout
    assert "caf\\xe9" in shown
    assert "\\x1b[2Jevil" in shown


@pytest.mark.parametrize("how", ["autocrlf", "text=auto eol=crlf", "text eol=crlf"])
def test_a_crlf_checkout_reports_the_same_as_an_lf_one(origin, how):
    origin.found({"app.txt": numbered(), "same.txt": numbered()})
    unix, windows = origin.clone("unix"), origin.clone("windows", "--no-checkout")
    if how == "autocrlf":
        windows.git("config", "core.autocrlf", "true")
    else:
        windows.write(".git/info/attributes", f"*.txt {how}")
    windows.git("checkout", "main")
    os.utime(windows.root / "same.txt", (1, 1))
    unix.line(5, "edit"), windows.replace("app.txt", "line 5\r\n", "edit\r\n")
    assert windows.work().changes == unix.work().changes


def test_a_file_committed_with_crlf_is_compared_as_it_is(origin):
    alice = origin.found({"app.txt": numbered().replace("\n", "\r\n")}).clone("alice")
    alice.git("config", "core.autocrlf", "true")
    assert lines(alice.replace("app.txt", "line 5\r", "edit\r")) == {"app.txt": ((5, 5),)}


def test_a_users_diff_settings_change_nothing(origin, tmp_path, monkeypatch):
    alice = origin.found({"app.txt": numbered(), "b.txt": numbered(9, "b")}).clone("alice")
    alice.line(5, "a").commit().line(8, "b").move("b.txt", "c.txt").write("new", "x")
    before, marker = alice.work(), tmp_path / "ran"
    tool = tmp_path / "tool"
    tool.write_text(f"#!/bin/sh\ntouch {marker}\n")
    tool.chmod(0o755)
    config = tmp_path / "config"
    config.write_text(
        f"[diff]\nexternal={tool}\nalgorithm=patience\nnoprefix=true\ncontext=9\ninterHunkContext=9\nrenames=false\n"
        f'suppressBlankEmpty=true\norderFile=/missing\n[diff "x"]\ntextconv={tool}\n[color]\nui=always\ndiff=always\n'
        f"[core]\nfsmonitor={tool}\npager={tool}\nabbrev=5\n[status]\nshowUntrackedFiles=no\n"
        # A newer git's merge goes by diff.renames too, unless it is told otherwise.
        "[merge]\nrenames=true\n"
    )
    alice.write(".git/info/attributes", "* diff=x")
    for name, value in {"GIT_CONFIG_GLOBAL": config, "GIT_EXTERNAL_DIFF": tool, "GIT_DIFF_OPTS": "-u9"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("GIT_DIR", str(origin.url))
    assert alice.work() == before
    assert not marker.exists()


def test_reading_takes_no_lock_writes_nothing_and_starts_no_filter(origin, tmp_path):
    def pointer(data):
        oid = hashlib.sha256(data).hexdigest()
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n"

    files = {"app.txt": numbered(), "same.bin": pointer(b"same"), "edited.bin": pointer(b"old")}
    alice, _ = origin.pair(files | {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})
    marker = tmp_path / "ran"
    for step in ("clean", "smudge", "process"):
        alice.git("config", f"filter.lfs.{step}", f"touch {marker}")
    alice.git("config", "filter.lfs.required", "true")
    alice.write("same.bin", b"same").write("edited.bin", b"new").write("new.bin", b"x").line(5, "line 9")
    # An index older than its files makes git compare their contents, which is what runs filters.
    os.utime(alice.root / ".git/index", (1, 1))
    before = everything_in(alice.root)
    assert alice.changed() == {"app.txt": "modified", "edited.bin": "modified", "new.bin": "added"}
    assert everything_in(alice.root) == before
    assert not marker.exists()


def test_an_unignored_folder_is_cut_and_does_not_crowd_out_real_work(origin):
    alice, bob = origin.pair()
    for folder in range(50):
        (alice.root / "build" / str(folder)).mkdir(parents=True)
        for number in range(1_000):
            Path(alice.root, "build", str(folder), str(number)).touch()
    work = alice.line(5, "a").write("src/new.py", "x").write("zzz.py", "x").work()
    assert {"app.txt", "src/new.py", "zzz.py"} <= {file.path for file in work.changes.files}
    assert len(work.changes.files) == 1_001
    assert work.checkout.notes[0].startswith("Cut: 49,002 changed file(s) are past the limit")
    assert causes(alice, bob.line(5, "b")) == {"app.txt": "same_lines"}
    shutil.rmtree(alice.root / "build")


def test_a_huge_file_is_reported_without_its_lines(origin):
    alice, bob = origin.pair()
    with (alice.root / "app.txt").open("r+b") as file:
        file.write(b"text\n" * 2_000)
        file.truncate(200 * 2**20)
    assert "1 file(s) over 4 MB" in alice.work().checkout.notes[0]
    assert foreseen(alice, bob.line(5, "b")) == {"app.txt": "unknown"}
    assert foreseen(alice, bob.remove("app.txt")) == {"app.txt": "modify_delete"}


def test_editor_leftovers_and_special_files_are_not_work(origin):
    alice, _ = origin.pair()
    for name in (".app.txt.swp", "app.txt~", "sub/.#app.txt", "4913", "sub/.DS_Store"):
        alice.write(name, "x")
    os.mkfifo(alice.root / "pipe")
    assert alice.changed() == {}


def test_no_source_is_in_a_report(origin):
    source = 'def visible(password_argument):\n    # confidential remark\n    return "hunter2"\n'
    alice, _ = origin.pair({"app.py": source})
    alice.replace("app.py", "hunter2", "swordfish").commit("secret message").write("new.py", source)
    sent = podmate("watch", "--dry-run", cwd=alice.root).stdout
    assert "visible" in sent
    for private in ("password", "confidential", "hunter2", "swordfish", "secret", str(alice.root.parent)):
        assert private not in sent
    assert alice.git("rev-parse", "HEAD:app.py")[:12] not in sent
