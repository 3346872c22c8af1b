"""Names with accents are read the same in a locale that is not UTF-8."""

import json
import os

import pytest

from connectors.git import repo_settings
from tests.support.commands import json_lines, podmate, refusal
from tests.support.repos import numbered

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
SETTINGS = "ignore = ['privé/']\nquiet = ['généré/']\nbranches = ['main', 'été']\n"
PATHS = ("privé/a.txt", "généré/a.txt", "à moi/a.txt", "café.txt")


@pytest.fixture
def trees(origin):
    origin.found(dict.fromkeys(PATHS, numbered()) | {".podmate.toml": SETTINGS}).seed.branch("été")
    origin.land()
    clone = origin.clone("dépôt")
    trees = [clone.worktree(name, start="origin/été") for name in ("chêne", "frêne")]
    for tree in trees:
        for path in PATHS:
            tree.line(5, tree.root.name, path)
    return trees


def test_check_prints_what_it_would_under_utf8(trees):
    root = trees[0].root
    assert podmate("check", cwd=root, env=ASCII, code=1).stdout == podmate("check", cwd=root, code=1).stdout
    printed = podmate("check", "--json", cwd=root, env=ASCII, code=1).stdout
    severities = {line["path"]: line["severity"] for line in json_lines(printed)}
    assert severities == {"généré/a.txt": "info", "à moi/a.txt": "critical", "café.txt": "critical"}


@pytest.mark.parametrize("typed_in", [ASCII, {}])
def test_private_paths_are_kept_back_and_branches_are_named(trees, typed_in):
    podmate("ignore", "à moi/", cwd=trees[0].root, env=typed_in)
    reports = json_lines(podmate("watch", "--dry-run", cwd=trees[0].root, env=ASCII).stdout)
    (work,) = (report["work"] for report in reports if report["work"]["checkout"]["branch"] == "chêne")
    assert [file["path"] for file in work["changes"]["files"]] == ["café.txt", "généré/a.txt"]
    assert work["checkout"]["target"] == "origin/été"


def test_a_hook_finds_a_file_with_an_accent(trees):
    root = trees[0].root
    call = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(root), "tool_name": "Write"}
    call["tool_input"] = {"file_path": str(root / "café.txt"), "content": "new\n"}
    told = podmate("hook", "claude-code", cwd=root, env=ASCII, stdin=json.dumps(call)).stdout
    assert "café.txt" in str(json.loads(told))


def test_a_name_that_is_not_utf8_can_be_kept_back_as_the_refusal_says(origin):
    alice, _ = origin.pair()
    name = os.fsdecode("privé".encode("latin-1"))
    alice.write(name, "x").write("public", "x")
    assert "write ? in place of" in refusal("ignore", name, cwd=alice.root)
    podmate("ignore", "priv?", cwd=alice.root)
    (report,) = json_lines(podmate("watch", "--dry-run", cwd=alice.root).stdout)
    assert [file["path"] for file in report["work"]["changes"]["files"]] == ["public"]


def test_a_name_that_is_not_utf8_is_kept_back_if_its_owners_locale_shows_it_as_the_pattern(monkeypatch):
    monkeypatch.setattr(repo_settings, "getencoding", lambda: "latin-1")
    assert repo_settings.RepoConfig(private=(("privé/",),)).ignores(os.fsdecode("privé/a.txt".encode("latin-1")))
