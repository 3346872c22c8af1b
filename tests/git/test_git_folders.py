"""Repositories whose git folder is not a plain `.git` in the main worktree."""

import json

import pytest

from connectors.git.sidecar import Sidecar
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
