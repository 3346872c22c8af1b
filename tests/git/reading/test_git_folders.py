"""Repositories whose git folder is not a plain `.git` in the main worktree."""

import json
from pathlib import Path

import pytest

from connectors.files import places
from connectors.sidecar.repository import Sidecar
from podmate.laptop.comparing.check import check_beside
from tests.support.commands import podmate
from tests.support.repos import KEYED, Repo


def followed(common_dir):
    sidecar = Sidecar(common_dir, KEYED, lambda _: None, lambda _: None)
    sidecar.read_once()
    return sidecar


@pytest.mark.parametrize("bare", [True, False])
def test_git_folders_are_read_where_bare_repositories_must_be_named(origin, tmp_path, monkeypatch, bare):
    origin.found()
    repo, git_dir = (Repo(origin.url), origin.url) if bare else (origin.seed, origin.seed.root / ".git")
    oak, elm = (repo.worktree(name).line(5, name).commit() for name in ("oak", "elm"))
    for name, value in {"COUNT": "1", "KEY_0": "safe.bareRepository", "VALUE_0": "explicit"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert Repo(origin.url).git("rev-parse", "HEAD", check=False) == ""
    for folder in (oak.root, git_dir):
        assert "conflict in 1 place" in podmate("check", cwd=folder, code=1).stdout
    assert all(followed(git_dir).work[tree.root].changes.files for tree in (oak, elm))
    oak.git("merge", "-q", "-s", "ours", "--no-edit", "elm")
    oak.git("update-ref", "refs/heads/main", "HEAD")
    result = json.loads(podmate("backtest", git_dir, "--json", cwd=tmp_path).stdout)
    assert result["predicted"] == result["conflicts"] == ["app.txt"]


def separate(origin, root, git_dir):
    git_dir.parent.mkdir(parents=True, exist_ok=True)
    Repo(origin.found().folder).git("clone", "-q", "--separate-git-dir", git_dir, origin.url, root)
    return Repo(root).line(5, "main")


def seen_by_hooks(repo):
    tree = places.worktree_around(str(repo.root))
    return {Path(one.root) for one in (tree, *places.siblings(tree))}


@pytest.mark.parametrize(
    ("root", "git_dir", "linked"),
    [
        ("a/b/c/shop", "x/y/z/store", "a/b/c/oak"),
        ("a/b/c/shop", "x/y/z/store", "a/b/c/shop/.claude/worktrees/oak"),
        ("a/b/c/shop", "x/y/z/store", "a/b/c/trees/oak"),
        ("a/b/c/shop", "a/b/c/store", "x/y/z/oak"),
        ("a/code/shop", "a/gits/shop.git", "x/y/z/oak"),
        ("a/b/c/shop", "x/y/z/.git", "a/b/c/oak"),
    ],
)
def test_a_main_worktree_apart_from_its_git_folder_is_found(origin, tmp_path, root, git_dir, linked):
    main = separate(origin, tmp_path / root, tmp_path / git_dir)
    oak = main.worktree("oak", tmp_path / linked).line(5, "oak")
    assert seen_by_hooks(oak) == {main.root, oak.root}
    assert list(followed(tmp_path / git_dir).work) == [main.root, oak.root]
    for repo in (oak, main):
        assert "2 checkouts compared: git will conflict" in podmate("check", cwd=repo.root, code=1).stdout


def test_a_main_worktree_far_away_is_missed_aloud_until_podmate_has_run_in_it(origin, tmp_path):
    git_dir = tmp_path / "x/y/z/store"
    main = separate(origin, tmp_path / "a/b/c/shop", git_dir)
    oak = main.worktree("oak", tmp_path / "p/q/r/oak").line(5, "oak")
    assert "main worktree" in podmate("check", cwd=oak.root, code=2).stderr
    assert "main worktree" in podmate("watch", "--dry-run", cwd=oak.root, code=2).stderr
    assert "main worktree" in followed(git_dir).work[oak.root].checkout.notes[0]
    assert "main worktree" in check_beside(oak.root, [], lambda path: True, False).problems[0]
    for repo in (main, oak):
        assert podmate("check", cwd=repo.root, code=1).stderr == ""
    sidecar = followed(git_dir)
    assert set(sidecar.work) == seen_by_hooks(oak) == {main.root, oak.root}
    assert not sidecar.problems and not sidecar.work[oak.root].checkout.notes
    main.root.rename(main.root.with_name("moved"))
    assert "main worktree" in podmate("check", cwd=oak.root, code=2).stderr


def test_a_lone_checkout_apart_from_its_git_folder_is_watched(origin, tmp_path):
    main = separate(origin, tmp_path / "a/b/c/shop", tmp_path / "x/y/z/store")
    assert "app.txt" in podmate("watch", "--dry-run", cwd=main.root).stdout


def test_worktrees_linked_by_relative_paths_are_compared_after_a_move(origin, tmp_path):
    main = origin.found().clone("old/shop").line(5, "main")
    if "relative-paths" not in main.git("worktree", "add", "--git-completion-helper"):
        pytest.skip("this git links worktrees by absolute paths only")
    main.git("config", "worktree.useRelativePaths", "true")
    main.worktree("oak").line(5, "oak")
    (tmp_path / "old").rename(tmp_path / "new")
    main, oak = Repo(tmp_path / "new/shop"), Repo(tmp_path / "new/oak")
    assert set(followed(main.root / ".git").work) == seen_by_hooks(main) == {main.root, oak.root}
    assert "2 checkouts compared: git will conflict" in podmate("check", cwd=oak.root, code=1).stdout
