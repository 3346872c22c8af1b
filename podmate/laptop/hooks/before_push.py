"""Git's pre-push hook: prints this worktree's open conflicts. It cannot stop a push, and holds one up only briefly."""

from pathlib import Path

from connectors.git.plumbing.repository import locate
from connectors.nearby.findings import FileConflict, Gap
from connectors.nearby.wording import age
from podmate.laptop.nearby.conflicts import standing
from podmate.terminal import say
from schemas.text import counted

PATIENCE_SECONDS = 5
MAX_SHOWN = 20


def print_conflicts() -> None:
    clashes, gaps, *_ = standing(locate(Path.cwd()).root, PATIENCE_SECONDS)
    if conflicts := [_line(clash) for clash in clashes if not clash.unknown]:
        _print(f"this worktree has {counted(len(conflicts), 'open conflict')}", conflicts)
    if doubts := [*(_line(clash) for clash in clashes if clash.unknown), *map(_gap, gaps)]:
        _print("some work could not be compared, and may conflict", doubts)


def _print(heading: str, lines: list[str]) -> None:
    say(f"Podmate: {heading}. The push goes on.", bold=True)
    for line in lines[:MAX_SHOWN]:
        say(f"  {line[:600]}")
    if len(lines) > MAX_SHOWN:
        say(f"  and {len(lines) - MAX_SHOWN:,} more")


def _line(clash: FileConflict) -> str:
    if clash.pushed:
        text = f"with {clash.member}'s pushed branch {clash.checkout}"
    elif clash.workspace:
        text = f"with {clash.member or f'the worktree {clash.checkout}'}{f' on {clash.branch}' if clash.branch else ''}"
    else:
        text = f"with {clash.checkout}" if clash.checkout else "this is on main now, so fetch and rebase"
    if clash.reported_at and clash.pushed:
        text += f" (last commit {age(clash.reported_at)})"
    elif clash.reported_at and (ago := age(clash.reported_at)) != "just now":
        text += f" (reported {ago})"
    if clash.breaks:
        text += f"; {clash.breaks}"
    if clash.driver:
        text += f"; the merge driver {clash.driver} may settle it"
    for whose, command in (("your", clash.rebase), ("their", clash.their_rebase)):
        text += f"; some of {whose} commits have landed, and this leaves them out: {command}" if command else ""
    return f"{clash.path}: {text}"


def _gap(gap: Gap) -> str:
    whose = f"{gap.member}'s {gap.checkout}" if gap.member else gap.checkout
    return f"{whose}: {gap.note}" if whose else gap.note
