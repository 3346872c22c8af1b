"""A formatter run in several worktrees of one pod, which changes the same files in each."""

from schemas.domain.work import Changes, Checkout, FileChange, Hunk, Repo, Report, Work
from schemas.fields import MAX_FILES
from tests.support.given import hashed


def formatted(worktree, seq, rewritten=MAX_FILES, files=MAX_FILES):
    """Every file conflicts with each other worktree's. The first `rewritten` differ from those of any other report."""

    def file(number):
        path, line = f"src/shop/part_{number // 25}/module_{number}.py", 5 + number % 90
        version = (worktree, path, seq if number < rewritten else 0)
        hunk = Hunk(line, line + 1, line, line + 1, hashed(version), hashed((path, line)), (f"method_{number}",))
        return FileChange(path, "modified", hashed((*version, "file")), hashed(path), hunks=(hunk,))

    checkout = Checkout(f"agent{worktree}", Repo("shop", (hashed("shop"),)), f"format-{worktree}", base=hashed("base"))
    return Report(hashed(worktree), seq, Work(checkout, Changes(tuple(map(file, range(files))))))
