"""What people do with git to land work, and to get through a conflict."""


def land(repo, how="merge"):
    branch = repo.git("branch", "--show-current")
    repo.git("switch", "-q", "main")
    repo.git("pull", "-q", "--ff-only")
    repo.git("merge", "-q", *{"merge": ["--no-ff"], "forward": [], "squash": ["--squash"]}[how], branch)
    if how == "squash":
        repo.commit(f"{branch}, squashed")
    repo.git("push", "-q")
    repo.git("branch", "-D", branch)


def settle(repo, text="both", path="app.txt"):
    before, _, rest = (repo.root / path).read_text().partition("<<<<<<<")
    repo.write(path, f"{before}{text}\n{rest.partition('>>>>>>>')[2].partition(chr(10))[2]}").git("add", path)


def meet(repo, how):
    repo.git("fetch", "-q")
    repo.git(how, "origin/main", check=False)
    assert repo.git("ls-files", "--unmerged")


def finish(repo, how):
    settle(repo)
    repo.git(how, "--continue")
