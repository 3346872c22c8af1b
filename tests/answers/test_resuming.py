"""A check that `watch` resumes after a save says what a full one would, and reads no more than it has to."""

import random
import tempfile
import time

import pytest

from connectors.files import stamps
from connectors.git.diff import listing
from connectors.git.plumbing.command import Git
from connectors.git.work import merger
from podmate.laptop.answers import resuming
from podmate.laptop.comparing import check as checking
from tests.answers import scene as acts
from tests.answers.scene import CHANGES, HARMLESS, a_commit, a_save, a_save_by_renaming
from tests.support.generated.tangles import Tangle
from tests.support.repos import numbered
from tests.support.seeds import seeds

LIBRARY = "def load(path):\n    return path\n"
SAVES = (
    a_save,
    a_save_by_renaming,
    acts.a_save_that_keeps_the_size_and_the_time,
    acts.a_save_of_an_untracked_file,
    acts.a_save_of_a_tracked_file_in_an_ignored_folder,
    acts.a_new_mode,
)


class Watch:
    """`ran` are the git commands of its last answer, and `resumed` says if that went on from the one before."""

    def __init__(self, ask, patch):
        self.ask, self.patch, self.resumer = ask, patch, resuming.Resumer()

    def answer(self, *flags):
        run, self.ran, begun = Git.run, [], []
        with self.patch.context() as patch:
            patch.setattr(Git, "run", lambda git, *words, **more: self.ran.append(words[0]) or run(git, *words, **more))
            patch.setattr(resuming, "Checker", lambda named: begun.append(named) or checking.Checker(named))
            answer = self.ask.kept(*flags, through=lambda question: self.resumer.answer(question, is_awaited=True))
        self.resumed = not begun
        self.resumer.review()
        return answer

    def agrees(self, *flags, resumes=True):
        """Returns the output. With `resumes` of None, it may or may not start afresh."""
        flags = flags or ("--json",)
        answer = self.answer(*flags)
        assert answer == self.ask.full(*flags)
        assert resumes in (None, self.resumed)
        return answer[1]

    def begin(self, *flags):
        # An ignored folder that changes just as a check begins leaves its answer in doubt.
        time.sleep(stamps.TICK_NS / 1e9)
        return self.agrees(*flags, resumes=False)


@pytest.fixture
def watch(scene, ask, monkeypatch):
    return Watch(ask, monkeypatch)


@pytest.mark.parametrize("seed", seeds(1, 4))
def test_whatever_happens_between_two_checks_shows_in_the_second(scene, watch, seed):
    chance = random.Random(seed)
    # After these, `watch` leaves every check to the command.
    others = [act for act in (*CHANGES, *HARMLESS) if act not in (acts.a_variable, acts.another_git)]
    watch.begin()
    for act in chance.sample(others, len(others)):
        scene.tree = chance.choice([scene.me, scene.other])
        act(scene), a_save(scene)
        time.sleep(stamps.TICK_NS / 1e9)
        watch.agrees(resumes=None)
        assert watch.resumed == (act in (*HARMLESS, acts.another_folder)) or act in (*SAVES, acts.a_deletion), act


def test_every_kind_of_save_is_resumed_from_whichever_worktree_asks(scene, watch):
    watch.begin()
    for act, tree, flag in zip(SAVES, [scene.me, scene.other] * 3, ["--json", "--local"] * 3, strict=True):
        scene.tree = tree
        act(scene), scene.patch.chdir(tree.root)
        watch.agrees(flag)


def test_a_save_costs_one_diff_one_commit_and_the_merges_of_its_own_worktree(scene, watch, monkeypatch):
    scene.me.worktree("third").line(10, "third")
    watch.begin()
    merged, merge = [], merger.Sandbox.merge
    monkeypatch.setattr(merger.Sandbox, "merge", lambda box, pairs: merged.extend(pairs) or merge(box, pairs))
    a_save(scene)
    watch.answer()
    assert (watch.ran, len(merged)) == (["diff", "fast-import", "merge-tree"], 2)


@pytest.mark.parametrize("seed", seeds(2, 30))
def test_saves_in_a_tangled_history_give_what_a_full_check_does(watch, tmp_path, monkeypatch, seed):
    (folder := tmp_path / "tangle").mkdir()
    tangle = Tangle(folder, seed)
    monkeypatch.chdir(tangle.main.root)
    watch.begin()
    resumed = 0
    for _ in range(8):
        repo = tangle.chance.choice([tangle.main, *tangle.branches.values()])
        other = tangle.chance.choice([tangle.main, *tangle.branches.values()])
        shared = [file.name for file in sorted(repo.root.glob("[a-z]*")) if (other.root / file.name).exists()]
        if shared and tangle.chance.random() < 0.3:
            repo.write(path := tangle.chance.choice(shared), (other.root / path).read_bytes())
        else:
            tangle.change(repo)
        watch.agrees(resumes=None)
        resumed += watch.resumed
    assert resumed


def test_a_save_can_end_a_conflict_and_bring_it_back(scene, watch):
    assert b"same_lines" in watch.begin()
    scene.other.replace("app.txt", "theirs", "line 10")
    assert b"app.txt" not in watch.agrees()
    scene.other.line(10, "theirs")
    assert b"same_lines" in watch.agrees()


def test_a_save_counts_in_a_worktree_that_lies_in_a_folder_which_another_tracks(scene, watch):
    inner = scene.me.remove("src").worktree("inner", scene.me.root / "src")
    watch.begin()
    inner.line(10, "inner")
    assert b'"branch":"inner"' in watch.agrees()


def test_a_saved_file_can_take_over_a_rename(scene, watch):
    scene.me.remove("src/b.txt").write("src/far.txt", numbered(28)).write("src/near.txt", "other\n")
    scene.other.line(35, "theirs", "src/b.txt")
    assert b"src/far.txt" in watch.begin()
    scene.me.write("src/near.txt", numbered())
    assert b"src/near.txt" in watch.agrees()


def test_a_saved_file_can_take_over_the_past_of_one_that_the_branch_made_and_removed(scene, watch):
    scene.me.write("made.txt", numbered(40, "made")).commit()
    scene.me.worktree("stacked").replace("made.txt", "made 5\n", "theirs\n")
    scene.me.remove("made.txt").write("far.txt", numbered(28, "made")).write("near.txt", "other\n")
    assert b"far.txt" in watch.begin()
    scene.me.write("near.txt", numbered(40, "made"))
    assert b"far.txt" not in watch.agrees()


def test_a_save_can_break_a_merge_and_mend_it(scene, watch):
    scene.origin.seed.write("library.py", LIBRARY).write("user.py", "import library\n"), scene.origin.land()
    for tree in (scene.me, scene.other):
        tree.git("fetch", "-q"), tree.git("merge", "-q", "origin/main")
    scene.other.write("user.py", "import library\n\nlibrary.load(1)\n")
    assert b'"breaks":true' not in watch.begin()
    scene.me.write("library.py", LIBRARY.replace("load", "read"))
    assert b'"breaks":true' in watch.agrees()
    scene.other.replace("user.py", "load", "read")
    assert b'"breaks":true' not in watch.agrees()


def test_names_that_no_worktree_took_away_are_read_for_a_pushed_branch_that_does(scene, watch):
    seed = scene.origin.seed
    seed.write("library.py", LIBRARY).write("user.py", "import library\n"), scene.origin.land()
    seed.branch("theirs").replace("library.py", "load", "read").commit()
    seed.git("push", "-q", "origin", "theirs")
    for tree in (scene.me, scene.other):
        tree.git("fetch", "-q"), tree.git("reset", "-q", "--hard", "origin/main")
        tree.write("user.py", f"import library\n\nlibrary.load('{tree.root.name}')\n")
    watch.begin("--local")
    assert b'"breaks":true' in watch.agrees()
    assert b"origin/theirs" not in watch.agrees("--local")


def test_lines_that_were_read_from_one_base_are_placed_for_a_pushed_branch_from_another(scene, watch):
    """A dormant one, on which git's own merge gives no second opinion."""
    scene.push(30 * 86_400)
    scene.origin.seed.write("app.txt", "first\n" * 5 + numbered()), scene.origin.land()
    for tree in (scene.me, scene.other):
        tree.git("fetch", "-q"), tree.git("reset", "-q", "--hard", "origin/main"), tree.line(10, tree.root.name)
    watch.begin("--local")
    assert watch.agrees().count(b'"cause":"same_lines"') == 3


def test_a_file_that_git_assumes_unchanged_stays_as_it_was_committed(scene, watch):
    a_commit(scene), scene.me.git("update-index", "--assume-unchanged", "app.txt")
    watch.begin()
    scene.me.replace("app.txt", "ours", "line 10")
    assert b"same_lines" in watch.agrees()


@pytest.mark.parametrize(("name", "text"), [(".gitattributes", "app.txt merge=union\n"), (".gitignore", "loose\n")])
def test_a_save_of_a_file_that_says_how_others_are_read_starts_afresh(scene, watch, name, text):
    scene.me.write(name, ""), scene.other.write(name, "").write("loose/deep/new.txt", "other\n")
    before = watch.begin()
    scene.me.write(name, text), scene.other.write(name, text)
    assert watch.agrees(resumes=False) != before


def test_a_file_that_came_and_went_during_a_check_is_not_remembered(scene, watch, monkeypatch):
    scene.other.write("brief.txt", "theirs\n")
    first = checking.Checker.first

    def with_a_brief_file(*given):
        scene.me.write("brief.txt", "ours\n")
        return first(*given), scene.me.remove("brief.txt")

    with monkeypatch.context() as patch:
        patch.setattr(checking.Checker, "first", lambda *given: with_a_brief_file(*given)[0])
        assert b"brief.txt" in watch.answer()[1]
    assert b"brief.txt" not in watch.agrees(resumes=False)


def test_attributes_that_came_to_an_ignored_folder_before_a_save_led_there_start_afresh(scene, watch):
    third = scene.me.worktree("third")
    scene.other.write("cache/deep/work.txt", numbered()).git("add", "-f", "cache/deep/work.txt")
    scene.other.commit(), third.git("merge", "-q", "other"), third.git("push", "-q", "origin", "HEAD:main")
    scene.other.line(5, "other", "cache/deep/work.txt")
    watch.begin()
    scene.me.write("cache/deep/.gitattributes", "* -merge\n")
    third.line(30, "third", "cache/deep/work.txt")
    watch.agrees(resumes=False)


def test_a_worktree_with_too_many_untracked_files_is_read_afresh(scene, watch, monkeypatch):
    monkeypatch.setattr(listing, "MAX_UNTRACKED", 0)
    for number in range(101):
        scene.me.write(f"many/{number}", "")
    watch.begin()
    a_save(scene)
    watch.agrees(resumes=False)


def test_the_copy_of_the_work_does_not_grow_with_every_save_and_goes_in_time(scene, watch, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(merger, "MOST_COMMITS", 3)
    watch.answer()
    for _ in range(6):
        a_save(scene), watch.answer()
        assert 0 < len([*temporary.glob("*/objects/pack/*.pack")]) <= 3
    monkeypatch.setattr(resuming, "LIFE_SECONDS", 0)
    watch.resumer.review()
    assert [*temporary.iterdir()] == []
