import pytest

from connectors.git.repo_settings import RepoConfig, read_config
from schemas.codec import encode
from schemas.errors import PodmateError
from tests.support.repos import collisions, numbered

CLEAN = "branches = ['main']\nquiet = ['docs/api/']\nignore = ['secret/*.md']\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("/", "\\").encode(),
        CLEAN.replace("['main']", "'main'").encode(),
    ],
)
def test_the_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / ".podmate.toml").write_bytes(saved)
    assert read_config(tmp_path) == RepoConfig(("main",), ("docs/api/",), ("secret/*.md",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ignored = []", "unknown key `ignored`: did you mean `ignore`"),
        ("quiet = [1]", "`quiet` in .* must be a list of strings"),
        ("quiet = [", "Cannot read .*podmate.toml"),
        ('ignore = ["docs\\notes"]', "with / in place of"),
        ('ignore = ["docs\\secret"]', "with / in place of"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / ".podmate.toml").write_text(text)
    with pytest.raises(PodmateError, match=message):
        read_config(tmp_path)


def test_quiet_paths_add_to_the_defaults_and_can_undo_them(origin):
    paths = ("docs/api/a.txt", "CHANGELOG.md", "yarn.lock")
    alice, bob = origin.pair(dict.fromkeys(paths, numbered()) | {".podmate.toml": "quiet = ['docs/', '!CHANGELOG.md']"})
    for path in paths:
        alice.line(5, "a", path), bob.line(5, "b", path)
    severities = {found.path: found.severity for found in collisions(alice, bob)}
    assert severities == {"docs/api/a.txt": "info", "CHANGELOG.md": "critical", "yarn.lock": "info"}


def test_a_long_lived_branch_can_be_named_with_its_remote(origin):
    origin.found({".podmate.toml": "branches = ['origin/next']"}).seed.branch("next")
    origin.land()
    assert origin.clone("alice", "--branch=next").work().checkout.target == "origin/next"


def test_ignored_paths_are_in_no_part_of_a_report(origin):
    files = {f"secret/{name}": numbered(9, name) for name in ("edited", "moved", "landed")}
    alice, _ = origin.pair(files | {"app.txt": numbered(), "b": numbered(9), ".podmate.toml": "ignore = ['secret/']"})
    alice.write("secret/edited", "x").move("secret/moved", "public").write("secret/new", "x").commit()
    alice.move("b", "secret/b").line(5, "hers")
    origin.seed.write("secret/landed", "x").move("app.txt", "secret/app.txt")
    origin.land(), alice.git("fetch")
    assert alice.changed() == {"public": "added", "b": "deleted", "app.txt": "modified"}
    assert b"secret" not in encode(alice.work())
