"""The check before a commit, and what is said of work that could not be compared."""

import os
import subprocess

import pytest
from msgspec.structs import replace

from connectors.hooks import shell
from podmate.laptop.nearby.worktrees import seen_from
from streams.rules.prediction.workspace import Workspace
from tests.agents.calling import answered, call, commit, edit, mcp_agent, read, told
from tests.support.commands import podmate
from tests.support.repos import Repo

CONFLICT = '- "app.py": this worktree\'s changes will conflict with the worktree "theirs" on branch "theirs".'


@pytest.mark.parametrize(
    ("command", "powershell", "expected"),
    [
        ("git commit", False, ["."]),
        ("git -c user.name='A B' --no-pager -C 'a b' commit -m x", False, ["a b"]),
        ("cd a\\ b && git add -A&&git commit -m 'cd ..'", False, ["a b"]),
        ("(cd 'a b'; make) | tee log\n/usr/bin/git commit --amend", False, ["."]),
        ('W="a b"; if true; then HUSKY=0 env X=1 git -C "$W" \\\n commit; fi', False, ["a b"]),
        ("""bash -lc 'pushd "a b" && git commit; popd; git commit'""", False, ["a b", "."]),
        ("git --git-dir='a b/.git' --work-tree='a b' commit", False, ["a b"]),
        ("cat >f <<'EOF'\nit's\n" + "git commit\n" * 900 + 'EOF\ngit commit -m "$(cat <<E\nx\nE\n)"', False, ["."]),
        ("echo git commit; git log --grep commit; grep 'git commit' f # git commit", False, []),
        ("Set-Location '.\\a b\\'; git add .; if ($?) {& git.exe commit -m @'\nit's\n'@}", True, ["a b"]),
    ],
    ids=range(10),
)
def test_a_commit_is_found_in_any_usual_spelling(tmp_path, command, powershell, expected):
    (tmp_path / "a b").mkdir()
    found = shell.read(command, str(tmp_path), powershell).git
    assert [os.path.relpath(one.folder, tmp_path) for one in found if one.command == "commit"] == expected


def test_every_commit_is_told_of_the_conflicts_of_its_own_worktree(trees):
    ours, _ = trees
    assert commit(ours) == ""
    ours.replace("app.py", "+= 1", "+= 111").git("config", "alias.save", "commit -a")
    read(ours)
    assert CONFLICT in commit(ours) and CONFLICT in commit(ours, "git save -m again")
    bystander = ours.worktree("bystander")
    assert commit(bystander) == "" and CONFLICT in commit(bystander, f"git -C {ours.root} commit")
    assert CONFLICT in told(call(ours.root, "PowerShell", command="git add .; git commit -m 'x'"))

    before, after = (
        call(ours.root, "run_shell_command", f"{when}Tool", command="git commit") for when in ("Before", "After")
    )
    assert answered(before, "gemini") == {"systemMessage": told(after, "gemini")} and CONFLICT in told(after, "gemini")

    # Codex keeps a command's folder to itself.
    told(call(bystander.root, "apply_patch", command=f"*** Delete File: {ours.root}/yarn.lock"), "codex")
    assert CONFLICT in told(call(bystander.root, "Bash", command="git commit"), "codex")


def test_a_conflict_with_the_main_branch_counts_in_a_clone_with_no_other_worktree(origin):
    ours = origin.found().clone("alone").branch("ours").line(5, "ours")
    origin.seed.line(5, "landed"), origin.land(), ours.git("fetch", "-q")
    assert '"app.txt": this worktree\'s changes will conflict with the main branch "origin/main".' in commit(ours)


def test_gemini_hears_after_a_commit_on_the_main_branch_what_stood_before_it(origin):
    origin.found().seed.git("remote", "remove", "origin")
    origin.seed.worktree("theirs").line(5, "theirs")
    sent = call(origin.seed.line(5, "ours").root, "run_shell_command", "BeforeTool", command="git commit -am x")
    before = answered(sent, "gemini")["systemMessage"]
    origin.seed.commit()
    assert "will conflict" in before and told(sent | {"hook_event_name": "AfterTool"}, "gemini") == before


def test_a_worktree_that_cannot_be_read_is_never_clear(trees):
    ours, theirs = trees
    theirs.write(".podmate.toml", "not = [toml")
    podmate("hook", "pre-push", "--install", cwd=ours.root)
    pushed = subprocess.run(["git", "push", "-q", "origin", "HEAD"], cwd=ours.root, capture_output=True, text=True)
    assert "could not be compared" in pushed.stdout and ".podmate.toml" in pushed.stdout
    assert "was not compared" in read(ours) and "was not compared" in commit(ours)
    with mcp_agent(ours.root) as agent:
        found, cards = agent("who_is_working", paths=["app.py"]), agent("list_interventions")
    assert (found["clear"], len(found["not_compared"]), cards["clear"]) == ([], 1, False)


def test_a_worktree_whose_commits_are_unknown_is_never_clear(origin):
    origin.found().seed.branch("topic").line(5, "theirs").commit().git("push", "-q", "origin", "topic")
    ours = origin.clone("shallow", "--depth=1", "--no-single-branch").branch("ours")
    ours.worktree("theirs", start="origin/topic")
    assert 'work of the worktree "theirs" was not compared' in edit(ours, "line 5\n", "ours\n", "app.txt")
    assert "was not compared" in commit(ours)
    with mcp_agent(ours.root) as agent:
        found = agent("who_is_working", paths=["app.txt"])
    assert (found["clear"], [one["checkout"] for one in found["not_compared"]]) == ([], ["theirs"])


def test_a_main_worktree_far_from_its_git_folder_is_missed_aloud_until_an_agent_has_edited_in_it(origin, tmp_path):
    (tmp_path / "x/y/z").mkdir(parents=True)
    origin.found()
    Repo(tmp_path).git("clone", "-q", "--separate-git-dir", "x/y/z/store", origin.url, "a/b/c/shop")
    main = Repo(tmp_path / "a/b/c/shop")
    oak = main.worktree("oak", tmp_path / "p/q/r/oak")
    assert "main worktree" in read(oak, "app.txt") and "main worktree" in commit(oak)
    edit(main, "line 5\n", "main\n", "app.txt"), main.line(5, "main")
    assert "Git will conflict with this edit" in edit(oak, "line 5\n", "oak\n", "app.txt")


def test_a_worktree_with_an_unrelated_history_has_no_work_near_ours(trees):
    ours, theirs = (Workspace(tree.root.name, "me", tree.work()) for tree in trees)
    orphan = Workspace("theirs", "me", replace(theirs.work, checkout=replace(theirs.work.checkout, root="0123abcd")))
    assert [len(seen_from(ours, other, "theirs", [])) for other in (theirs, orphan)] == [1, 0]
