"""Two worktrees that conflict, a pushed branch, and all that can happen to them between two checks."""

import os
import shutil
import time
from itertools import count
from pathlib import Path

from connectors.files.home import repository_folder, write_private
from connectors.git.personal_settings import PersonalFiles
from tests.support.repos import Repo, numbered

CHANGES, HARMLESS = [], []


def change(act):
    CHANGES.append(act)
    return act


def harmless(act):
    HARMLESS.append(act)
    return act


class Scene:
    def __init__(self, origin, folder, monkeypatch):
        self.origin, self.patch, self.numbers = origin, monkeypatch, count(100)
        self.user, self.home = Repo(folder / "user"), folder / "podmate"
        self.user.write("config", Path(os.environ["GIT_CONFIG_GLOBAL"]).read_text() + "[include]\npath = included\n")
        self.user.write("dotfiles/ignore", "").write("git/other", "")
        (self.user.root / "git/ignore").symlink_to("../dotfiles/ignore")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(self.user.root / "config"))
        monkeypatch.setenv("XDG_CONFIG_HOME", str(self.user.root))
        monkeypatch.setenv("PODMATE_HOME", str(self.home))
        files = {"app.txt": numbered(), "src/b.txt": numbered(), "build/tracked.txt": numbered()}
        self.me = origin.found(files).clone("me").branch("mine")
        self.me.write(".git/info/exclude", "*.log\nbuild/\ncache/\nvendor/\nlogs/*\n!logs/*.txt\n")
        self.other = self.me.worktree("other").line(10, "theirs")
        self.me.line(10, "ours")
        for tree in (self.me, self.other):
            tree.write("cache/deep/junk", "").write("vendor/junk", "").write("logs/a.log", "").write(
                "loose/deep/new.txt", "new\n"
            )
            tree.write("src/a.log", "").write("src/.gitignore", ".gitignore\n").write("only/logs.log", "")
            (tree.root / "empty/inside").mkdir(parents=True)
        self.tree = self.me
        self.memory = repository_folder(self.home, self.me.root / ".git")
        monkeypatch.chdir(self.me.root)

    def word(self):
        """Always new, and always of one length."""
        return f"w{next(self.numbers)}"

    def push(self, seconds_ago=2.5 * 86_400):
        at = f"{int(time.time() - seconds_ago)} +0000"
        seed = self.origin.seed.branch(name := self.word(), "main").line(10, name)
        seed.git("commit", "-qam", name, env={"GIT_AUTHOR_EMAIL": "ida@example.com", "GIT_COMMITTER_DATE": at})
        seed.git("push", "-q", "origin", name), seed.git("switch", "-q", "main")
        self.me.git("fetch", "-q")

    def append(self, repo, path, text):
        file = repo.root / path
        repo.write(path, (file.read_text() if file.exists() else "") + text)


@change
def a_save(scene):
    scene.append(scene.tree, "app.txt", f"{scene.word()}\n")


@change
def a_save_that_keeps_the_size_and_the_time(scene):
    before = (file := scene.tree.root / "app.txt").stat()
    file.write_bytes(scene.word().encode() + file.read_bytes()[4:])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@change
def a_save_by_renaming(scene):
    scene.tree.write("cache/draft", numbered() + scene.word()).move("cache/draft", "src/b.txt")


@change
def a_save_of_an_untracked_file(scene):
    scene.tree.write("loose/deep/new.txt", scene.word())


@change
def a_save_of_a_tracked_file_in_an_ignored_folder(scene):
    scene.append(scene.tree, "build/tracked.txt", f"{scene.word()}\n")


@change
def a_new_file_in_an_empty_folder(scene):
    scene.tree.write(f"empty/inside/{scene.word()}", "new\n")


@change
def a_new_file_among_ignored_ones(scene):
    scene.tree.write(f"only/{scene.word()}", "new\n")


@change
def a_new_file_that_a_pattern_spares(scene):
    scene.tree.write(f"logs/{scene.word()}.txt", "new\n")


@change
def a_deletion(scene):
    scene.tree.remove("loose/deep/new.txt") if (scene.tree.root / "loose/deep/new.txt").exists() else a_save(scene)


@change
def a_new_mode(scene):
    (file := scene.tree.root / "app.txt").chmod(file.stat().st_mode ^ 0o111)


@change
def a_commit(scene):
    scene.tree.git("commit", "-qa", "--allow-empty", "-m", scene.word())


@change
def a_new_branch(scene):
    scene.tree.branch(f"topic/{scene.word()}")


@change
def a_moved_ref(scene):
    commit = scene.tree.git("rev-parse", "HEAD")
    scene.tree.git("update-ref", f"refs/remotes/origin/{scene.word()}", commit)


@change
def a_stash(scene):
    scene.append(scene.tree, "app.txt", "stashed\n"), scene.tree.git("stash", "-q")


@change
def an_ignored_file_that_is_added(scene):
    scene.tree.write(path := f"cache/deep/{scene.word()}", "new\n").git("add", "-f", path)


@change
def a_fetch_of_a_branch(scene):
    scene.push()


@change
def a_fetch_of_the_main_branch(scene):
    scene.append(scene.origin.seed, "app.txt", f"{scene.word()}\n"), scene.origin.land(), scene.tree.git("fetch", "-q")


@change
def packed_refs(scene):
    scene.tree.git("pack-refs", "--all"), scene.tree.git("repack", "-qad")


@change
def a_worktree_that_comes_or_goes(scene):
    if (root := scene.me.root / "cache/third").exists():
        shutil.rmtree(root)
    else:
        scene.me.git("worktree", "prune"), scene.me.worktree(scene.word(), root, "origin/main").line(10, "third")


@change
def a_setting_of_the_repository(scene):
    scene.tree.git("config", "merge.renameLimit", next(scene.numbers))


@change
def a_setting_of_the_user(scene):
    scene.append(scene.user, "config", f"[diff]\nrenameLimit = {next(scene.numbers)}\n")


@change
def an_included_setting(scene):
    scene.user.write("included", f"[core]\nattributesFile = {scene.user.root}/{scene.word()}\n")


@change
def attributes_of_the_user(scene):
    named = scene.tree.git("config", "core.attributesFile", check=False)
    scene.user.write(named or "git/attributes", f"src/b.txt merge=union {scene.word()}\n")


@change
def attributes_of_the_repository(scene):
    scene.me.write(".git/info/attributes", f"app.txt {'-merge' if next(scene.numbers) % 2 else 'merge=union'}\n")


@change
def a_linked_list_to_ignore(scene):
    scene.append(scene.user, "dotfiles/ignore", "loose/deep/w*\n")


@change
def an_ignored_list_to_ignore(scene):
    scene.append(scene.tree, "src/.gitignore", f"{scene.word()}\n")


@change
def podmates_settings(scene):
    scene.tree.write(".podmate.toml", f'quiet = ["app.txt", "{scene.word()}"]\n')


@change
def a_chosen_target(scene):
    PersonalFiles(scene.home, scene.me.root / ".git").choose_target(scene.word(), "main")


@change
def joining_or_leaving(scene):
    link.unlink() if (link := scene.memory / "link.json").exists() else write_private(link, b"{}")


@change
def a_variable(scene):
    scene.patch.setenv("GIT_AUTHOR_EMAIL", f"{scene.word()}@example.com")


@change
def another_git(scene):
    (folder := scene.user.root / scene.word()).mkdir()
    (folder / "git").write_text(f'#!/bin/sh\nexec "{shutil.which("git")}" "$@"\n')
    (folder / "git").chmod(0o755)
    scene.patch.setenv("PATH", str(folder), prepend=os.pathsep)


@change
def another_folder(scene):
    (folder := scene.tree.root / "cache" / scene.word()).mkdir()
    scene.patch.chdir(folder)


@harmless
def a_write_to_ignored_files(scene):
    scene.tree.write("src/a.log", scene.word()).write(f"vendor/{scene.word()}", "")


@harmless
def a_lock_that_git_takes_and_drops(scene):
    scene.me.write(".git/index.lock", "").remove(".git/index.lock")


@harmless
def another_terminal(scene):
    scene.patch.setenv("GIT_PAGER", scene.word()), scene.patch.setenv("PATH", "/nowhere", prepend=os.pathsep)
